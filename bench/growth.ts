import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { reachHost } from '#main/host/control/client.ts'
import { findHomes } from '#main/storage/homes.ts'
import type { CommandName, Input } from '#shared/contract.ts'
import { unwrap } from '#shared/errors.ts'
import type { Sandbox } from '../test/support/sandbox.ts'
import { inSandbox } from './bench-host.ts'
import { type Figure, median } from './figure.ts'
import { seedPlugins } from './seed-plugins.ts'

const [few, many] = [20, 200]
const starts = 5
/** Rounds that do not count, since they compile code that has not run yet. */
const warmUp = 2
const rounds = 9
/** Longer than any wait between a change and the host's reaction to it. */
const quietMs = 150

/** A headless host of the built command, in a process of its own. */
type MeasuredHost = Awaited<ReturnType<typeof startHost>>

/** A round does each and undoes it, and counts the mean of the two. */
const changes: Record<string, { atMost?: number; make: (host: MeasuredHost, on: boolean) => unknown }> = {
  'switching a plugin on or off': {
    atMost: 1.5,
    make: ({ run }, enabled) => run('plugins.setEnabled', { plugin: 'plugin-0', enabled }),
  },
  'switching its hooks on or off': {
    atMost: 1.5,
    make: async ({ run }, on) => {
      const { digest } = await run('plugins.show', { plugin: 'plugin-1' })
      await run('plugins.switch', { plugin: 'plugin-1', digest, kind: 'hooks', on })
    },
  },
  'trusting or revoking it': {
    atMost: 1.5,
    make: async ({ run }, on) => {
      const plugin = 'plugin-2'
      const { digest } = await run('plugins.show', { plugin })
      await (on ? run('plugins.trust', { plugin, digest }) : run('plugins.revoke', { plugin }))
    },
  },
  'an unrelated save of ~/.claude.json': { atMost: 1.5, make: ({ sandbox }) => saveClaudeState(sandbox) },
  'a change of theme': {
    make: ({ run }, on) => run('settings.update', { settings: { theme: on ? 'dark' : 'light' } }),
  },
}

/** Needs Linux and a build. */
export function benchGrowth(): Promise<Figure[]> {
  return inSandbox((small) =>
    inSandbox(async (large) => {
      const firstMs = [await prepare(small, few), await prepare(large, many)] as const
      const startMs = await inTurns(starts, [small, large], async (sandbox) => {
        const host = await startHost(sandbox)
        await host.stop()
        return host.startMs
      })
      const figures = [...compare('the very first start', firstMs), ...compare("a host's start", startMs, 3)]

      const hosts = [await startHost(small), await startHost(large)] as const
      for (const [name, { make, atMost }] of Object.entries(changes)) {
        const costs = await inTurns(rounds, hosts, async (host) => {
          const before = cpuMs(host.pid)
          for (const on of [false, true]) {
            await make(host, on)
            await untilIdle(host.pid)
          }
          return (cpuMs(host.pid) - before) / 2
        })
        figures.push(...compare(name, costs, atMost))
      }
      const [baseline, value] = [watchesOf(hosts[0].pid), watchesOf(hosts[1].pid)]
      return [...figures, { name: `file watches with ${many} plugins`, value, baseline }]
    }),
  )
}

/** Returns the cost of the first start, which builds every view and fills the cache. */
async function prepare(sandbox: Sandbox, count: number): Promise<number> {
  await seedPlugins(sandbox, count)
  const projects = Array.from({ length: 50 }, (_, index) => [
    `/work/project-${index}`,
    { allowedTools: [], mcpServers: {}, hasTrustDialogAccepted: true, lastPrompt: 'Fix it. '.repeat(100) },
  ])
  sandbox.write(sandbox.home, { '.claude.json': { numStartups: 0, projects: Object.fromEntries(projects) } })
  const host = await startHost(sandbox)
  const { delivered } = await host.run('agents.connect', { agent: 'claude' })
  if (delivered.length !== count)
    throw new Error(`Only ${delivered.length} of ${count} plugins were delivered.`)
  await untilIdle(host.pid)
  await host.stop()
  return host.startMs
}

async function startHost(sandbox: Sandbox) {
  const { pid, ended } = await sandbox.serve()
  const running = await reachHost(await findHomes(sandbox.env))
  if (!running) throw new Error('The host does not listen.')
  sandbox.onDispose(running.close)
  const run = async <Name extends CommandName>(name: Name, input: Input<Name>) =>
    unwrap(await running.bridge.start(name, input).outcome)
  // This answers once the views are in order.
  await run('host.refresh', {})
  const stop = async (): Promise<void> => {
    process.kill(pid)
    await ended
  }
  await untilIdle(pid)
  return { sandbox, pid, run, stop, startMs: cpuMs(pid) }
}

/** As Claude Code does it: the whole file, by a rename. */
function saveClaudeState({ home }: Sandbox): void {
  const file = join(home, '.claude.json')
  const state = JSON.parse(readFileSync(file, 'utf8'))
  writeFileSync(`${file}.tmp`, JSON.stringify({ ...state, numStartups: state.numStartups + 1 }, null, 2))
  renameSync(`${file}.tmp`, file)
}

/** The median for each of the two. They take turns, so that other work on the machine burdens both. */
async function inTurns<Subject>(
  count: number,
  [small, large]: readonly [Subject, Subject],
  measure: (subject: Subject) => Promise<number>,
): Promise<[number, number]> {
  const costs: [number[], number[]] = [[], []]
  for (let round = 0; round < warmUp + count; round++) {
    costs[0].push(await measure(small))
    costs[1].push(await measure(large))
  }
  return [median(costs[0].slice(warmUp)), median(costs[1].slice(warmUp))]
}

function compare(name: string, [baseline, value]: readonly [number, number], atMost?: number): Figure[] {
  return [
    { name: `${name}: ${many} plugins over ${few}`, value: value / baseline, atMost },
    { name: `  ms of CPU with ${many}`, value, baseline },
  ]
}

/** Of all its threads. The kernel is asked, since asking the host would cost it more than some changes do. */
function cpuMs(pid: number): number {
  return readdirSync(`/proc/${pid}/task`)
    .map((thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1e6)
    .reduce((sum, ms) => sum + ms, 0)
}

/** So that what the host does after it has answered counts too. */
async function untilIdle(pid: number): Promise<void> {
  for (;;) {
    const before = cpuMs(pid)
    await sleep(quietMs)
    if (cpuMs(pid) - before < 0.5) return
  }
}

function watchesOf(pid: number): number {
  return readdirSync(`/proc/${pid}/fdinfo`).flatMap(
    (descriptor) => readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8').match(/^inotify /gm) ?? [],
  ).length
}
