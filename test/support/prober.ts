import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import type { Files } from './files.ts'
import type { Sandbox } from './sandbox.ts'

export const proberFile = join(import.meta.dirname, 'prober.mjs')
export const proberEntry = { command: 'node', args: [proberFile] }

/** By a name for each, a way of prober.mjs and its arguments. */
export type Attempts = Record<string, [way: string, ...args: unknown[]]>

/** A plugin whose server is the prober, and which holds it for its hooks. */
export function proberPlugin(name: string, more: Files = {}): Files {
  return {
    '.claude-plugin/plugin.json': { name, version: '1.0.0' },
    'prober.mjs': readFileSync(proberFile, 'utf8'),
    '.mcp.json': { mcpServers: { [name]: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/prober.mjs'] } } },
    ...more,
  }
}

export function whatWorked(results: string): string[] {
  return Object.entries<any>(JSON.parse(results)).flatMap(([name, { worked }]) => (worked ? name : []))
}

export async function startWebsite(sandbox: Sandbox) {
  const visits: string[] = []
  const server = createServer(
    (request, response) => void (visits.push(request.url!), response.end('welcome')),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  sandbox.onDispose(() => (server.closeAllConnections(), server.close()))
  const { port } = server.address() as any
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/`, visits }
}

export function processesNaming(text: string): number[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text) ? Number(pid) : []
    } catch {
      return []
    }
  })
}

export function dataFolder(sandbox: Sandbox, plugin: string) {
  const all = join(sandbox.grok, 'plugin-data/config')
  return readdirSync(all)
    .map((id) => join(all, id, plugin))
    .find(existsSync)!
}
