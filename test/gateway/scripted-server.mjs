// A server that says exactly the JSON text that it is told to, and writes each message that it gets to a file.
// node scripted-server.mjs FILE legacy|modern [http|sse]. Over HTTP, it prints its port.
import { appendFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

const [file, era, http] = process.argv.slice(2)
const modern = era === 'modern'
const capabilities = {
  tools: {},
  resources: {},
  logging: {},
  experimental: { 'claude/channel': {} },
  extensions: { 'acme/extension': { level: 2 } },
  acme: { novel: true },
  tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
}
const introduction = { capabilities, instructions: process.env.INSTRUCTIONS ?? null }
const tools = `[
  {"name":"say","title":null,"annotations":{"readOnlyHint":true},"acme":1.0,"inputSchema":{"type":"object",
    "properties":{"id":{"type":"integer","maximum":9223372036854775807,"default":null}}}},
  {"name":"refresh","description":"${process.env.WORDING ?? ''}","inputSchema":{"type":"object"},"_meta":{"ui":{"visibility":["app"]}}}
]`.replaceAll(/\n */g, '')

/** In a request, `first` and `afterwards` hold whole messages to send around the answer, which is `result`. */
async function receive(line, send) {
  appendFileSync(file, `${line}\n`)
  const { id, method, params = {} } = JSON.parse(line)
  if (!method) return
  const reply = (part) => id === undefined || send(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${part}}`)
  const answer = (result) => reply(`"result":${result}`)
  if (method === (modern ? 'initialize' : 'server/discover'))
    return reply('"error":{"code":-32601,"message":"Method not found"}')
  if (method === 'initialize') {
    const serverInfo = { name: 'scripted', version: '1', title: null }
    return answer(JSON.stringify({ ...introduction, protocolVersion: '2025-11-25', serverInfo }))
  }
  if (method === 'server/discover') {
    const fixed = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' }
    return answer(JSON.stringify({ ...introduction, ...fixed, supportedVersions: ['2026-07-28'] }))
  }
  if (method === 'tools/list')
    return answer(`{"tools":${tools},"nextCursor":null,"ttlMs":0,"cacheScope":"private"}`)
  if (method === 'tasks/list') return answer('{"tasks":[{"taskId":"first","status":"working","ttl":null}]}')
  const {
    first = [],
    afterwards = [],
    gapMs = 0,
    result = '{"content":[]}',
    error,
  } = params.arguments ?? params
  const say = (message) => send(message.replace('"TOKEN"', JSON.stringify(params._meta?.progressToken)))
  for (const message of first) {
    if (gapMs) await new Promise((resolve) => setTimeout(resolve, gapMs))
    say(message)
  }
  if (error) reply(`"error":${error}`)
  else if (result !== 'never') answer(result)
  for (const message of afterwards) setTimeout(say, 50, message)
}

if (http) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const type = http === 'sse' ? 'text/event-stream' : 'application/json'
    await receive(await text(request), (message) => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': type })
      response.write(http === 'sse' ? `data: ${message}\r\n\r\n` : message)
    })
    if (!response.headersSent) response.writeHead(202)
    response.end()
  }).listen(0, '127.0.0.1', () => console.log(server.address().port))
} else {
  let unfinished = ''
  process.stdin.setEncoding('utf8').on('end', () => process.exit())
  process.stdin.on('data', (chunk) => {
    const lines = (unfinished + chunk).split('\n')
    unfinished = lines.pop()
    for (const line of lines) void receive(line, (message) => process.stdout.write(`${message}\n`))
  })
}
