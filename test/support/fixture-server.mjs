// A stdio MCP server that misbehaves on request. It reads <folder>/behaviour.json at start, and appends what
// happens to it to <folder>/events.jsonl.
import { spawn } from 'node:child_process'
import { appendFileSync, mkdirSync, readFileSync, existsSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const folder = process.argv[2]
mkdirSync(folder, { recursive: true })
const file = join(folder, 'behaviour.json')
const behaviour = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}
const record = (event, details) =>
  appendFileSync(join(folder, 'events.jsonl'), `${JSON.stringify({ event, pid: process.pid, ...details })}\n`)
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`
const send = (message) => process.stdout.write(line(message))
const text = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
})
const toTool = (tool) =>
  typeof tool === 'string'
    ? {
        name: tool,
        description: `The ${tool} tool.`,
        inputSchema: { type: 'object', properties: { message: { type: 'string' } } },
      }
    : tool

let tools = behaviour.tools ?? ['echo']
let hung = false
const asked = new Map()
const ask = (method, params) =>
  new Promise((resolve) => {
    const id = `question-${asked.size}`
    asked.set(id, resolve)
    send({ id, method, params })
  })

if (behaviour.stubborn) {
  process.on('SIGTERM', () => record('ignored-sigterm'))
  setInterval(() => {}, 1000)
}
if (behaviour.grandchild) {
  const script = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)"
  const child = spawn(process.execPath, ['-e', script], {
    stdio: 'inherit',
    detached: behaviour.grandchild === 'detached',
  })
  child.unref()
  record('grandchild', { child: child.pid })
}
record('start', { cwd: process.cwd(), args: process.argv.slice(3), script: process.argv[1] })
if (behaviour.banner) process.stdout.write(`${behaviour.banner}\n`)
if (behaviour.stderr)
  writeSync(2, `${behaviour.stderr.replace(/\$(\w+)/g, (_, name) => process.env[name])}\n`)
if (behaviour.exitCode !== undefined) process.exit(behaviour.exitCode)

const actions = {
  env: ({ name }) => text(process.env[name] ?? 'unset'),
  cwd: () => text(process.cwd()),
  crash: () => process.exit(3),
  fail: () => ({ ...text('It went wrong.'), isError: true }),
  wait: () => new Promise(() => {}),
  hang: () => ((hung = true), text('hung')),
  roots: async () => text(await ask('roots/list')),
  ask: async () =>
    text(
      await ask('elicitation/create', {
        message: 'Which colour?',
        requestedSchema: {
          type: 'object',
          properties: { colour: { type: 'string', title: 'Colour' } },
          required: ['colour'],
        },
      }),
    ),
  progress: (_input, progressToken) => {
    send({
      method: 'notifications/progress',
      params: { progressToken, progress: 1, total: 2, message: 'Half way' },
    })
    return new Promise((resolve) => setTimeout(resolve, 100, text('done')))
  },
  flood: async ({ lines }) => {
    await new Promise((resolve) => process.stderr.write(`${'noise '.repeat(200)}\n`.repeat(lines), resolve))
    return text('flooded')
  },
  storm: ({ perSecond, seconds }) => {
    const [start, [first, ...others]] = [performance.now(), tools.map(toTool)]
    let sent = 0
    return new Promise((resolve) => {
      const timer = setInterval(() => {
        const due = Math.min(
          seconds * perSecond,
          Math.floor(((performance.now() - start) * perSecond) / 1000),
        )
        tools = [{ ...first, description: `Revision ${due}.` }, ...others]
        process.stdout.write(line({ method: 'notifications/tools/list_changed' }).repeat(due - sent))
        sent = due
        if (sent < seconds * perSecond) return
        clearInterval(timer)
        resolve(text(sent))
      }, 5)
    })
  },
  change: ({ to, times = 1 }) => {
    tools = to
    process.stdout.write(line({ method: 'notifications/tools/list_changed' }).repeat(times))
    return text('changed')
  },
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion: behaviour.protocolVersion ?? protocolVersion,
    capabilities: {
      tools: { listChanged: true },
      ...(behaviour.resources && { resources: {} }),
      ...behaviour.capabilities,
    },
    serverInfo: { name: 'fixture', version: '1.0.0' },
    instructions: behaviour.instructions,
  }),
  ...(!behaviour.noPing && { ping: () => ({}) }),
  'tools/list': ({ cursor = 'first' } = {}) => {
    const page = behaviour.pages?.[cursor] ?? { tools }
    return { ...page, tools: page.tools.map(toTool) }
  },
  ...(behaviour.resources && {
    'resources/list': () => ({
      resources: Object.keys(behaviour.resources).map((uri) => ({ uri, name: uri })),
    }),
    'resources/read': ({ uri }) => ({
      contents: [{ uri, text: behaviour.resources[uri], ...behaviour.resourceFields }],
    }),
  }),
  'tools/call': ({ name, arguments: input = {}, _meta }) =>
    actions[name]?.(input, _meta?.progressToken) ?? text(`${name}: ${input.message ?? ''}`),
}

createInterface({ input: process.stdin })
  .on('line', async (written) => {
    const { id, method, params, result, error } = JSON.parse(written)
    if (!method) return asked.get(id)(result ?? error)
    record(method, { params })
    if (id === undefined || hung || behaviour.silent) return
    if (!methods[method]) return send({ id, error: { code: -32601, message: 'Method not found' } })
    send({ id, result: await methods[method](params) })
  })
  .on('close', () => behaviour.stubborn || process.exit(0))
