import { type ChildProcess, fork, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it, onTestFinished } from 'vitest'
import { credentialsFile } from '#main/auth/credential-file.ts'
import type { Homes } from '#main/storage/homes.ts'
import { visit } from '../support/oauth-provider.ts'
import { bundle } from './bundle.ts'
import { call } from './call.ts'
import { beginSignIn, makeHomes, makeWorld, plant, readEntries, savedCredential } from './world.ts'

const eight = [0, 1, 2, 3, 4, 5, 6, 7]
const bundled = bundle(import.meta.dirname, ['caller.ts', 'saver.ts'])

async function start(script: 'caller' | 'saver', homes: Homes, ...args: string[]): Promise<ChildProcess> {
  const child = fork(bundled(script), args, { env: { HOME: homes.user }, execArgv: [] })
  onTestFinished(() => kill(child))
  await once(child, 'message')
  return child
}

async function kill(child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit')
}

/** Tells the child to go ahead, and yields its first answer. */
async function go(child: ChildProcess): Promise<unknown> {
  child.send('go')
  return (await once(child, 'message'))[0]
}

describe('eight processes', () => {
  it(
    'spend one expired single-use refresh token once, and all succeed, 20 times over',
    { timeout: 120_000 },
    async () => {
      const world = await makeWorld()
      world.authority.intercept = () => sleep(300)
      const callers = await Promise.all(eight.map(() => start('caller', world.homes, world.login.url)))

      for (let round = 1; round <= 20; round++) {
        await plant(world, { age: 4000 })
        expect(await Promise.all(callers.map(go))).toEqual(eight.map(() => ({ ok: true, value: '42' })))
        expect(world.authority.refreshes).toBe(round)
      }
    },
  )

  it('lose no entry when they save different servers at once', async () => {
    const homes = await makeHomes()
    const savers = await Promise.all(eight.map((index) => start('saver', homes, `server${index}`, '25')))
    await Promise.all(savers.flatMap((saver) => [go(saver), once(saver, 'exit')]))
    expect(Object.keys(await readEntries(homes))).toHaveLength(8 * 25)
  })
})

describe('a process that is killed', () => {
  it(
    'during saves leaves a whole file and a lock that can be taken, 200 times over',
    { timeout: 300_000 },
    async () => {
      const homes = await makeHomes()
      const lock = `${credentialsFile(homes)}.gatehouse-lock`
      const startSaver = (round: number): Promise<ChildProcess> =>
        start('saver', homes, `round${round}`, 'Infinity')
      let next = startSaver(0)
      let known: string[] = []
      let killedInside = 0

      for (let round = 1; round <= 200; round++) {
        const saver = await next
        next = startSaver(round)
        // Its first save shows that it could take the lock of the one before.
        await go(saver)
        await sleep(Math.random() * 15)
        await kill(saver)

        const keys = Object.keys(await readEntries(homes))
        expect(keys.length).toBeGreaterThan(known.length)
        expect(keys.slice(0, known.length)).toEqual(known)
        known = keys
        if (existsSync(lock)) killedInside++
      }
      expect(await go(await next)).toBe(0)
      expect(killedInside).toBeGreaterThan(50)
    },
  )

  it('during a refresh does not hold up the others', async () => {
    const world = await makeWorld()
    await plant(world, { age: 4000 })
    const caller = await start('caller', world.homes, world.login.url)
    world.authority.intercept = () => new Promise(() => {})
    caller.send('go')
    await expect.poll(() => world.authority.refreshes).toBe(1)
    await kill(caller)

    world.authority.intercept = undefined
    expect(await call(world)).toBe('42')
  })
})

describe.runIf(process.platform === 'linux')("Grok's locks", () => {
  /** Takes the lock with flock(1). Yields the function that lets it go. */
  async function hold(file: string): Promise<() => void> {
    const holder = spawn('flock', [file, 'sh', '-c', 'echo held; read line'])
    const release = (): void => void holder.stdin.end()
    onTestFinished(release)
    await once(holder.stdout, 'data')
    return release
  }

  function isHeld(file: string): boolean {
    return spawnSync('flock', ['--nonblock', file, 'true']).status !== 0
  }

  it('make a save wait', async () => {
    const world = await makeWorld()
    const release = await hold(join(world.homes.grok, 'mcp_credentials.lock'))
    const { url, done } = await beginSignIn(world)
    const page = visit(url.href)
    await expect.poll(() => world.authority.accessTokens.size).toBe(1)
    expect(await Promise.race([done, sleep(500, 'waiting')])).toBe('waiting')
    expect(existsSync(credentialsFile(world.homes))).toBe(false)

    release()
    await Promise.all([page, done])
    expect(await savedCredential(world)).toBeDefined()
  })

  it('make a refresh wait before it spends its token', async () => {
    const world = await makeWorld()
    await plant(world, { age: 4000 })
    const release = await hold(join(world.homes.grok, 'mcp_credentials.lock'))
    const calling = call(world)
    expect(await Promise.race([calling, sleep(500, 'waiting')])).toBe('waiting')
    expect(world.authority.refreshes).toBe(0)
    release()
    expect(await calling).toBe('42')
  })

  it('include the one that keeps Grok from opening a second browser', async () => {
    const world = await makeWorld()
    world.login.name = 'my.ledger'
    const lock = join(world.homes.grok, 'mcp_auth_my_ledger.lock')
    const { url, done } = await beginSignIn(world)
    expect(isHeld(lock)).toBe(true)
    await Promise.all([visit(url.href), done])
    expect(isHeld(lock)).toBe(false)
  })

  it('do not make the user wait for a browser tab that Grok has left open', async () => {
    const world = await makeWorld()
    await hold(join(world.homes.grok, 'mcp_auth_ledger.lock'))
    const { url, done } = await beginSignIn(world)
    await Promise.all([visit(url.href), done])
    expect(await call(world)).toBe('42')
  })
})
