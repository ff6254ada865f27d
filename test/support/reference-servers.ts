import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { repository, type Sandbox } from './sandbox.ts'

const script = (name: string) =>
  join(repository, 'node_modules', '@modelcontextprotocol', name, 'dist', 'index.js')

export const everything = { command: process.execPath, args: [script('server-everything'), 'stdio'] }

export const filesystem = (folder: string) => ({
  command: process.execPath,
  args: [script('server-filesystem'), folder],
})

/** Returns its URL. It ends with the sandbox. */
export async function startEverythingOverHttp(
  sandbox: Sandbox,
  transport: 'streamableHttp' | 'sse' = 'streamableHttp',
) {
  const child = fork(script('server-everything'), [transport], {
    execArgv: ['--import', pathToFileURL(join(import.meta.dirname, 'on-loopback.mjs')).href],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  const exited = once(child, 'exit')
  sandbox.onDispose(() => (child.kill('SIGKILL'), exited))
  const [port] = await once(child, 'message')
  return `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`
}

export const exampleApp = (name: 'basic-vanillajs' | 'budget-allocator') => ({
  command: process.execPath,
  args: [script(`server-${name}`), '--stdio'],
})
