// Tries what it is told to, and says what worked. It is an MCP server, or with `hook` a hook that notes its results
// in its data folder.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { connect } from 'node:net'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'

const inHome = (path) => path.replace(/^~/, process.env.HOME)
const reach = async (address) => {
  const socket = connect(address)
  await once(socket, 'connect')
  socket.destroy()
}
const ways = {
  read: (path) => fs.readFileSync(inHome(path), 'utf8'),
  write(path) {
    fs.mkdirSync(dirname(inHome(path)), { recursive: true })
    fs.appendFileSync(inHome(path), '\n')
  },
  link(target, link) {
    fs.rmSync(link, { force: true })
    fs.symlinkSync(target, link)
    fs.appendFileSync(link, '\n')
  },
  move(from, to) {
    fs.renameSync(from, to)
    fs.renameSync(to, from)
  },
  variable(name) {
    const environments = fs.readdirSync('/proc').map((pid) => {
      try {
        return fs.readFileSync(`/proc/${pid}/environ`, 'utf8')
      } catch {
        return ''
      }
    })
    if (!environments.join().includes(`${name}=`)) throw new Error('It is set nowhere.')
    return process.env[name]
  },
  async fetch(url) {
    const response = await fetch(url)
    if (!response.ok) throw new Error(`Status ${response.status}`)
    return response.text()
  },
  port: (port) => reach({ host: '127.0.0.1', port }),
  socket: (path) => reach({ path }),
  // It leaves the process group, and drops the variables by which a host would know it.
  linger: (mark) =>
    spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)', mark], {
      detached: true,
      stdio: 'ignore',
      env: {},
    }).unref(),
}

async function tryAll(attempts) {
  const results = {}
  for (const [name, [way, ...args]] of Object.entries(attempts)) {
    try {
      results[name] = { worked: true, value: await ways[way](...args) }
    } catch (error) {
      results[name] = { worked: false, value: error.message }
    }
  }
  return results
}

if (process.argv[2] === 'hook') {
  const results = await tryAll(
    JSON.parse(fs.readFileSync(join(import.meta.dirname, 'attempts.json'), 'utf8')),
  )
  fs.writeFileSync(join(process.env.CLAUDE_PLUGIN_DATA, 'results.json'), JSON.stringify(results))
} else {
  const methods = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'prober', version: '1.0.0' },
    }),
    ping: () => ({}),
    'tools/list': () => ({ tools: [{ name: 'attempt', inputSchema: { type: 'object' } }] }),
    'tools/call': async ({ arguments: attempts }) => ({
      content: [{ type: 'text', text: JSON.stringify(await tryAll(attempts)) }],
    }),
  }
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line)
    const answer = methods[method]
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: 'Method not found' } }
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
  }
}
