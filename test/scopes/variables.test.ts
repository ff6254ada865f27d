import { join } from 'node:path'
import { expect, it } from 'vitest'
import { withGateway } from '../gateway/world.ts'
import { fixture } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { trustedProject } from './projects.ts'

/** No host runs, so the first agent starts one. The server's definition names ACCOUNT. */
function withoutHost() {
  const sandbox = createSandbox()
  const mail = fixture(sandbox, 'mail', { tools: ['env'] })
  sandbox.configure({ mcp_servers: { mail: { ...mail.entry, env: { WHO: '${ACCOUNT}' } } } })
  sandbox.onDispose(() => sandbox.run('stop'))
  const agent = async (env: Record<string, string>, cwd?: string) => {
    const { call } = await joinGateway(sandbox, { server: 'mail', env, cwd })
    return (name: string) => call('env', { name })
  }
  return { sandbox, mail, agent }
}

it('gives each agent the values that a definition names, and a shared process to those that agree', async () => {
  const { sandbox, mail, agent } = withoutHost()
  const agents = [
    await agent({ ACCOUNT: 'work', OTHER: '1' }),
    await agent({ ACCOUNT: 'personal' }),
    await agent({ ACCOUNT: 'work', OTHER: '2' }),
  ]
  expect(await Promise.all(agents.map((read) => read('WHO')))).toEqual(['work', 'personal', 'work'])
  expect([await agents[0]!('OTHER'), mail.starts()]).toEqual(['unset', 2])
  const { stdout } = await sandbox.spawn(['tool', 'call', 'env', '{"name":"WHO"}'], {
    env: { ACCOUNT: 'shell' },
  })
  expect(stdout).toBe('shell')
})

it('gives a per-client process its agent’s whole environment, whoever started the host', async () => {
  const { sandbox, agent } = withoutHost()
  await sandbox.json('mcp', 'mode', 'mail', '--per-client')
  await agent({})
  const [work, personal] = [
    await agent({ ACCOUNT: 'work', OTHER: '1' }),
    await agent({ ACCOUNT: 'personal' }),
  ]
  expect([await work('WHO'), await work('OTHER')]).toEqual(['work', '1'])
  expect([await personal('WHO'), await personal('OTHER')]).toEqual(['personal', 'unset'])
})

it('passes on nothing of the agent that started the host', async () => {
  const { sandbox, agent } = withoutHost()
  const [a, b] = [await trustedProject(sandbox, 'a'), await trustedProject(sandbox, 'b')]
  const tools = join(a, '.venv', 'bin')
  const inA = await agent({ ACCOUNT: 'work', CLAUDE_PROJECT_DIR: a, PATH: `${tools}:${sandbox.env.PATH}` }, a)
  const inB = await agent({}, b)
  expect(await inA('PATH')).toContain(tools)
  expect(await inB('PATH')).not.toContain(tools)
  expect([await inB('CLAUDE_PROJECT_DIR'), await inB('ACCOUNT')]).toEqual(['unset', 'unset'])
})

it('falls back on what the user gave `serve`', async () => {
  const { sandbox, agent } = withoutHost()
  sandbox.env.ACCOUNT = 'base'
  await sandbox.serve()
  delete sandbox.env.ACCOUNT
  expect([await (await agent({}))('WHO'), await (await agent({ ACCOUNT: 'own' }))('WHO')]).toEqual([
    'base',
    'own',
  ])
})

it('ends a call that waits for a per-client process whose settings change while it starts', async () => {
  const { sandbox, fixtures, run, reaches } = await withGateway({ atlas: {} })
  const atlas = fixtures.atlas!
  await run('servers.setMode', { server: 'atlas', mode: { perClient: true } })
  await reaches('atlas', 'ready')
  const { call } = await joinGateway(sandbox, { tools: 'all' })
  atlas.behave({ silent: true })
  const waiting = call('atlas__echo', { message: 'at last' })
  await expect.poll(atlas.starts).toBe(2)
  atlas.behave({})
  await run('servers.update', { server: 'atlas', settings: { ...atlas.entry, env: { CHANGED: '1' } } })
  expect(await waiting).toBe('echo: at last')
})

it('keeps the programs of the starting agent’s repository from other projects', async () => {
  const { sandbox, agent } = withoutHost()
  const a = sandbox.write('a', { '.git/HEAD': '', 'sub/notes.txt': '' })
  await agent({ PATH: `${join(a, 'bin')}:${sandbox.env.PATH}` }, join(a, 'sub'))
  expect(await (await agent({}, await trustedProject(sandbox, 'b')))('PATH')).not.toContain(a)
})

it('starts a per-client server that cannot run without its agent’s environment, and only once', async () => {
  const sandbox = createSandbox()
  const mail = fixture(sandbox, 'mail')
  const args = [
    '-c',
    'test -n "$(printenv MY_TOKEN)" && exec "$@"',
    'sh',
    mail.entry.command,
    ...mail.entry.args,
  ]
  sandbox.configure({ mcp_servers: { mail: { command: 'sh', args } } })
  sandbox.onDispose(() => sandbox.run('stop'))
  await sandbox.json('mcp', 'mode', 'mail', '--per-client')
  const { names, call } = await joinGateway(sandbox, { tools: 'all', env: { MY_TOKEN: 'set' } })
  expect([await names(), await call('mail__echo'), mail.starts()]).toEqual([['mail__echo'], 'echo: ', 1])
})

it('gives a waiting call its own caller’s account when a shared process is split', async () => {
  const { sandbox, fixtures, run } = await withGateway({ mail: { silent: true } })
  const mail = fixtures.mail!
  const as = (ACCOUNT: string) => joinGateway(sandbox, { tools: 'all', env: { ACCOUNT } })
  const agents = await Promise.all([as('work'), as('personal')])
  const waiting = agents.map(({ call }) => call('mail__env', { name: 'WHO' }))
  // An answer to a later request shows that the call before it has arrived.
  await Promise.all(agents.map(({ client }) => client.ping()))
  mail.behave({ tools: ['env'] })
  await run('servers.update', { server: 'mail', settings: { ...mail.entry, env: { WHO: '${ACCOUNT}' } } })
  expect(await Promise.all(waiting)).toEqual(['work', 'personal'])
})
