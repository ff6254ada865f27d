import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { readLines } from '#main/storage/lines.ts'
import { gatewayAccess, joinGateway, type Way } from '../support/gateway.ts'
import { builtCli, type Sandbox, until } from '../support/sandbox.ts'

const revision = '2026-07-28'
const clientInfo = { name: 'raw', version: '1.0.0' }
const envelope = {
  'io.modelcontextprotocol/protocolVersion': revision,
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/logLevel': 'debug',
}

/** A running host with the noisy server, and a well-behaved client of it. */
export async function withNoisyServer(sandbox: Sandbox) {
  const file = sandbox.path('calls')
  const args = [join(import.meta.dirname, 'noisy-server.mjs'), file]
  sandbox.configure({ mcp_servers: { noisy: { command: process.execPath, args } } })
  const host = await sandbox.serve()
  const other = await joinGateway(sandbox, { transport: 'http', server: 'noisy' })
  await other.call('echo')
  const count = (event: string) =>
    sandbox
      .read(file)
      .split('\n')
      .filter((line) => line === event).length
  return { host, other, count }
}

/** A client of the noisy server that can stop reading, and can send what the SDK would not. */
export async function rawClient(sandbox: Sandbox, { transport, era }: Way) {
  const { origin, token } = gatewayAccess(sandbox)
  const streams: Readable[] = []
  const answers = new Map<number | null, any>()
  const heard = { notifications: 0 }
  let [reading, lastId, session] = [true, 0, '']

  function listen(stream: Readable) {
    streams.push(stream)
    readLines(stream, Infinity, (line) => {
      if (!/^(data: )?\{/.test(line)) return
      const message = JSON.parse(line.replace(/^data: /, ''))
      if (message.method) heard.notifications++
      else answers.set(message.id, message)
    })
    if (!reading) stream.pause()
  }

  const child =
    transport === 'stdio'
      ? spawn(process.execPath, [builtCli, 'connect', '--server', 'noisy'], {
          env: sandbox.env,
          cwd: sandbox.project,
        })
      : undefined
  if (child) listen(child.stdout)
  sandbox.onDispose(async () => {
    for (const stream of streams) stream.destroy()
    child?.stdin.destroy()
    if (child?.kill()) await once(child, 'exit')
  })

  function send(body: string, name?: string) {
    if (child) return void child.stdin.write(`${body}\n`)
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(session && { 'mcp-session-id': session }),
      ...(era === 'modern' && {
        'mcp-protocol-version': revision,
        'mcp-method': 'tools/call',
        'mcp-name': name,
      }),
    }
    const onResponse = (response: IncomingMessage) => {
      session ||= String(response.headers['mcp-session-id'] ?? '')
      listen(response.on('error', () => response.destroy()))
    }
    const sent = request(`${origin}/servers/noisy/mcp`, { method: 'POST', headers, agent: false }, onResponse)
    sent.on('error', () => sent.destroy()).end(body)
  }

  const answer = (id: number | null) => until(() => answers.get(id), `the answer to ${id}`)
  if (era === 'legacy') {
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo }
    send(JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }))
    await answer(0)
  }
  return {
    child,
    heard,
    answers,
    answer,
    send,
    /** `input` is JSON text. Returns the request's id. */
    call(name: string, input = '{}') {
      const meta = JSON.stringify({ progressToken: ++lastId, ...(era === 'modern' && envelope) })
      const params = `{"name":"${name}","arguments":${input},"_meta":${meta}}`
      send(`{"jsonrpc":"2.0","method":"tools/call","params":${params},"id":${lastId}}`, name)
      return lastId
    },
    read(on: boolean) {
      reading = on
      for (const stream of streams) stream[on ? 'resume' : 'pause']()
    },
  }
}
