import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { request as httpRequest } from 'node:http'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { readLines } from '#main/storage/lines.ts'
import { gatewayAccess, type Way } from '../support/gateway.ts'
import { builtCli, type Sandbox } from '../support/sandbox.ts'

const script = join(import.meta.dirname, 'scripted-server.mjs')

/** A config entry for the scripted server, and the lines that it has received. */
export async function scriptedServer(
  sandbox: Sandbox,
  name: string,
  { era = 'legacy', over }: { era?: Way['era']; over?: 'http' | 'sse' } = {},
) {
  const file = sandbox.path(`${name}.lines`)
  const received = () => (existsSync(file) ? sandbox.read(file).split('\n').slice(0, -1) : [])
  const args = [script, file, era]
  if (!over) return { received, entry: { command: process.execPath, args } }
  const child = spawn(process.execPath, [...args, over])
  sandbox.onDispose(() => child.kill() && once(child, 'exit'))
  const port = Number(await once(child.stdout, 'data'))
  return { received, entry: { url: `http://127.0.0.1:${port}/mcp` } }
}

interface Wish extends Partial<Way> {
  server?: string
  tools?: 'all'
  capabilities?: object
}

/** A client that writes and reads JSON as text, which no SDK has been through. */
export async function textClient(sandbox: Sandbox, wish: Wish) {
  const { transport = 'stdio', era = 'legacy', capabilities = {}, ...address } = wish
  const { origin, token } = gatewayAccess(sandbox)
  const clientInfo = { name: 'text', version: '1' }
  const waiting = new Map<number, (line: string) => void>()
  /** The requests and notifications that it was sent. */
  const heard: string[] = []
  let [lastId, session] = [0, '']
  const listen = (stream: Readable) =>
    readLines(stream, Infinity, (written) => {
      const line = written.replace(/^data: /, '')
      if (!line.startsWith('{')) return
      const { id, method } = JSON.parse(line)
      if (method) heard.push(line)
      else waiting.get(id)?.(line)
    })

  const flags = Object.entries(address).flatMap(([key, value]) => [`--${key}`, value])
  const child =
    transport === 'stdio' &&
    spawn(process.execPath, [builtCli, 'connect', ...flags], { env: sandbox.env, cwd: sandbox.project })
  if (child) {
    listen(child.stdout)
    sandbox.onDispose(() => child.kill() && once(child, 'exit'))
  }

  function send(body: string) {
    if (child) return void child.stdin.write(`${body}\n`)
    const { method, params } = JSON.parse(body)
    const name = params?.name ?? params?.uri ?? params?.taskId
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(session && { 'mcp-session-id': session }),
      ...(era === 'modern' && { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method }),
      ...(era === 'modern' && name && { 'mcp-name': name }),
    }
    const path = address.server ? `/servers/${address.server}/mcp` : `/mcp?tools=${address.tools ?? 'search'}`
    httpRequest(origin + path, { method: 'POST', headers, agent: false }, (response) => {
      session ||= String(response.headers['mcp-session-id'] ?? '')
      listen(response)
    }).end(body)
  }

  const envelope = JSON.stringify({
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': clientInfo,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  }).slice(1, -1)
  /** `fields` and `meta` are the insides of JSON objects. Returns the answer's text. */
  function ask(method: string, fields: string | object = '', meta = '') {
    const allMeta = [meta, era === 'modern' && envelope].filter(Boolean).join()
    const written = typeof fields === 'string' ? fields : JSON.stringify(fields).slice(1, -1)
    const params = [written, allMeta && `"_meta":{${allMeta}}`].filter(Boolean).join()
    send(`{"jsonrpc":"2.0","id":${++lastId},"method":"${method}","params":{${params}}}`)
    return new Promise<string>((resolve) => waiting.set(lastId, resolve))
  }

  const hello =
    era === 'modern'
      ? await ask('server/discover')
      : await ask('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo })
  if (era === 'legacy') send('{"jsonrpc":"2.0","method":"notifications/initialized"}')
  return {
    introduction: JSON.parse(hello).result,
    heard,
    send,
    ask,
    /** Has the scripted server send these messages before it answers. */
    say: (...first: object[]) => ask('tools/call', { name: 'say', arguments: { first: first.map(lineOf) } }),
  }
}

export function lineOf(message: object): string {
  return JSON.stringify({ jsonrpc: '2.0', ...message })
}
