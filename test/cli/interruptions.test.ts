import { existsSync, readdirSync, utimesSync, watch } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { createSandbox, startHost } from '../support/host.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'

const version = (name: string) =>
  skillPlugin(
    'tide',
    Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`data/${index}.txt`, name])),
  )

/** A lock whose holder was killed is taken over after ten seconds. This spares the test the wait. */
function ageLocks(sandbox: Sandbox) {
  for (const path of readdirSync(sandbox.home, { recursive: true }).map(String)) {
    if (path.endsWith('lock')) utimesSync(join(sandbox.home, path), 0, 0)
  }
}

/** Counting changes on disk, rather than time, spreads the kills over the work on a slow machine as on a fast one. */
async function killAfterChanges(sandbox: Sandbox, args: string[], changes: number, delayMs: number) {
  const command = sandbox.spawn(args)
  let seen = 0
  const watchers = ['.', 'store', 'scratch', 'views', '../.grok'].map((folder) =>
    watch(sandbox.write(join(sandbox.gatehouse, folder), {}), async () => {
      if (++seen !== changes) return
      if (delayMs > 0) await sleep(delayMs)
      command.kill('SIGKILL')
    }),
  )
  const { signal } = await command
  for (const watcher of watchers) watcher.close()
  ageLocks(sandbox)
  return signal === 'SIGKILL'
}

it(
  'leaves the old or the new state whole, over 100 kills of install, update and uninstall',
  { timeout: 400_000 },
  async () => {
    const sandbox = createSandbox()
    const publish = (name: string) => sandbox.write('shop', marketplace('shop', { tide: version(name) }))
    const { host, run, allow } = await startHost(sandbox, { role: 'secondary' })
    await run('marketplaces.add', { source: publish('old') })
    const state = async () => {
      await host.refresh()
      const { plugins, problems } = host.workspace.status
      const [plugin] = plugins
      expect(problems).toEqual([])
      if (!plugin) return 'absent'
      expect(plugin.digest).toBe(plugin.provenance?.digest)
      return `${sandbox.read(join(plugin.root, 'data/11.txt'))} ${plugin.trusted ? 'trusted' : 'untrusted'}`
    }
    const operations = [
      { args: ['plugin', 'install', 'tide'], changes: 12, outcomes: ['absent', 'new untrusted'] },
      { args: ['plugin', 'update', 'tide', '--yes'], changes: 60, outcomes: ['old trusted', 'new trusted'] },
      { args: ['plugin', 'uninstall', 'tide'], changes: 25, outcomes: ['old trusted', 'absent'] },
    ]
    const seen = new Set<string>()
    let kills = 0
    for (const [round, [moment, delayMs]] of fc
      .sample(fc.tuple(fc.noBias(fc.nat(999)), fc.nat(2)), { seed: 5, numRuns: 400 })
      .entries()) {
      if (kills === 100) break
      const { args, changes, outcomes } = operations[round % 3]!
      if ((await state()) !== 'absent') await run('plugins.uninstall', { plugin: 'tide' })
      if (outcomes[0] !== 'absent') {
        publish('old')
        await run('plugins.install', { plugin: 'tide' })
        await allow('tide')
      }
      publish('new')
      const killed = await killAfterChanges(sandbox, args, 1 + (moment % changes), delayMs)
      const after = await state()
      expect(killed ? outcomes : outcomes.slice(1)).toContain(after)
      if (killed) seen.add(`${args[1]}: ${after}`)
      kills += Number(killed)
    }
    expect(kills).toBe(100)
    expect(seen.size).toBeGreaterThanOrEqual(5)

    // What the kills left half-made is cleared by the next complete run.
    if ((await state()) !== 'absent') await run('plugins.uninstall', { plugin: 'tide' })
    await sandbox.json('plugin', 'install', 'tide')
    await sandbox.json('plugin', 'uninstall', 'tide')
    expect(['store', 'scratch'].flatMap((folder) => readdirSync(join(sandbox.gatehouse, folder)))).toEqual([])
  },
)

it('loses no record to eight installs at once', async () => {
  const sandbox = createSandbox()
  const names = 'abcdefgh'.split('')
  await sandbox.json(
    'marketplace',
    'add',
    sandbox.write(
      'shop',
      marketplace('shop', Object.fromEntries(names.map((name) => [name, skillPlugin(name)]))),
    ),
  )
  await Promise.all(names.map((name) => sandbox.json('plugin', 'install', name)))
  const plugins = await sandbox.json('plugin', 'list')
  expect(plugins.map(({ name }) => name).toSorted()).toEqual(names)
  expect(plugins.every(({ root }) => existsSync(join(root, 'plugin.json')))).toBe(true)
})
