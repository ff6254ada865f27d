import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import type { Sandbox } from '../support/sandbox.ts'

export const modules = join(import.meta.dirname, 'node_modules')
export const unpackedGrok = join(modules, '.grok')
const programs = {
  grok: join(unpackedGrok, 'bin/grok'),
  claude: join(modules, '@anthropic-ai/claude-code-linux-x64/claude'),
  codex: join(modules, '.bin/codex'),
}

export type Agent = keyof typeof programs

export function requireNoNetwork() {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('Agents are only run without a network. Start these tests with test/system/run.')
}

export function agentCommand(
  agent: Agent,
  homes: { user: string; grok: string },
  args: string[],
  { env = {}, cwd = homes.user, through = [] }: { env?: object; cwd?: string; through?: string[] } = {},
) {
  requireNoNetwork()
  const [program, ...words] = [...through, programs[agent], ...args]
  return execa(program!, words, {
    cwd,
    all: true,
    extendEnv: false,
    reject: false,
    // These two modes take requests on their input.
    ...(!args.includes('app-server') && !args.includes('stdio') && { input: '' }),
    env: {
      ...env,
      PATH: process.env.PATH,
      HOME: homes.user,
      GROK_HOME: homes.grok,
      GROK_DISABLE_AUTOUPDATER: '1',
      GROK_MANAGED_BY_NPM: '1',
      GROK_TELEMETRY_ENABLED: '0',
      DISABLE_AUTOUPDATER: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
  })
}

/** Sends JSON-RPC requests to a running agent, one at a time. */
export function requester(child: ReturnType<typeof agentCommand>) {
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  return async (method: string, params: object = {}) => {
    child.stdin!.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`)
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value)
      if (id === method && error) throw new Error(error.message)
      if (id === method) return result
    }
  }
}

/** What an agent loads, by its own account: servers that completed a handshake, and skills and hook events. */
export interface Loaded {
  servers: string[]
  skills: string
  hooks: string
}

const start = (agent: Agent, sandbox: Sandbox, ...args: string[]) =>
  agentCommand(agent, { user: sandbox.home, grok: sandbox.grok }, args, { env: sandbox.env })

async function grok(sandbox: Sandbox): Promise<Loaded> {
  const doctor = JSON.parse((await start('grok', sandbox, 'mcp', 'doctor', '--json')).stdout)
  const { skills, hooks } = JSON.parse((await start('grok', sandbox, 'inspect', '--json')).stdout)
  // Of a plugin's hooks, Grok names only the file that it loads.
  return {
    servers: doctor.servers.filter(({ healthy }: any) => healthy).map(({ name }: any) => name),
    skills: skills.map(({ name }: any) => name).join(),
    hooks: hooks.map(({ target }: any) => sandbox.read(target)).join(),
  }
}

async function claude(sandbox: Sandbox): Promise<Loaded> {
  const { stdout: list } = await start('claude', sandbox, 'mcp', 'list')
  const { stdout: details } = await start('claude', sandbox, 'plugin', 'details', 'tide')
  return {
    servers: [...list.matchAll(/^(?:plugin:\w+:)?(\w+): .* Connected$/gm)].map(([, name]) => name!),
    skills: /^ *Skills.*/m.exec(details)?.[0] ?? '',
    hooks: /^ *Hooks.*/m.exec(details)?.[0] ?? '',
  }
}

async function codex(sandbox: Sandbox): Promise<Loaded> {
  const child = start('codex', sandbox, '--disable', 'apps', 'app-server')
  const ask = requester(child)
  try {
    await ask('initialize', { clientInfo: { name: 'test', version: '1' } })
    child.stdin!.write('{"method":"initialized"}\n')
    const [servers, skills, hooks] = [
      await ask('mcpServerStatus/list'),
      await ask('skills/list'),
      await ask('hooks/list'),
    ]
    return {
      servers: servers.data
        .filter(({ tools }: any) => Object.keys(tools).length > 0)
        .map(({ name }: any) => name),
      skills: skills.data.flatMap((folder: any) => folder.skills.map(({ name }: any) => name)).join(),
      hooks: hooks.data.flatMap((folder: any) => folder.hooks.map(({ eventName }: any) => eventName)).join(),
    }
  } finally {
    child.stdin!.end()
    await child
  }
}

export const loadedBy = { grok, claude, codex }
