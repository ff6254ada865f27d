import { expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { trustedProject } from './projects.ts'

it.runIf(process.platform === 'linux')('starts one host for many clients that arrive together', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { atlas: fixture(sandbox, 'atlas').entry } })
  sandbox.onDispose(() => sandbox.run('stop'))
  const hosts = new Set<number>()
  const count = setInterval(() => {
    for (const pid of sandbox.processes())
      if (sandbox.read(`/proc/${pid}/cmdline`).includes('\0serve\0')) hosts.add(pid)
  }, 20)
  sandbox.onDispose(() => clearInterval(count))
  const clients = await Promise.all(
    Array.from({ length: 12 }, () => joinGateway(sandbox, { server: 'atlas' })),
  )
  for (const { call } of clients) expect(await call('echo')).toBe('echo: ')
  expect(hosts.size).toBe(1)
})

it('takes over from a host whose call never ends', async () => {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas', { tools: ['wait', 'echo'] })
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  const { call } = await joinGateway(sandbox, { server: 'atlas' })
  const endless = expect(call('wait')).rejects.toThrow('Gatehouse stopped before this was answered')
  await expect.poll(() => atlas.events('tools/call')).toHaveLength(1)
  await sandbox.serve()
  await endless
  expect(await call('echo')).toBe('echo: ')
})

async function knownOnDemand(count: number) {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas', { tools: ['echo', 'forecast'] })
  const names = Array.from({ length: count }, (_, at) => `server${at}`)
  sandbox.configure({ mcp_servers: Object.fromEntries(names.map((name) => [name, atlas.entry])) })
  const servers = Object.fromEntries(names.map((name) => [name, { onDemand: true }]))
  sandbox.write(sandbox.gatehouse, { 'server-modes.json': { version: 1, servers } })
  const first = await startHost(sandbox, { role: 'one-shot' })
  for (const server of names) await first.run('servers.check', { server })
  await first.host.stop()
  return { sandbox, atlas }
}

it('searches on-demand servers that it knows without starting one, in any project', async () => {
  const { sandbox, atlas } = await knownOnDemand(12)
  await sandbox.json('project', 'trust', '--yes')
  await sandbox.serve()
  const { call, client } = await joinGateway(sandbox)
  const found = JSON.parse(await call('search_tool', { query: 'forecast', limit: 50 }))
  await client.listResources()
  expect([found.results.length, found.status, atlas.starts()]).toEqual([12, 'ready', 12])
  expect(await call('use_tool', { tool_name: 'server7__echo' })).toBe('echo: ')
  expect(atlas.starts()).toBe(13)
})

it('lists an on-demand server anew once its definition has changed', async () => {
  const { sandbox, atlas } = await knownOnDemand(1)
  atlas.behave({ tools: ['tides'] })
  sandbox.configure({ mcp_servers: { server0: { ...atlas.entry, env: { REGION: 'north' } } } })
  const { run } = await startHost(sandbox)
  expect((await run('tools.discover', {})).tools).toMatchObject([{ id: 'server0__tides' }])
})

it('shows one project nothing that an on-demand server listed in another', async () => {
  const sandbox = createSandbox()
  const notes = fixture(sandbox, 'notes', { tools: ['of_a'], resources: { 'file:///a/plan.md': '' } })
  sandbox.configure({ mcp_servers: { notes: notes.entry } })
  sandbox.onDispose(() => sandbox.run('stop'))
  await sandbox.json('mcp', 'mode', 'notes', '--on-demand')
  const seenIn = async (name: string) => {
    const { client, names } = await joinGateway(sandbox, {
      tools: 'all',
      cwd: await trustedProject(sandbox, name),
    })
    return [...(await names()), ...(await client.listResources()).resources.map(({ uri }) => uri)]
  }
  expect(await seenIn('a')).toEqual(['notes__of_a', 'file:///a/plan.md'])
  notes.behave({ tools: ['of_b'], resources: { 'file:///b/plan.md': '' } })
  expect(await seenIn('b')).toEqual(['notes__of_b', 'file:///b/plan.md'])
})
