// What a hook costs through `gatehouse hook`, in bare starts of Node.
import { spawnSync } from 'node:child_process'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { hookLinesIn, viewNamed } from '../test/support/hooks.ts'
import { Sandbox, until } from '../test/support/sandbox.ts'
import { type Figure, median, timed } from './figure.ts'
import { seedPlugins } from './seed-plugins.ts'

const rounds = 60
const coldRounds = 10
const bound = 1.5

interface Cost {
  wall: number
  cpu: number
}

/** Bash's `times` has the processor time of a line and all that it started, to the millisecond. */
function costOf(line: string, { project: cwd, env }: Sandbox, view: string): Cost {
  const { result, milliseconds } = timed(() =>
    spawnSync('bash', ['-c', '/bin/sh -c "$0" >/dev/null || exit; times', line], {
      cwd,
      env: { ...env, CLAUDE_PLUGIN_ROOT: view },
      input: '{}',
      encoding: 'utf8',
    }),
  )
  if (result.status !== 0) throw new Error(`${line} failed: ${result.stderr}`)
  const [, , user = 0, system = 0] = [...result.stdout.matchAll(/m([\d.]+)s/g)].map(([, seconds]) =>
    Number(seconds),
  )
  return { wall: milliseconds, cpu: (user + system) * 1000 }
}

async function measure(count: number): Promise<Figure[]> {
  const sandbox = new Sandbox()
  try {
    await seedPlugins(sandbox, count)
    await sandbox.json('agent', 'connect', 'claude')
    // The hook asks git for the project's status.
    spawnSync('git', ['init', sandbox.project])
    const view = viewNamed(sandbox, 'plugin-0')
    const [through = ''] = hookLinesIn(sandbox, view)
    const plans = join(sandbox.gatehouse, 'hooks')
    const run = (line: string): Cost => costOf(line, sandbox, view)
    sandbox.write(plans, {})
    await until(() => run(through) && readdirSync(plans).length > 0)

    const samples = Array.from({ length: rounds }, () => ({
      node: run(`"${process.execPath}" -e 0`),
      direct: run('"${CLAUDE_PLUGIN_ROOT}/scripts/check-0.sh"'),
      through: run(through),
    }))
    const typical = (which: keyof (typeof samples)[number], clock: keyof Cost): number =>
      median(samples.map((sample) => sample[which][clock]))
    const added = (clock: keyof Cost, cost = typical('through', clock)): number =>
      (cost - typical('direct', clock)) / typical('node', clock)
    const cold = Array.from({ length: coldRounds }, () => {
      rmSync(plans, { recursive: true, force: true })
      return run(through).cpu
    })
    return [
      { name: `bare Node start, processor ms`, value: typical('node', 'cpu') },
      { name: `${count} plugins: processor time added, in Node starts`, value: added('cpu'), atMost: bound },
      { name: `${count} plugins: wall time added, in Node starts`, value: added('wall'), atMost: bound },
      { name: `${count} plugins: processor time added after a change`, value: added('cpu', median(cold)) },
    ]
  } finally {
    await sandbox.dispose()
  }
}

export async function benchHooks(): Promise<Figure[]> {
  return [...(await measure(20)), ...(await measure(200))]
}
