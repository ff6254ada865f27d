// Measures the gateway beside mcp-hub and a direct connection, and prints the figures. See gateway.ts.
import { readFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, SSEClientTransport, type Transport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { execa } from 'execa'
import { joinGateway, textOf } from '../test/support/gateway.ts'
import { everything } from '../test/support/reference-servers.ts'
import { type Sandbox, until } from '../test/support/sandbox.ts'
import { inSandbox } from './bench-host.ts'
import { type Figure, median, timedAsync } from './figure.ts'

const servers = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`s${index}`, everything]))
const peerUrl = 'http://127.0.0.1:37373'
const turns = { warmUp: 10, counted: 30, calls: 100 }
const settleMs = 15_000

async function startPeer(sandbox: Sandbox): Promise<number> {
  const config = join(sandbox.write('peer', { 'config.json': { mcpServers: servers } }), 'config.json')
  const script = join(import.meta.dirname, 'peer/node_modules/mcp-hub/dist/cli.js')
  const peer = execa(process.execPath, [script, '--port', new URL(peerUrl).port, '--config', config], {
    env: sandbox.env,
    extendEnv: false,
    stdio: 'ignore',
    reject: false,
  })
  sandbox.onDispose(() => (peer.kill(), peer))
  await until(async () => {
    const health: any = await fetch(`${peerUrl}/api/health`).then(
      (response) => response.json(),
      () => undefined,
    )
    return (
      health?.servers?.filter(({ status }: any) => status === 'connected').length ===
      Object.keys(servers).length
    )
  }, 'mcp-hub to connect')
  return peer.pid!
}

function residentMib(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024
}

/** The routes take turns, so that other work on the machine burdens them alike. */
async function medianCalls(routes: [Client, tool: string][]): Promise<number[]> {
  const samples = routes.map((): number[] => [])
  for (let turn = -turns.warmUp; turn < turns.counted; turn++) {
    for (const [route, [client, name]] of routes.entries()) {
      for (let call = 0; call < turns.calls; call++) {
        const { result, milliseconds } = await timedAsync(() =>
          client.callTool({ name, arguments: { message: `${call}` } }),
        )
        if (textOf(result) !== `Echo: ${call}`) throw new Error(`${name} answered ${textOf(result)}`)
        if (turn >= 0) samples[route]!.push(milliseconds)
      }
    }
  }
  return samples.map(median)
}

async function race(sandbox: Sandbox): Promise<Figure[]> {
  sandbox.configure({ mcp_servers: servers })
  const host = await sandbox.serve()
  await sandbox.json('mcp', 'doctor')
  const peer = await startPeer(sandbox)
  const open = async (transport: Transport) => {
    const client = new Client({ name: 'bench', version: '1' })
    sandbox.onDispose(() => client.close())
    await client.connect(transport)
    return client
  }
  const memory = async (name: string, atMost?: number): Promise<Figure[]> => {
    await sleep(settleMs)
    const [value, baseline] = [residentMib(host.pid), residentMib(peer)]
    return [
      { name: `${name} (MiB)`, value, baseline },
      { name: "The same, times mcp-hub's", value: value / baseline, atMost },
    ]
  }
  const atRest = await memory('Resident memory with ten servers', 1.25)
  const [direct, hub, piped, http] = (await medianCalls([
    [await open(new StdioClientTransport({ ...everything, env: sandbox.env, stderr: 'ignore' })), 'echo'],
    [await open(new SSEClientTransport(new URL(`${peerUrl}/mcp`))), 's0__echo'],
    [(await joinGateway(sandbox, { tools: 'all' })).client, 's0__echo'],
    [(await joinGateway(sandbox, { tools: 'all', transport: 'http' })).client, 's0__echo'],
  ])) as [number, number, number, number]
  return [
    { name: 'Median call through connect (ms)', value: piped, baseline: hub },
    { name: "The same, times mcp-hub's", value: piped / hub, atMost: 0.6 },
    { name: 'The same, times a direct call', value: piped / direct },
    { name: 'Median call over HTTP (ms)', value: http, baseline: hub },
    { name: "The same, times mcp-hub's", value: http / hub, atMost: 1 },
    ...atRest,
    ...(await memory('Resident memory after the calls')),
  ]
}

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
  throw new Error('Run this with `npm run bench -- gateway`.')
console.log(JSON.stringify(await inSandbox(race)))
