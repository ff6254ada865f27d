import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'

async function serve(behaviour: object, settings: object = {}, env: object = {}) {
  const sandbox = createSandbox()
  Object.assign(sandbox.env, env)
  sandbox.write('.', { 'plain.txt': 'text' })
  const atlas = fixture(sandbox, 'atlas', behaviour)
  sandbox.configure({ mcp_servers: { atlas: { ...atlas.entry, cwd: sandbox.root, ...settings } } })
  return { sandbox, atlas, ...(await startHost(sandbox)) }
}

describe('a failure has a cause and a next step', () => {
  it.each([
    [
      'a command with its arguments in it',
      {},
      { command: 'npx -y atlas' },
      /no program `npx -y atlas`.*`args`/,
    ],
    ['a file that is not executable', {}, { command: './plain.txt' }, /not executable.*chmod/],
    ['a missing working folder', {}, { cwd: '/no/such/folder' }, /\/no\/such\/folder does not exist.*`cwd`/],
    [
      'an exit',
      { exitCode: 2, stderr: 'TypeError: x is null\n    at main (a.js:1)\n\nNode.js v20' },
      {},
      /code 2: TypeError: x is null\. Read its log/,
    ],
    [
      'an unset variable',
      { exitCode: 1 },
      { env: { KEY: '${ATLAS_KEY}' } },
      /`ATLAS_KEY`, which is not set.*keychain/,
    ],
    ['silence', { silent: true }, { startup_timeout_sec: 1 }, /not ready within 1 s.*startup_timeout_sec/],
    ['an entry of the wrong shape', {}, { args: 'one' }, /config\.toml: in the server `atlas`, `args`/],
  ])('for %s', async (_what, behaviour, settings, expected) => {
    const { cause } = await (await serve(behaviour, settings)).reaches('atlas', 'unavailable')
    expect(`${cause.message} ${cause.hint}`).toMatch(expected)
  })
})

describe('the log', () => {
  it('takes a banner from stdout, and the server goes on', async () => {
    const { call, run } = await serve({ banner: 'Atlas 1.0 is up\n{"level":"info"}' })
    expect(await call('echo')).toBe('echo: ')
    const lines = await run('servers.log', { server: 'atlas', lines: 50 })
    expect(lines.filter(({ stream }) => stream === 'stdout').map(({ text }) => text)).toEqual([
      'Atlas 1.0 is up',
      '{"level":"info"}',
    ])
  })

  it('stays bounded while a server floods stderr, which does not block it', async () => {
    const { sandbox, call, run } = await serve({ tools: ['flood'] })
    for (let round = 0; round < 8; round++) {
      expect(await call('flood', { lines: 3000 })).toBe('flooded')
      await run('servers.log', { server: 'atlas', lines: 1 })
    }
    const folder = join(sandbox.gatehouse, 'logs')
    expect(readdirSync(folder)).toEqual(['atlas.log', 'atlas.log.1'])
    for (const name of readdirSync(folder))
      expect(statSync(join(folder, name)).size).toBeLessThan(3 * 2 ** 20)
  })

  it('and the cause hold no secret', async () => {
    const { sandbox, host, reaches, run } = await serve(
      {
        stderr: 'Error: bad key $API_KEY, $WRITTEN_TOKEN, $INHERITED_SECRET, Bearer abcdefgh12345',
        exitCode: 1,
      },
      { env: { API_KEY: '${OUTER}', WRITTEN_TOKEN: 'planted-two' } },
      { OUTER: 'planted-one', INHERITED_SECRET: 'planted-three' },
    )
    expect((await reaches('atlas', 'unavailable')).cause.message).toContain('bad key ••••••')
    const shown = [
      await run('servers.log', { server: 'atlas', lines: 50 }),
      await run('servers.settings', { server: 'atlas' }),
      host.feed.snapshot(),
    ]
    expect(JSON.stringify(shown) + sandbox.read(join(sandbox.gatehouse, 'logs/atlas.log'))).not.toMatch(
      /planted|abcdefgh/,
    )
  })
})

it("finds a command on the login shell's PATH", async () => {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas')
  sandbox.write('tools', { 'atlas-server': `#!/bin/sh\nexec '${process.execPath}' "$@"\n` })
  sandbox.write(sandbox.home, { '.profile': `echo Welcome\nexport PATH="${sandbox.path('tools')}:$PATH"\n` })
  sandbox.env.SHELL = '/bin/sh'
  sandbox.configure({ mcp_servers: { atlas: { ...atlas.entry, command: 'atlas-server' } } })
  expect(await (await startHost(sandbox)).call('echo')).toBe('echo: ')
})
