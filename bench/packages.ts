// What a large registry costs the window and the host, and what a lock costs a server's start.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { execa } from 'execa'
import { App } from '../test/e2e/support/app.ts'
import { startNpmRegistry, startRegistry } from '../test/packages/registries.ts'
import { repository, type Sandbox } from '../test/support/sandbox.ts'
import { commandsOf, inSandbox, openHost } from './bench-host.ts'
import { registryEntries } from './catalog.ts'
import { type Figure, median, timedAsync } from './figure.ts'
import { longestTask } from './longest-task.ts'

const entryCount = 30_000
const rounds = 15
const settleMs = 1500
const serverPackage = '@modelcontextprotocol/server-everything'

/** Needs a display and a build. */
export async function benchPackages(): Promise<Figure[]> {
  const ofRegistry = await inSandbox(async (sandbox) => {
    const registry = await startRegistry(sandbox, registryEntries(entryCount))
    const added = await sandbox.json('registry', 'add', 'large', registry.url)
    if (added.entryCount !== entryCount) throw new Error(`Only ${added.entryCount} entries were copied.`)
    await registry.stop()
    return [...(await measureSearch(sandbox)), ...(await inSandbox((empty) => measureHost(sandbox, empty)))]
  })
  return [...ofRegistry, ...(await inSandbox(measureLockedStart))]
}

async function measureSearch(sandbox: Sandbox): Promise<Figure[]> {
  const app = await App.launch(sandbox)
  const { page, electron } = app
  const residentMib = () => electron.evaluate(async () => process.memoryUsage.rss() / 2 ** 20)
  const search = page.getByRole('searchbox')
  // By a selector that costs the page next to nothing, since looking is a task of the renderer too.
  const listed = (name: string) => page.locator('[role=rowheader], th').getByText(name).first().waitFor()
  try {
    await sleep(settleMs)
    const unused = await residentMib()
    const opening = await longestTask(page, async () => {
      await app.goTo('Marketplace')
      await listed('deploy-0')
    })
    const used = await residentMib()
    const typing = await longestTask(page, async () => {
      for (const query of ['database rev', 'e', 'notes-9', 'no such server']) {
        await search.pressSequentially(query, { delay: 40 })
        for (let left = query.length; left > 0; left--) await page.keyboard.press('Backspace', { delay: 20 })
      }
      await search.pressSequentially(`-${entryCount - 1}`, { delay: 40 })
      await listed(`-${entryCount - 1}`)
    })
    return [
      { name: 'Longest renderer task while opening 30,000 servers (ms)', value: opening.ms, atMost: 100 },
      { name: 'Longest renderer task while searching them (ms)', value: typing.ms, atMost: 100 },
      {
        name: 'The most processor time that one of those tasks took (ms)',
        value: Math.max(opening.cpuMs, typing.cpuMs),
      },
      { name: 'Memory that the first search adds to the host (MiB)', value: used - unused },
    ]
  } finally {
    await electron.close()
  }
}

async function measureHost(withCopy: Sandbox, without: Sandbox): Promise<Figure[]> {
  async function start(sandbox: Sandbox): Promise<{ ms: number; mib: number }> {
    const { result: host, milliseconds: ms } = await timedAsync(() => sandbox.serve())
    await sleep(settleMs)
    const { stdout: kib } = await execa('ps', ['-o', 'rss=', '-p', String(host.pid)])
    process.kill(host.pid)
    await host.ended
    return { ms, mib: Number(kib) / 1024 }
  }
  const starts = await inTurns({ copy: () => start(withCopy), none: () => start(without) })
  const compare = (name: string, unit: string, key: 'ms' | 'mib', atMost: number): Figure[] => [
    {
      name: `${name}, with a copy that is not searched (${unit})`,
      value: median(starts.map(({ copy }) => copy[key])),
      baseline: median(starts.map(({ none }) => none[key])),
    },
    {
      name: 'The same, times that with no registry',
      value: median(starts.map(({ copy, none }) => copy[key] / none[key])),
      atMost,
    },
  ]
  // The bounds are what two equal homes can differ by.
  return [...compare("The host's start", 'ms', 'ms', 1.1), ...compare('Its idle memory', 'MiB', 'mib', 1.03)]
}

/** From nothing to a list of tools. Ours includes reading the config and checking every file. */
async function measureLockedStart(sandbox: Sandbox): Promise<Figure[]> {
  const npm = await startNpmRegistry(sandbox)
  for (const folder of withDependencies(repository, serverPackage)) npm.publishFolder(folder)
  const npx = { command: 'npx', args: ['-y', serverPackage, 'stdio'] }
  sandbox.configure({ mcp_servers: { everything: npx } })
  const { folder, dependencyCount } = (await sandbox.json('mcp', 'pin', 'everything', '--yes')).package
  const file = join(folder, 'node_modules', serverPackage, 'dist', 'index.js')

  async function locked(): Promise<number> {
    const { result: host, milliseconds } = await timedAsync(async () => {
      const opened = await openHost(sandbox, 'persistent')
      await commandsOf(opened)('tools.discover', {})
      return opened
    })
    const state = host.supervisor.all()[0]?.connection.state
    await host.stop()
    if (state !== 'ready') throw new Error(`The locked server is ${state}.`)
    return milliseconds
  }

  async function bare(program: { command: string; args: string[] }): Promise<number> {
    const client = new Client({ name: 'bench', version: '1' })
    const { env, project: cwd } = sandbox
    const { milliseconds } = await timedAsync(async () => {
      await client.connect(new StdioClientTransport({ ...program, env, cwd, stderr: 'ignore' }))
      await client.listTools()
    })
    await client.close()
    return milliseconds
  }

  const starts = await inTurns({
    locked,
    direct: () => bare({ command: process.execPath, args: [file, 'stdio'] }),
    npx: () => bare(npx),
  })
  const timesDirect = (key: 'locked' | 'npx'): number => median(starts.map((each) => each[key] / each.direct))
  return [
    {
      name: `A locked server with ${dependencyCount} dependencies ready (ms)`,
      value: median(starts.map((each) => each.locked)),
      baseline: median(starts.map((each) => each.direct)),
    },
    { name: 'The same, times its file run directly', value: timesDirect('locked'), atMost: 1.3 },
    {
      name: 'The same for `npx -y`, with a warm cache and its registry on loopback',
      value: timesDirect('npx'),
    },
  ]
}

/** Taking turns lets other work on the machine burden each alike. The first round only fills caches. */
async function inTurns<Key extends string, Result>(
  subjects: Record<Key, () => Promise<Result>>,
): Promise<Record<Key, Result>[]> {
  const results: Record<Key, Result>[] = []
  for (let round = 0; round <= rounds; round++) {
    const result = {} as Record<Key, Result>
    for (const key of Object.keys(subjects) as Key[]) result[key] = await subjects[key]()
    results.push(result)
  }
  return results.slice(1)
}

/** The folders of an installed package and of all that it needs, found as Node would from `from`. */
function withDependencies(from: string, name: string, found = new Set<string>()): Set<string> {
  const folder = join(from, 'node_modules', name)
  if (!existsSync(folder)) return from === repository ? found : withDependencies(dirname(from), name, found)
  if (found.has(folder)) return found
  found.add(folder)
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  for (const each of Object.keys({ ...dependencies, ...peerDependencies }))
    withDependencies(folder, each, found)
  return found
}
