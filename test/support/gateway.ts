import { Client, type ClientOptions, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { builtCli, type Sandbox } from './sandbox.ts'

export interface Way {
  transport: 'stdio' | 'http'
  era: 'legacy' | 'modern'
}

export const ways: Way[] = [
  { transport: 'stdio', era: 'legacy' },
  { transport: 'stdio', era: 'modern' },
  { transport: 'http', era: 'legacy' },
  { transport: 'http', era: 'modern' },
]

export function gatewayAccess(sandbox: Sandbox) {
  const { token, port } = JSON.parse(sandbox.read(`${sandbox.gatehouse}/gateway.json`))
  return { token: token as string, port: port as number, origin: `http://127.0.0.1:${port}` }
}

interface Wish extends Partial<Way> {
  server?: string
  tools?: 'search' | 'all'
  agent?: string
  plugin?: string
  profile?: string
  /** Over HTTP. On stdio, `cwd` says it. */
  folder?: string
  cwd?: string
  env?: Record<string, string>
  name?: string
  capabilities?: ClientOptions['capabilities']
}

/** The official client, at one of the gateway's endpoints. `heard` holds the methods of its notifications. */
export async function joinGateway(sandbox: Sandbox, wish: Wish = {}) {
  const {
    transport = 'stdio',
    era = 'legacy',
    name = 'test-agent',
    cwd = sandbox.project,
    capabilities,
    env,
    ...address
  } = wish
  const client = new Client(
    { name, version: '1.0.0' },
    { capabilities, ...(era === 'modern' && { versionNegotiation: { mode: { pin: '2026-07-28' } } }) },
  )
  const heard: string[] = []
  client.fallbackNotificationHandler = async ({ method }) => void heard.push(method)
  const flags = Object.entries(address).flatMap(([key, value]) => [`--${key}`, value])
  sandbox.onDispose(() => client.close())
  await client.connect(
    transport === 'http'
      ? httpTransport(sandbox, address)
      : new StdioClientTransport({
          command: process.execPath,
          args: [builtCli, 'connect', ...flags],
          env: { ...sandbox.env, ...env },
          cwd,
        }),
  )
  if (era === 'modern') await client.listen({ toolsListChanged: true })
  return {
    client,
    heard,
    leave: async () => {
      if (client.transport instanceof StreamableHTTPClientTransport) await client.transport.terminateSession()
      await client.close()
    },
    names: async () =>
      (await client.listTools(undefined, { cacheMode: 'bypass' })).tools.map((tool) => tool.name),
    /** Returns the text of the result. */
    call: async (tool: string, input: Record<string, unknown> = {}, options?: object) =>
      textOf(await client.callTool({ name: tool, arguments: input }, options)),
  }
}

function httpTransport(sandbox: Sandbox, { server, ...query }: Record<string, string>) {
  const { origin, token } = gatewayAccess(sandbox)
  const url = `${origin}${server ? `/servers/${server}` : ''}/mcp?${new URLSearchParams(query).toString()}`
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
  })
}

export function textOf(result: any): string {
  return result.content.map(({ text }: any) => text).join('')
}
