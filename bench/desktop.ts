import { createRequire } from 'node:module'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import type { Bridge } from '#shared/bridge.ts'
import { App } from '../test/e2e/support/app.ts'
import { command, startOnDesktop } from '../test/e2e/support/desktop.ts'
import { fixture } from '../test/support/fixture.ts'
import type { Sandbox } from '../test/support/sandbox.ts'
import { inSandbox } from './bench-host.ts'
import { writeCatalog } from './catalog.ts'
import { type Figure, median } from './figure.ts'
import { longestTask } from './longest-task.ts'
import { seedPlugins } from './seed-plugins.ts'

const serverNames = Array.from({ length: 20 }, (_, index) => `server-${index}`)
const pluginCount = 200
const rounds = 15
const storm = { perSecond: 1000, seconds: 5 }
/** The first start builds every plugin's view. */
const firstBuildMs = 30_000
/** Long enough for several health checks of every server, and for V8 to tidy up after the start. */
const idle = { settleMs: 10_000, idleMs: 120_000 }

interface Start {
  usableMs: number
  readyMs: number
  residentKib: number
  proportionalKib?: number
  idleSeconds: number
}

/** Needs a display and a build. The servers' own processes count neither as the app's memory nor as its CPU. */
export function benchDesktop(): Promise<Figure[]> {
  return inSandbox(async (sandbox) => {
    const marketplace = { sources: [{ name: 'large', path: writeCatalog(sandbox, 700) }] }
    sandbox.configure({ marketplace, mcp_servers: servers(sandbox) })
    await seedPlugins(sandbox, pluginCount)
    const starts = await benchStarts(sandbox)
    // Twenty copies of one program reach V8's optimiser at the same instant, and take the processors for it.
    sandbox.configure({ marketplace, mcp_servers: servers(sandbox, '--no-opt') })
    return [...starts, ...(await benchStorm(sandbox))]
  })
}

function servers(sandbox: Sandbox, ...nodeFlags: string[]): object {
  const tools = ['echo', 'storm', ...Array.from({ length: 8 }, (_, index) => `tool_${index}`)]
  return Object.fromEntries(
    serverNames.map((name) => {
      const { entry } = fixture(sandbox, name, { tools })
      return [name, { ...entry, args: [...nodeFlags, ...entry.args] }]
    }),
  )
}

async function start(
  sandbox: Sandbox,
  subject: 'app' | 'empty',
  waits = { settleMs: 3000, idleMs: 0 },
): Promise<Start> {
  const env = {
    ...sandbox.env,
    BENCH_PLAN: JSON.stringify({ subject, servers: serverNames.length, ...waits }),
  }
  const electron: string = createRequire(import.meta.url)('electron')
  const begun = Date.now()
  const child = startOnDesktop(env, electron, [
    join(import.meta.dirname, 'desktop-probe.mjs'),
    '--disable-software-rasterizer',
  ])
  const timer = setTimeout(() => child.kill(), waits.idleMs + 90_000)
  const { stdout, stderr } = await child.finally(() => clearTimeout(timer))
  if (!stdout.startsWith('{')) throw new Error(`The ${subject} window was not measured:\n${stderr}`)
  const { usableAt, readyAt, ...found } = JSON.parse(stdout)
  return { ...found, usableMs: usableAt - begun, readyMs: readyAt - begun }
}

async function benchStarts(sandbox: Sandbox): Promise<Figure[]> {
  // The first start of each fills caches. The rest take turns, so that other work on the machine burdens both.
  await start(sandbox, 'empty')
  const first = await start(sandbox, 'app', { settleMs: firstBuildMs, idleMs: 0 })
  const resting = await start(sandbox, 'app', idle)
  const pairs: { empty: Start; app: Start }[] = []
  for (let round = 0; round < rounds; round++)
    pairs.push({ empty: await start(sandbox, 'empty'), app: await start(sandbox, 'app') })

  const compare = (name: string, unit: string, read: (start: Start) => number, atMost?: number): Figure[] => [
    {
      name: `${name} (${unit})`,
      value: median(pairs.map(({ app }) => read(app))),
      baseline: median(pairs.map(({ empty }) => read(empty))),
    },
    {
      name: `${name}, times an empty window's`,
      value: median(pairs.map(({ app, empty }) => read(app) / read(empty))),
      atMost,
    },
  ]
  return [
    ...compare('Time until the servers are listed', 'ms', ({ usableMs }) => usableMs, 1.7),
    { name: 'The same at the very first start (ms)', value: first.usableMs },
    { name: 'Time until all 20 servers are ready (ms)', value: median(pairs.map(({ app }) => app.readyMs)) },
    ...compare('Resident memory', 'MiB', ({ residentKib }) => residentKib / 1024, 1.35),
    ...(resting.proportionalKib
      ? compare(
          'Memory with shared pages counted once',
          'MiB',
          ({ proportionalKib = 0 }) => proportionalKib / 1024,
        )
      : []),
    { name: 'Idle CPU (% of one core)', value: (100_000 * resting.idleSeconds) / idle.idleMs, atMost: 1 },
  ]
}

async function benchStorm(sandbox: Sandbox): Promise<Figure[]> {
  const app = await App.launch(sandbox)
  const { page } = app
  try {
    await command(app, 'tools.discover', {})
    await app.goTo('Tools')
    const arrivals = await page.evaluateHandle(() => {
      const times: number[] = []
      ;(Reflect.get(window, 'gatehouse') as Bridge).subscribe(() => times.push(performance.now()))
      return times
    })
    const longest = await longestTask(page, async () => {
      const calls = serverNames.map((name) =>
        command(app, 'tools.call', { tool: `${name}__storm`, input: storm }),
      )
      for (const outcome of await Promise.all(calls)) expect(outcome).toMatchObject({ ok: true })
      await page
        .getByText(`Revision ${storm.perSecond * storm.seconds}.`)
        .first()
        .waitFor()
    })
    const times = await arrivals.jsonValue()
    return [
      { name: 'Batches in a storm of 20,000 changes a second', value: times.length, atLeast: storm.seconds },
      {
        name: 'Mean time between those batches (ms)',
        value: (times.at(-1)! - times[0]!) / (times.length - 1),
        atLeast: 50,
      },
      {
        name: 'Longest renderer task in the storm, on the Tools screen (ms)',
        value: longest.ms,
        atMost: 100,
      },
      { name: 'The most processor time that one of those tasks took (ms)', value: longest.cpuMs },
    ]
  } finally {
    await app.electron.close()
  }
}
