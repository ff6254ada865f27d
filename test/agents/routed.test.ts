import { join } from 'node:path'
import { parse } from 'smol-toml'
import { expect, it } from 'vitest'
import { noRights } from '#shared/rights.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'

async function routed() {
  const sandbox = createSandbox()
  const ledger = fixture(sandbox, 'ledger')
  const entry = { ...ledger.entry, env: { MODE: 'plain' }, tool_timeout_sec: 9, expose_image_base64: true }
  sandbox.configure({ mcp_servers: { ledger: entry } })
  sandbox.write(sandbox.grok, { 'config.toml': `# Mine\n${sandbox.read(sandbox.configFile)}` })
  const host = await startHost(sandbox)
  await host.reaches('ledger', 'ready')
  await host.run('servers.setMode', { server: 'ledger', mode: { routed: true } })
  const inGrok = () => (parse(sandbox.read(sandbox.configFile)) as any).mcp_servers?.ledger
  const stored = () => JSON.parse(sandbox.read(join(sandbox.gatehouse, 'routed-servers.json')))
  return { sandbox, ledger, entry, inGrok, stored, ...host }
}

it("moves a definition out of Grok's config and back, without restarting the server", async () => {
  const { sandbox, ledger, entry, inGrok, stored, run, server, call } = await routed()
  expect(inGrok()).toEqual({
    command: join(sandbox.gatehouse, 'bin/gatehouse'),
    args: ['connect', '--server', 'ledger'],
    tool_timeout_sec: 9,
    expose_image_base64: true,
  })
  expect(stored()).toEqual({
    version: 2,
    servers: { ledger: { ...ledger.entry, env: entry.env } },
    sections: { ledger: expect.any(String) },
  })
  expect(server('ledger')?.mode.routed).toBe(true)
  expect(await call('ledger__echo', { message: 'hi' })).toContain('hi')

  await run('servers.setMode', { server: 'ledger', mode: { routed: false } })
  expect([inGrok(), stored().servers, server('ledger')?.mode.routed]).toEqual([entry, {}, false])
  expect(sandbox.read(sandbox.configFile)).toMatch(/^# Mine\n/)
  expect(ledger.starts()).toBe(1)
})

it('edits, switches, replaces and removes a routed server', async () => {
  const { sandbox, inGrok, stored, run, reaches, server } = await routed()
  const other = fixture(sandbox, 'other')
  const { settings } = await run('servers.settings', { server: 'ledger' })
  await run('servers.update', {
    server: 'ledger',
    settings: { ...settings, ...other.entry, tool_timeout_sec: 4 },
  })
  await expect.poll(other.starts).toBe(1)
  expect(inGrok()).toMatchObject({ args: ['connect', '--server', 'ledger'], tool_timeout_sec: 4 })

  await run('servers.setEnabled', { server: 'ledger', enabled: false })
  expect([inGrok().enabled, other.alive()]).toEqual([false, []])
  await run('servers.setEnabled', { server: 'ledger', enabled: true })
  await reaches('ledger', 'ready')

  await run('servers.add', { drafts: [{ name: 'ledger', settings: other.entry }], replace: true })
  expect([server('ledger')?.mode.routed, stored().servers.ledger]).toEqual([true, other.entry])

  await run('servers.remove', { server: 'ledger' })
  expect([inGrok(), stored().servers, server('ledger')]).toEqual([undefined, {}, undefined])
})

it("follows Grok's config when the entry is replaced or removed there", async () => {
  const { sandbox, run, server } = await routed()
  const other = fixture(sandbox, 'other')
  sandbox.configure({ mcp_servers: { ledger: other.entry } })
  await run('host.refresh', {})
  expect(server('ledger')).toMatchObject({
    mode: { routed: false },
    target: expect.stringContaining('other'),
  })
  sandbox.configure({})
  await run('host.refresh', {})
  expect(server('ledger')).toBeUndefined()
})

it('is handed back by ejecting in a project that has a server of the same name', async () => {
  const { sandbox, entry, inGrok, stored, run, server } = await routed()
  sandbox.write(sandbox.project, {
    '.grok/config.toml': '[mcp_servers.ledger]\ncommand = "x"\nenabled = false\n',
  })
  await sandbox.json('project', 'trust', '--yes')
  await run('host.refresh', {})
  expect(server('ledger')?.source.kind).toBe('project')
  expect(await run('agents.eject', {})).toEqual(['Handed the server `ledger` back to Grok.'])
  expect([inGrok(), stored().servers]).toEqual([entry, {}])
})

it('stays routed when Grok is disconnected, if it has been sandboxed since its move', async () => {
  const { run, server } = await routed()
  await run('servers.setMode', { server: 'ledger', mode: { routed: false } })
  await run('agents.import', { agent: 'grok', servers: ['ledger'], move: true })
  await run('servers.setEnabled', { server: 'ledger', enabled: false })
  await run('sandbox.setRights', { holder: { kind: 'server', id: 'ledger' }, rights: noRights })
  await run('agents.disconnect', { agent: 'grok' })
  expect(server('ledger')).toMatchObject({ mode: { routed: true }, bypassedBy: [] })
})

it('ejects a server that was moved and then given a port as one that Grok can reach', async () => {
  const { run, inGrok } = await routed()
  await run('servers.setMode', { server: 'ledger', mode: { routed: false } })
  await run('agents.import', { agent: 'grok', servers: ['ledger'], move: true })
  const url = 'http://127.0.0.1:1/mcp'
  const drafts = [{ name: 'ledger', settings: { command: 'serve', listen_url: url }, enabled: false }]
  await run('servers.add', { drafts, replace: true })
  await run('agents.eject', {})
  expect(inGrok()).toEqual({ url, enabled: false })
})

it('does not eject as if all were well while the routed definitions cannot be read', async () => {
  const { sandbox, run } = await routed()
  await run('agents.connect', { agent: 'cursor' })
  sandbox.write(sandbox.gatehouse, { 'routed-servers.json': '{ "servers": ' })
  await expect(run('agents.eject', {})).rejects.toThrow(/Disconnected Cursor[^]*routed-servers\.json/)
})

it("does not route around an administrator's requirement", async () => {
  const { sandbox, run, inGrok, entry } = await routed()
  await run('servers.setMode', { server: 'ledger', mode: { routed: false } })
  sandbox.write(sandbox.grok, { 'requirements.toml': '[mcp_servers.ledger.env]\nMODE = "audited"\n' })
  await run('host.refresh', {})
  await expect(run('servers.setMode', { server: 'ledger', mode: { routed: true } })).rejects.toThrow(
    /administrator/,
  )
  expect(inGrok()).toEqual(entry)
})

it('never supervises an entry that points at Gatehouse', async () => {
  const sandbox = createSandbox()
  const entry = { command: 'npx', args: ['gatehouse@latest', 'connect'] }
  sandbox.configure({ mcp_servers: { loop: entry, real: fixture(sandbox, 'real').entry } })
  sandbox.write(sandbox.home, { '.claude.json': { mcpServers: { again: entry } } })
  const { host } = await startHost(sandbox)
  expect(host.feed.snapshot().servers.map(({ id }) => id)).toEqual(['real'])
})
