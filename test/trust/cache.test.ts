import { createHash, createHmac } from 'node:crypto'
import {
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { createServices } from '#main/host/services.ts'
import { WorkspaceLoader } from '#main/host/workspace/workspace.ts'
import { Hasher } from '#main/manifest/digest.ts'
import { isSettled, stampOf } from '#main/storage/stamp.ts'
import { appVersion } from '#main/storage/version.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'
import { repository, type Sandbox, until } from '../support/sandbox.ts'
import { installed, stageUpdate } from './installed.ts'

const script = 'scripts/mark.sh'
const cacheFolder = ({ gatehouse }: Sandbox) => join(gatehouse, 'cache', 'plugins')
const cacheFiles = (sandbox: Sandbox) =>
  readdirSync(cacheFolder(sandbox)).map((name) => join(cacheFolder(sandbox), name))
const entriesOf = (folder: string) => [
  folder,
  ...readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
]

/** Files that were written a moment ago are never cached. */
function untilSettled(folder: string) {
  return until(() => entriesOf(folder).every((path) => isSettled(stampOf(statSync(path)), Date.now())))
}

/** A plugin that is trusted and cached. Its script has an mtime that can be restored exactly. */
async function cached() {
  const world = await installed()
  utimesSync(join(world.root, script), 1000.5, 1000.5)
  await world.allow('tide')
  await untilSettled(world.root)
  await world.run('host.refresh', {})
  expect(cacheFiles(world.sandbox)).toHaveLength(1)
  return world
}

function editKeepingSizeAndMtime(file: string) {
  const { size, mtimeMs, ino } = statSync(file)
  writeFileSync(file, readFileSync(file, 'utf8').replace('touch', 'TOUCH'))
  utimesSync(file, mtimeMs / 1000, mtimeMs / 1000)
  expect(statSync(file)).toMatchObject({ size, mtimeMs, ino })
}

/** Each reading of a plugin that is not the user's own work ends in hashing it. */
async function pluginsReadBy(work: () => Promise<unknown>) {
  const hashing = vi.spyOn(Hasher.prototype, 'contentsOf')
  try {
    await work()
    return [...new Set(hashing.mock.calls.map(([{ root }]) => root))]
  } finally {
    hashing.mockRestore()
  }
}

async function loaderFor(sandbox: Sandbox) {
  const services = await createServices(sandbox.env)
  onTestFinished(() => services.close())
  const loader = new WorkspaceLoader(services)
  return (project = sandbox.project, env = sandbox.env) =>
    loader.load({ resources: join(repository, 'resources'), project }, env)
}

describe('an edit that keeps size and mtime', () => {
  it('ends the trust under a running host', async () => {
    const { root, plugin, view, sandbox } = await cached()
    const folder = await view()
    expect(existsSync(folder)).toBe(true)
    editKeepingSizeAndMtime(join(root, script))
    await until(() => !existsSync(folder))
    expect(await plugin('tide')).toMatchObject({ trusted: false, changes: [{ path: script }] })
    expect(sandbox.read(join(sandbox.grok, 'trusted-plugins'))).not.toContain(root)
  })

  it('ends the trust between two commands', async () => {
    const { root, host, view, sandbox } = await cached()
    const folder = await view()
    await host.stop()
    expect((await sandbox.json('plugin', 'show', 'tide')).trusted).toBe(true)
    editKeepingSizeAndMtime(join(root, script))
    expect((await sandbox.json('plugin', 'show', 'tide')).trusted).toBe(false)
    expect(existsSync(folder)).toBe(false)
  })

  it('is undone in a view between two hosts', async () => {
    const { host, view, run, sandbox } = await cached()
    const file = join(await view(), script)
    utimesSync(file, 1000.5, 1000.5)
    await untilSettled(await view())
    await run('host.refresh', {})
    await host.stop()
    editKeepingSizeAndMtime(file)
    await sandbox.serve()
    await until(() => sandbox.read(file).includes('touch'))
  })
})

describe('an edit through a hard link, which no watcher reports,', () => {
  function editUnseen(sandbox: Sandbox, file: string) {
    linkSync(file, sandbox.path('link'))
    writeFileSync(sandbox.path('link'), '#!/bin/sh\nunseen\n')
  }

  it('cannot be trusted under the digest that was reviewed', async () => {
    const { root, run, sandbox } = await cached()
    const { digest } = await run('plugins.revoke', { plugin: 'tide' })
    await run('host.refresh', {})
    editUnseen(sandbox, join(root, script))
    await expect(run('plugins.trust', { plugin: 'tide', digest })).rejects.toThrow('changed after the review')
    await until(async () => (await run('plugins.show', { plugin: 'tide' })).digest !== digest)
  })

  it('cannot be accepted as the update that was shown', async () => {
    const world = await cached()
    const { digest } = await stageUpdate(world, { 'README.md': 'New.\n' })
    const store = join(world.sandbox.gatehouse, 'store')
    const staged = readdirSync(store)
      .map((name) => join(store, name))
      .find((path) => path !== world.root)!
    await untilSettled(staged)
    await world.run('host.refresh', {})
    editUnseen(world.sandbox, join(staged, script))
    await expect(world.run('plugins.acceptUpdate', { plugin: 'tide', digest })).rejects.toThrow(
      'changed after it was shown',
    )
  })

  it('ends the trust as soon as a view is built', async () => {
    const { root, plugin, setSwitch, view, sandbox } = await cached()
    editUnseen(sandbox, join(root, script))
    await setSwitch('tide', { kind: 'commands' }, false)
    expect(existsSync(await view())).toBe(false)
    await until(async () => !(await plugin('tide')).trusted)
  })
})

describe('a cache file', () => {
  it.each<[string, (text: string) => string]>([
    ['is empty', () => ''],
    ['was cut short', (text) => text.slice(0, text.length / 2)],
    ['holds something else', () => 'null\nnull\n'],
    ['names another command', (text) => text.replaceAll('tongue-server', 'forged-server')],
  ])('that %s is ignored, and written again', async (_how, damage) => {
    const { host, sandbox } = await cached()
    await host.stop()
    const expected = await sandbox.json('plugin', 'show', 'tide')
    const [file] = cacheFiles(sandbox) as [string]
    const whole = sandbox.read(file)
    writeFileSync(file, damage(whole))
    expect(sandbox.read(file)).not.toBe(whole)
    expect(await sandbox.json('plugin', 'show', 'tide')).toEqual(expected)
    expect(sandbox.read(file)).toBe(whole)
  })

  it('cannot give a changed plugin its approved digest without the key', async () => {
    const { host, root, sandbox } = await cached()
    await host.stop()
    const [file] = cacheFiles(sandbox) as [string]
    const [header, entry] = sandbox
      .read(file)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    editKeepingSizeAndMtime(join(root, script))
    entry.stamps.stamps.find(([path]: [string]) => path === script)[1] = stampOf(statSync(join(root, script)))
    const body = JSON.stringify(entry)
    const signed = `${appVersion}\n${JSON.stringify([root, {}, false, false, false])}\n${body}`
    const signWith = (key: string) => createHmac('sha256', key).update(signed).digest('hex')
    const passes = async (signature: string) => {
      writeFileSync(file, `${JSON.stringify({ ...header, signature })}\n${body}\n`)
      return (await (await loaderFor(sandbox))()).status.plugins[0]!.trusted
    }
    expect(await passes(header.signature)).toBe(false)
    expect(await passes(createHash('sha256').update(signed).digest('hex'))).toBe(false)
    expect(await passes(signWith('0'.repeat(64)))).toBe(false)
    // This shows that the forgery is sound in all else.
    expect(await passes(signWith(sandbox.read(join(sandbox.gatehouse, 'cache.key'))))).toBe(true)
  })

  it('is not needed, nor is a folder that can hold it', async () => {
    const { host, sandbox } = await cached()
    await host.stop()
    rmSync(join(sandbox.gatehouse, 'cache'), { recursive: true })
    sandbox.write(sandbox.gatehouse, { cache: 'in the way', 'cache.key': '' })
    expect((await sandbox.json('plugin', 'show', 'tide')).trusted).toBe(true)
  })
})

describe('a running host', () => {
  it('reads no plugin for a change of theme or a toggle', async () => {
    const { run } = await cached()
    expect(await pluginsReadBy(() => run('settings.update', { settings: { theme: 'dark' } }))).toEqual([])
    expect(await pluginsReadBy(() => run('plugins.setEnabled', { plugin: 'tide', enabled: false }))).toEqual(
      [],
    )
  })

  it('reads only the plugin that changed', async () => {
    const { run, sandbox } = await cached()
    const reef = sandbox.write(join(sandbox.project, '.grok', 'plugins', 'reef'), skillPlugin('reef'))
    expect(await pluginsReadBy(() => run('host.refresh', {}))).toEqual([reef])
  })

  it('follows the servers in ~/.claude.json, and nothing else there', async () => {
    const { host, sandbox, server } = await cached()
    const save = (state: object) => {
      sandbox.write(sandbox.home, { draft: state })
      renameSync(join(sandbox.home, 'draft'), join(sandbox.home, '.claude.json'))
    }
    const mcpServers = { chart: { command: 'chart', enabled: false } }
    save({ numStartups: 1, mcpServers })
    await until(() => server('chart'))
    const { excerpts, paths } = host.workspace
    save({ numStartups: 2, mcpServers })
    expect(paths).not.toContain(join(sandbox.home, '.claude.json'))
    expect(await Promise.all(excerpts.map(({ isCurrent }) => isCurrent()))).not.toContain(false)
    save({ numStartups: 3 })
    await until(() => !server('chart'))
  })
})

describe('loading', () => {
  it('writes nothing, and leaves the suspension of a grant to the acting step', async () => {
    const { host, root, sandbox } = await cached()
    await host.stop()
    const approved = sandbox.read(join(root, script))
    editKeepingSizeAndMtime(join(root, script))
    const load = await loaderFor(sandbox)
    const stamps = () => entriesOf(sandbox.home).map((path) => [path, stampOf(statSync(path))])
    const before = stamps()
    const workspace = await load()
    expect(workspace.status.plugins).toMatchObject([{ trusted: false }])
    expect(stamps()).toEqual(before)

    writeFileSync(join(root, script), approved)
    expect((await load()).status.plugins).toMatchObject([{ trusted: false }])
    expect(await workspace.saveFindings()).toBe(true)
    expect(sandbox.read(join(sandbox.grok, 'trusted-plugins'))).not.toContain(root)
  })

  it('takes up the cache that another process left', async () => {
    const { host, sandbox } = await cached()
    await host.stop()
    expect(await pluginsReadBy(await loaderFor(sandbox))).toEqual([])
  })

  it('keeps what it knows while folders and environments take turns', async () => {
    const { host, sandbox } = await cached()
    await host.stop()
    const folders = Array.from({ length: 12 }, (_, index) =>
      sandbox.write(`projects/${index}`, { '.grok/plugins/own/hooks/hooks.json': hooks({ Stop: 'true' }) }),
    )
    await untilSettled(sandbox.path('projects'))
    const load = await loaderFor(sandbox)
    const round = async () => {
      const states = []
      for (const folder of folders)
        states.push(...(await load(folder, { ...sandbox.env, PWD: folder })).plugins)
      return states
    }
    const first = new Set(await round())
    expect(first.size).toBe(folders.length + 1)
    expect(await pluginsReadBy(round)).toEqual([])
    expect((await round()).filter((state) => !first.has(state))).toHaveLength(0)
  })

  it('sees at once each write of the same size to a store', async () => {
    const { host, sandbox } = await cached()
    await host.stop()
    const load = await loaderFor(sandbox)
    for (const theme of ['dark', 'light', 'dark', 'light']) {
      const settings = JSON.stringify({ version: 1, settings: { theme } }).padEnd(100)
      writeFileSync(join(sandbox.gatehouse, 'settings.json'), settings)
      expect((await load()).status.settings.theme).toBe(theme)
    }
  })
})
