import { randomUUID } from 'node:crypto'
import { readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { isAlive, until } from '../support/sandbox.ts'

async function hostWithStubbornServers() {
  const sandbox = createSandbox()
  const servers = [
    fixture(sandbox, 'a', { stubborn: true, grandchild: true }),
    fixture(sandbox, 'b', { grandchild: 'detached' }),
  ]
  sandbox.configure({ mcp_servers: { a: servers[0]!.entry, b: servers[1]!.entry } })
  const host = await sandbox.serve()
  await sandbox.json('mcp', 'doctor')
  const pids = servers.flatMap((server) => [...server.alive(), server.events('grandchild')[0].child])
  expect(pids.filter(isAlive)).toHaveLength(4)
  return { sandbox, host, pids }
}

describe('no process outlives the host', () => {
  it('when it is stopped', async () => {
    const { sandbox, host, pids } = await hostWithStubbornServers()
    expect(await sandbox.json('stop')).toEqual({ stopped: true })
    expect(pids.filter(isAlive)).toEqual([])
    expect((await host.ended).exitCode).toBe(0)
  })

  it.each(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)('when it gets %s', async (signal) => {
    const { host, pids } = await hostWithStubbornServers()
    process.kill(host.pid, signal)
    expect((await host.ended).exitCode).toBe(0)
    expect(pids.filter(isAlive)).toEqual([])
  })

  it('beyond the next start, when it is killed', async () => {
    const { sandbox, host, pids } = await hostWithStubbornServers()
    process.kill(host.pid, 'SIGKILL')
    await host.ended
    expect(pids.filter(isAlive).length).toBeGreaterThanOrEqual(3)
    sandbox.configure({})
    await sandbox.serve()
    await expect.poll(() => pids.filter(isAlive)).toEqual([])
  })

  it('or a command that is interrupted', async () => {
    const sandbox = createSandbox()
    const server = fixture(sandbox, 'a', { tools: ['wait'], stubborn: true })
    sandbox.configure({ mcp_servers: { a: server.entry } })
    const command = sandbox.spawn(['tool', 'call', 'wait'])
    await until(() => server.events('tools/call').length === 1)
    command.kill('SIGINT')
    expect(await command).toMatchObject({ exitCode: 1, stderr: 'Cancelled.' })
    expect(server.alive()).toEqual([])
  })
})

it('leaves alone a process that has only inherited the pid of a leftover', async () => {
  const sandbox = createSandbox()
  const bystander = execa(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], {
    detached: true,
    reject: false,
  })
  sandbox.onDispose(() => (bystander.kill(), bystander))
  const dead = execa(process.execPath, ['-e', ''])
  await dead
  const folder = sandbox.write(join(sandbox.gatehouse, 'processes'), {
    'old.json': {
      version: 1,
      owner: { pid: dead.pid, started: 'then' },
      trees: [{ token: randomUUID(), pid: bystander.pid, started: 'then' }],
    },
  })
  await sandbox.json('stop')
  expect(readdirSync(folder)).toEqual([])
  expect(isAlive(bystander.pid!)).toBe(true)
})

it.runIf(process.platform === 'linux')('ends a server on a full disk, and starts none there', async () => {
  const sandbox = createSandbox()
  const [a, b] = [fixture(sandbox, 'a'), fixture(sandbox, 'b')]
  sandbox.configure({ mcp_servers: { a: a.entry, b: b.entry } })
  const { run, reaches } = await startHost(sandbox)
  await Promise.all([reaches('a', 'ready'), reaches('b', 'ready')])
  const folder = join(sandbox.gatehouse, 'processes')
  const record = join(folder, readdirSync(folder)[0]!)
  // The record is written beside its place, and then renamed.
  symlinkSync('/dev/full', `${record}.new`)

  await run('servers.setEnabled', { server: 'a', enabled: false })
  expect(a.alive()).toEqual([])
  await run('servers.setEnabled', { server: 'a', enabled: true })
  expect((await reaches('a', 'unavailable')).cause.message).toContain('the disk is full')
  expect(a.alive()).toEqual([])

  rmSync(`${record}.new`)
  await run('servers.restart', { server: 'a' })
  await reaches('a', 'ready')
  expect(JSON.parse(sandbox.read(record)).trees).toHaveLength(2)
})
