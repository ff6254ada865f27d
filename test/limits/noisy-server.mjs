// A stdio MCP server that sends too much, or too deep, on request. Each call appends its tool to the file named.
import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const mebibyte = 1024 * 1024
const input = createInterface({ input: process.stdin })
const note = (event) => appendFileSync(process.argv[2], `${event}\n`)
const text = (value) => ({ content: [{ type: 'text', text: value }] })
const deep = (levels) => '['.repeat(levels) + ']'.repeat(levels)
process.stdout.setMaxListeners(0)

async function write(line) {
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain')
}
const send = (message) => write(JSON.stringify({ jsonrpc: '2.0', ...message }))

const tools = {
  echo: () => text('echo'),
  large: () => text('x'.repeat(16 * mebibyte)),
  wait: () => new Promise(() => {}),
  deaf: () => {
    input.pause()
    setInterval(() => {}, 1000)
    return text('deaf')
  },
  flood: async ({ kind, mebibytes }, { progressToken }) => {
    const message = 'x '.repeat(mebibyte / 32)
    for (let progress = 0; progress < mebibytes * 16; progress++) {
      const params =
        kind === 'progress' ? { progressToken, progress, message } : { level: 'error', data: message }
      await send({ method: `notifications/${kind}`, params })
    }
    note('flooded')
    return text('done')
  },
  deep: async ({ levels }, _meta, id) => {
    await write(
      `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":${deep(levels)}}}`,
    )
    await write(
      `{"jsonrpc":"2.0","result":{"content":[],"structuredContent":{"a":${deep(levels)}}},"id":${id}}`,
    )
    return new Promise(() => {})
  },
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, logging: {} },
    serverInfo: { name: 'noisy', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })),
  }),
  'tools/call': ({ name, arguments: given, _meta = {} }, id) => {
    note(name)
    return tools[name](given, _meta, id)
  },
}

input.on('line', async (line) => {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined && method) await send({ id, result: (await methods[method]?.(params, id)) ?? {} })
})
input.on('close', () => process.exit(0))
