import { cpSync, readdirSync, rmSync } from 'node:fs'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { leftovers, spawnInterrupted } from '../support/interrupted.ts'
import { skillPlugin } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { agentFiles, installInClaude, installInGrok } from './installs.ts'

const seed = Number(process.env.KILL_SEED ?? 14)

interface Scenario {
  kills: number
  /** Commands that have been run before. */
  after?: string[]
  command: string
  /** Whether the work is done, or else is to be done again. */
  isDone: (host: TestHost) => boolean
}

const plugins = ({ host }: TestHost) => host.workspace.status.plugins
const isAdopted = (name: string) => (host: TestHost) =>
  plugins(host).some((plugin) => plugin.name === name && plugin.trusted && plugin.outlook.length === 0)
const isRouted = ({ host }: TestHost) => host.workspace.servers.some(({ identity }) => identity.mode.routed)

const [importing, routing, fromClaude, fromGrok] = [
  'agent import claude --move',
  'agent import grok --move',
  'plugin adopt tide --yes',
  'plugin adopt reef --yes',
] as const

const scenarios: Scenario[] = [
  { kills: 15, command: importing, isDone: () => false },
  { kills: 10, command: routing, isDone: isRouted },
  { kills: 20, command: fromClaude, isDone: isAdopted('tide') },
  { kills: 20, command: fromGrok, isDone: isAdopted('reef') },
  { kills: 35, after: [routing, importing, fromClaude, fromGrok], command: 'eject', isDone: () => true },
]

async function prepare({ after = [] }: Scenario) {
  const sandbox = createSandbox()
  installInClaude(sandbox, { project: 'project' })
  installInGrok(sandbox, { reef: skillPlugin('reef') })
  sandbox.configure({
    plugins: { enabled: ['reef'] },
    mcp_servers: { ledger: { command: 'ledger', env: { MODE: 'plain' } } },
  })
  sandbox.write('home', { '.claude.json': { userID: 'me', mcpServers: { notes: { command: 'notes' } } } })
  const original = agentFiles(sandbox)
  for (const command of after) await sandbox.json(...command.split(' '))
  const saved = createSandbox().path('saved')
  cpSync(sandbox.root, saved, { recursive: true, verbatimSymlinks: true })
  const reset = () => {
    for (const name of readdirSync(sandbox.root)) rmSync(sandbox.path(name), { recursive: true })
    cpSync(saved, sandbox.root, { recursive: true, verbatimSymlinks: true })
  }
  return { sandbox, reset, original }
}

/** Each plugin is loaded by its agent, from the agent's own install or from us. */
function expectAllInUse({ host }: TestHost, where: string) {
  const { plugins: all, agents } = host.workspace.status
  for (const name of ['tide', 'reef']) {
    const inUse = all.some(
      ({ id, outlook, ...plugin }) =>
        plugin.name === name &&
        (outlook.some(({ loads }) => loads) || agents.some(({ delivered }) => delivered.includes(id))),
    )
    expect(inUse, `${name} ${where}`).toBe(true)
  }
}

async function ejected(sandbox: Sandbox, { run, host }: TestHost) {
  await run('agents.eject', {})
  await host.stop()
  // Data that a kill left half copied is set aside, not deleted.
  return Object.fromEntries(
    Object.entries(agentFiles(sandbox)).filter(([file]) => !file.includes('.before-')),
  )
}

/** The files as they were before any command, but that an imported server stays in Grok's config. */
function expectedAfter({ after = [], command }: Scenario, original: Record<string, unknown>) {
  const files: Record<string, any> = structuredClone(original)
  if ([...after, command].includes(importing))
    files['home/.grok/config.toml'].mcp_servers.notes = { command: 'notes' }
  return files
}

/** One in each of `kills` equal stretches of the changes, so that the last of them are covered too. */
function momentsAmong(changes: number, kills: number): number[] {
  const offsets = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: kills })
  return offsets.map((offset, stretch) => 1 + Math.floor((changes * (stretch + offset / 1000)) / kills))
}

/** Returns how many of the kills left a temporary copy or a lock behind, and so were inside a write. */
async function survive(scenario: Scenario) {
  const { sandbox, reset, original } = await prepare(scenario)
  const args = scenario.command.split(' ')
  const { stderr } = await spawnInterrupted(sandbox, args, {})
  const changes = Number(/Changes: (\d+)/.exec(stderr)![1])
  const expected = expectedAfter(scenario, original)
  expect(await ejected(sandbox, await startHost(sandbox, { role: 'one-shot' }))).toEqual(expected)
  // How much is cached differs from run to run, so a run may end before one of the last changes.
  const killAt = async (at: number): Promise<string> => {
    reset()
    const {
      signal,
      exitCode,
      stderr: said,
    } = await spawnInterrupted(sandbox, args, { signal: 'SIGKILL', at })
    if (signal === 'SIGKILL') return `after change ${at} of \`${scenario.command}\`: ${said}`
    expect([exitCode, at > changes * 0.9], said).toEqual([0, true])
    return killAt(at - 2)
  }
  let inside = 0
  for (const at of momentsAmong(changes, scenario.kills)) {
    const where = await killAt(at)
    if (leftovers(sandbox).length > 0) inside++

    const next = await startHost(sandbox, { role: 'one-shot' })
    expect(leftovers(sandbox), where).toEqual([])
    await next.host.refresh()
    expect(next.host.workspace.status.problems, where).toEqual([])
    expectAllInUse(next, where)
    // Ejecting has to cope with an adoption that was left half done, too.
    if (!scenario.isDone(next) && (args[0] === 'agent' || at % 2 === 0)) await sandbox.json(...args)
    expect(await ejected(sandbox, next), where).toEqual(expected)
  }
  return inside
}

it(
  'loses nothing, and leaves no temporary copy, over 100 kills of import, adopt and eject',
  { timeout: 600_000 },
  async () => {
    const results = await Promise.allSettled(scenarios.map(survive))
    const inside = results.map((result) => {
      if (result.status === 'rejected') throw result.reason
      return result.value
    })
    expect(inside.reduce((sum, count) => sum + count)).toBeGreaterThan(60)
  },
)

it('keeps a server routed wherever the command that replaces it is killed', async () => {
  const sandbox = createSandbox()
  await sandbox.json('mcp', 'add', 'ledger', '--', 'first')
  await sandbox.json('mcp', 'mode', 'ledger', '--routed')
  const matching = String.raw`^renameSync .*(config\.toml|routed-servers\.json)`
  for (let at = 1, killed = true; killed; at++) {
    const args = ['mcp', 'add', 'ledger', '--', `version-${at}`]
    const { signal, exitCode } = await spawnInterrupted(sandbox, args, { signal: 'SIGKILL', at, matching })
    killed = signal === 'SIGKILL'
    if (!killed) expect([exitCode, at > 1]).toEqual([0, true])
    expect(isRouted(await startHost(sandbox, { role: 'one-shot' }))).toBe(true)
  }
})
