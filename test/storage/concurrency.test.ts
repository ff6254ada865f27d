import { existsSync, lstatSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import lockfile from 'proper-lockfile'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { applyEdit } from '#main/agents/edits.ts'
import { updateGrokConfig } from '#main/config/grok-config.ts'
import { updateFile, writeAtomically } from '#main/storage/files.ts'
import { findHomes } from '#main/storage/homes.ts'
import { tryLock, withAdvisoryLock, withLock } from '#main/storage/lock.ts'
import { Store } from '#main/storage/store.ts'
import { link } from '../support/files.ts'
import { createSandbox } from '../support/host.ts'
import { leftovers, spawnInterrupted } from '../support/interrupted.ts'
import { skillPlugin } from '../support/plugins.ts'
import { type Sandbox, until } from '../support/sandbox.ts'

/** Stands for the ten seconds after which a lock that nobody touches is stale. */
function age(sandbox: Sandbox) {
  for (const path of leftovers(sandbox)) utimesSync(path, 0, 0)
}

async function suspended(sandbox: Sandbox, args: string[], matching: string) {
  const child = spawnInterrupted(sandbox, args, { signal: 'SIGSTOP', at: 1, matching })
  sandbox.onDispose(() => child.kill('SIGKILL'))
  await until(() => /\) T/.test(sandbox.read(`/proc/${child.pid}/stat`)))
  return () => (child.kill('SIGCONT'), child)
}

describe('a save by someone who takes no lock', () => {
  it("is kept beside our change to Grok's config", async () => {
    const sandbox = createSandbox()
    sandbox.configure({ theme: 'dark' })
    await updateGrokConfig(await findHomes(sandbox.env), (document) => {
      if (document.theme === 'dark') sandbox.configure({ theme: 'dusk' })
      document.ours = true
    })
    expect(sandbox.read(sandbox.configFile)).toMatch(/"dusk"[^]*ours = true/)
  })

  it('is kept in a store of ours', async () => {
    const file = createSandbox().path('names.json')
    const store = new Store(file, z.object({ names: z.array(z.string()).default([]) }))
    await store.update(({ names }) => {
      if (names.length === 0) writeFileSync(file, '{ "version": 1, "names": ["theirs"] }')
      names.push('ours')
    })
    expect(await store.read()).toEqual({ names: ['theirs', 'ours'] })
  })

  it.runIf(process.platform === 'linux')(
    "is kept in Claude Code's file, after ours was written out",
    async () => {
      const sandbox = createSandbox()
      sandbox.write('home', { '.claude.json': { starts: 1 } })
      const resume = await suspended(
        sandbox,
        ['agent', 'connect', 'claude'],
        String.raw`^open .*/\.claude\.json\.`,
      )
      sandbox.write('home', { '.claude.json': { starts: 2 } })
      expect((await resume()).exitCode).toBe(0)
      expect(JSON.parse(sandbox.read('home/.claude.json'))).toMatchObject({
        starts: 2,
        mcpServers: { gatehouse: {} },
      })
      await sandbox.json('agent', 'disconnect', 'claude')
      expect(JSON.parse(sandbox.read('home/.claude.json'))).toEqual({ starts: 2 })
    },
  )

  it('is no damage when it was read half done', async () => {
    const sandbox = createSandbox()
    const file = `${sandbox.write('home', { 'mcp.json': '{ "theirs": ' })}/mcp.json`
    const lock = (_file: string, work: () => Promise<void>) => (
      writeFileSync(file, '{ "theirs": 1 }'),
      work()
    )
    const change = (document: any) => (document.ours = 1)
    await applyEdit(await findHomes(sandbox.env), { file, change, last: false, lock })
    expect(JSON.parse(sandbox.read(file))).toEqual({ theirs: 1, ours: 1 })
  })

  it('wins, with an error, if it comes every time', async () => {
    const sandbox = createSandbox()
    const file = sandbox.path('busy')
    const change = (text = '') => (writeFileSync(file, `${text}.`), 'ours')
    await expect(updateFile(file, change)).rejects.toThrow(`Another program keeps saving ${file}`)
    expect([sandbox.read(file), leftovers(sandbox)]).toEqual([expect.stringMatching(/^\.+$/), []])
  })
})

it('replaces the target of a link, with the mode that it had', async () => {
  const sandbox = createSandbox()
  sandbox.write('', { 'dotfiles/run': '#!old', run: link('dotfiles/run') })
  await writeAtomically(sandbox.path('run'), 'new')
  expect([lstatSync(sandbox.path('run')).isSymbolicLink(), sandbox.read('dotfiles/run')]).toEqual([
    true,
    'new',
  ])
  expect(statSync(sandbox.path('run')).mode & 0o777).toBe(0o755)
})

describe('a lock', () => {
  it('excludes, and is excluded by, the one that Claude Code and our last release take', async () => {
    const file = createSandbox().path('.claude.json')
    const theirs = () => lockfile.lock(file, { realpath: false })
    await withLock(file, () => expect(theirs()).rejects.toMatchObject({ code: 'ELOCKED' }))
    const release = await theirs()
    expect(await tryLock(file)).toBeUndefined()
    await release()
  })

  it('that they took over as stale stops our write, and stays theirs', async () => {
    const sandbox = createSandbox()
    const file = sandbox.path('.claude.json')
    let release = async () => {}
    const work = async () => {
      age(sandbox)
      release = await lockfile.lock(file, { realpath: false })
      await writeAtomically(file, 'late')
    }
    await expect(withLock(file, work)).rejects.toThrow('another program took over its lock')
    expect([existsSync(file), leftovers(sandbox)]).toEqual([false, [`${file}.lock`]])
    await release()

    await withAdvisoryLock(file, work)
    expect(sandbox.read(file)).toBe('late')
    await release()
  })

  it('of a killed command is free at once, and its copy of the file goes with the next command', async () => {
    const sandbox = createSandbox()
    sandbox.write('home', { '.claude.json': { token: 'secret' } })
    const plan = { signal: 'SIGKILL', at: 1, matching: String.raw`^renameSync .*/\.claude\.json\.` } as const
    await spawnInterrupted(sandbox, ['agent', 'connect', 'claude'], plan)
    expect(readdirSync(sandbox.home).join()).toMatch(
      /\.claude\.json\.gatehouse-\S+\.tmp.*\.claude\.json\.lock/,
    )
    const release = await tryLock(sandbox.path('home/.claude.json'))
    expect(release).toBeDefined()
    await release?.()

    await spawnInterrupted(sandbox, ['agent', 'connect', 'claude'], plan)
    await sandbox.json('plugin', 'list')
    expect(leftovers(sandbox)).toEqual([])
  })

  it.runIf(process.platform === 'linux').each(['open', 'renameSync'])(
    'does not let a command that was suspended at its %s undo a later change',
    async (step) => {
      const sandbox = createSandbox()
      for (const name of ['a', 'b'])
        await sandbox.json('plugin', 'install', sandbox.write(name, skillPlugin(name)))
      await sandbox.json('plugin', 'enable', 'a')
      const resume = await suspended(
        sandbox,
        ['plugin', 'enable', 'b'],
        String.raw`^${step} .*installs\.json`,
      )
      age(sandbox)
      await sandbox.json('plugin', 'disable', 'a')
      expect(await resume()).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('was not written'),
      })
      expect(await sandbox.json('plugin', 'list')).toMatchObject([{ enabled: false }, { enabled: false }])
      expect(leftovers(sandbox)).toEqual([])
    },
  )
})
