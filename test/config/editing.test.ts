import { describe, expect, it } from 'vitest'
import { readGrokConfig } from '#main/config/grok-config.ts'
import { maskSettings } from '#main/config/masked-settings.ts'
import { readRouted, route } from '#main/config/routed-servers.ts'
import { extractSecrets } from '#main/config/secret-extraction.ts'
import { setServerEnabled, updateServer } from '#main/config/server-edits.ts'
import { setListed } from '#main/storage/toml-file.ts'
import { createSandbox, startHost } from '../support/host.ts'

it('leaves a config as people save it byte for byte as it was, after adding and removing', async () => {
  const sandbox = createSandbox()
  const saved =
    '\uFEFF# 我的设置\r\nmodel = "grok"  # keep\r\n\r\n[mcp_servers.old]\r\ncommand = "/my tools/old"\r\nunknown = 1\r\n'
  sandbox.write(sandbox.grok, { 'config.toml': saved })
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  await run('servers.add', {
    drafts: [{ name: 'new', settings: { command: 'x', env: { TOKEN: '${TOKEN}' } } }],
  })
  expect(sandbox.read(sandbox.configFile)).toContain('${TOKEN}')
  for (const enabled of [false, true]) {
    await run('servers.setEnabled', { server: 'old', enabled })
    expect(server('old')).toMatchObject({ enabled, target: "'/my tools/old'" })
  }
  await run('servers.remove', { server: 'new' })
  expect(sandbox.read(sandbox.configFile)).toBe(saved)
})

it('keeps a secret through an edit in a form that never saw it', async () => {
  const sandbox = createSandbox()
  sandbox.configure({
    mcp_servers: { a: { command: 'a', env: { API_KEY: 'planted' }, tool_timeouts: { slow: 9 } } },
  })
  const { run, host } = await startHost(sandbox, { role: 'one-shot' })
  const { settings } = await run('servers.settings', { server: 'a' })
  expect(settings.env).toEqual({ API_KEY: '••••••' })
  await run('servers.update', { server: 'a', settings: { ...settings, command: 'b' } })
  expect(host.workspace.config.mcp_servers).toEqual({
    a: { command: 'b', env: { API_KEY: 'planted' }, tool_timeouts: { slow: 9 } },
  })
})

it('turns written secrets into variables', () => {
  const local = extractSecrets({
    name: 'a',
    settings: { command: 'a', args: ['--token=one-two'], env: { API_KEY: 'k.e+y!', MODE: 'fast' } },
  })
  expect(local.secrets).toEqual({ API_KEY: 'k.e+y!', A_SECRET: 'one-two' })
  expect(local.draft.settings).toMatchObject({
    args: ['--token=${A_SECRET}'],
    env: { API_KEY: '${API_KEY}', MODE: 'fast' },
  })
  const remote = extractSecrets({
    name: 'my-api',
    settings: { url: 'https://a.invalid', headers: { Authorization: 'Bearer abcd1234' } },
  })
  expect(remote.draft.settings.headers).toEqual({ Authorization: 'Bearer ${MY_API_SECRET}' })
})

it('gives a server the same values once its secrets are variables', () => {
  const env = { API_KEY: '${KEY:-}', TOKEN: '${ID}:${PIN}', PASSWORD: 'pa$$word' }
  const { draft, secrets } = extractSecrets({ name: 'a', settings: { command: 'a', env } })
  expect(secrets).toEqual({ PASSWORD: 'pa$word' })
  expect(draft.settings.env).toEqual({ ...env, PASSWORD: '${PASSWORD}' })
})

it('removes a server while the file of tokens is damaged, and leaves that file as it is', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { a: { command: 'a' } } })
  sandbox.write(sandbox.grok, { 'mcp_credentials.json': '{damaged' })
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  await run('servers.remove', { server: 'a' })
  expect(server('a')).toBeUndefined()
  expect(sandbox.read(`${sandbox.grok}/mcp_credentials.json`)).toBe('{damaged')
})

describe('a form that was open while the file changed', () => {
  const entry = { command: 'db', args: ['--port', '1'], env: { API_KEY: 'planted', MODE: 'fast' } }

  async function opened(inFile: object) {
    const sandbox = createSandbox()
    sandbox.configure({ mcp_servers: { db: entry } })
    const { run, host } = await startHost(sandbox, { role: 'one-shot' })
    const form = await run('servers.settings', { server: 'db' })
    sandbox.configure({ mcp_servers: { db: inFile } })
    const save = (typed: object, overwrite?: boolean) =>
      run('servers.update', {
        server: 'db',
        settings: { ...form.settings, ...typed },
        opened: form,
        overwrite,
      })
    return { save, saved: () => host.workspace.config.mcp_servers.db }
  }

  it('saves only what was typed', async () => {
    const newer = { ...entry, args: ['--read-only'], env: { ...entry.env, API_KEY: 'rotated', NEW: '1' } }
    const { save, saved } = await opened(newer)
    await save({ env: { API_KEY: '••••••', MODE: 'slow' }, cwd: '/srv' })
    expect(saved()).toEqual({ ...newer, env: { ...newer.env, MODE: 'slow' }, cwd: '/srv' })
  })

  it.each([
    ['`args`', { ...entry, args: ['--read-only'] }, { args: ['--port', '2'] }],
    [
      '`env.API_KEY`',
      { ...entry, env: { ...entry.env, API_KEY: 'rotated' } },
      { env: { ...entry.env, API_KEY: 'mine' } },
    ],
  ])('names %s, which both changed, and saves it only when told to', async (field, newer, typed) => {
    const { save, saved } = await opened(newer)
    await expect(save(typed)).rejects.toThrow(`${field} changed in the file`)
    expect(saved()).toEqual(newer)
    await save(typed, true)
    expect(saved()).toEqual({ ...newer, ...typed })
  })

  it.each(['•••••', '•', '•••x•••', '••••••x'])('refuses %s in place of a secret', async (typed) => {
    const { save, saved } = await opened(entry)
    await expect(save({ env: { ...entry.env, API_KEY: typed } })).rejects.toThrow(
      'still holds a hidden value',
    )
    expect(saved()).toEqual(entry)
  })
})

it.each([
  [
    { comand: 'db', env: { API_KEY: 'planted' } },
    { command: 'db', env: { API_KEY: 'planted' } },
  ],
  [
    { command: 'db', args: '--token planted' },
    { command: 'db', args: ['--token', 'planted'] },
  ],
  [
    { command: 'db', enabled: 'no', env: 3, note: 'mine' },
    { command: 'db', enabled: false, note: 'mine' },
  ],
])('repairs %j from its form, which gets no secret', async (broken, repaired) => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { db: broken } })
  const { run, host } = await startHost(sandbox, { role: 'one-shot' })
  const form = await run('servers.settings', { server: 'db' })
  expect(form.problem).toBeDefined()
  expect(JSON.stringify(form)).not.toContain('planted')
  await run('servers.update', { server: 'db', settings: form.settings, opened: form })
  expect(host.workspace.config.mcp_servers.db).toEqual(repaired)
})

it('names every clash, and replaces only the servers that it is told to', async () => {
  const sandbox = createSandbox()
  const before = { a: { command: 'a' }, b: { command: 'b' } }
  sandbox.configure({ mcp_servers: before })
  const { run, host } = await startHost(sandbox, { role: 'one-shot' })
  const add = (names: string[], replace?: string[]) =>
    run('servers.add', { drafts: names.map((name) => ({ name, settings: { command: 'new' } })), replace })
  await expect(add(['a', 'b'])).rejects.toThrow('`a`, `b`')
  await expect(add(['a', 'b'], ['a'])).rejects.toThrow('`b`')
  await expect(add(['a', 'a'], ['a'])).rejects.toThrow('Two of these')
  expect(host.workspace.config.mcp_servers).toEqual(before)
})

it('takes a password that is a common word for a secret only where it is the password', async () => {
  const env = { DB_USER: 'postgres', DB_PASSWORD: 'postgres' }
  const settings = {
    command: 'db',
    args: ['postgres://postgres:postgres@db/postgres', '--password', 'postgres'],
    env,
  }
  const hidden = (secret: string) => ({
    args: [`postgres://postgres:${secret}@db/postgres`, '--password', secret],
    env: { ...env, DB_PASSWORD: secret },
  })
  // A mask among the arguments carries a tag, by which an edit finds its secret again.
  const masked = JSON.stringify(maskSettings(settings)).replace(/•••\w{4}•••/g, '••••••')
  expect(JSON.parse(masked)).toMatchObject(hidden('••••••'))
  expect(extractSecrets({ name: 'db', settings }).draft.settings).toMatchObject(hidden('${DB_PASSWORD}'))
})

describe('secrets among the arguments', () => {
  const [read, admin] = ['AAAA1111', 'BBBB2222']

  it.each([
    [
      ['--read-token', read, '--admin-token', admin],
      [2, 3],
    ],
    [
      ['--read-token', read, '--admin-token', admin],
      [2, 3, 0, 1],
    ],
    [
      ['--token', read, '--token', admin],
      [0, 3],
    ],
  ])('stay with their rows: %j, keeping %j', async (args, rows) => {
    const sandbox = createSandbox()
    sandbox.configure({ mcp_servers: { db: { command: 'db', args } } })
    const { run, host } = await startHost(sandbox, { role: 'one-shot' })
    const form = await run('servers.settings', { server: 'db' })
    expect(JSON.stringify(form)).not.toMatch(/AAAA1|BBBB2/)
    const settings = { ...form.settings, args: rows.map((row) => form.settings.args![row]!) }
    await run('servers.update', { server: 'db', settings, opened: form })
    expect(host.workspace.config.mcp_servers.db).toEqual({
      command: 'db',
      args: rows.map((row) => args[row]),
    })
  })
})

describe.each([true, false])('edits at the same time (routed: %s)', (routed) => {
  async function prepared() {
    const sandbox = createSandbox()
    sandbox.configure({ mcp_servers: { db: { command: 'db', enabled: false, enabled_tools: ['a'] } } })
    const first = await startHost(sandbox, { role: 'one-shot' })
    if (routed) await first.run('servers.setMode', { server: 'db', mode: { routed } })
    const saved = async () =>
      (await readRouted(first.host.homes, 'db')) ?? (await readGrokConfig(first.host.homes)).mcp_servers.db
    return { sandbox, first, saved }
  }

  it('are all kept, also while the server is being routed', async () => {
    const { first, saved } = await prepared()
    const { homes } = first.host
    const tools = ['b', 'c', 'd', 'e', 'f', 'g']
    const allow = (tool: string) =>
      updateServer(homes, { name: 'db' }, (entry) => setListed(entry, 'enabled_tools', tool, true))
    await Promise.all([route(homes, 'db'), ...tools.map(allow), setServerEnabled(homes, 'db', true)])
    expect(await saved()).toEqual({ command: 'db', enabled_tools: expect.arrayContaining(['a', ...tools]) })
  })

  it('of one field let one form save, and show the other a conflict', async () => {
    const { sandbox, first, saved } = await prepared()
    const hosts = [first, await startHost(sandbox, { role: 'one-shot' })]
    const opened = await first.run('servers.settings', { server: 'db' })
    const results = await Promise.allSettled(
      hosts.map(({ run }, at) =>
        run('servers.update', { server: 'db', settings: { ...opened.settings, cwd: `/${at}` }, opened }),
      ),
    )
    const states = results.map(({ status }) => status)
    expect(states.toSorted()).toEqual(['fulfilled', 'rejected'])
    expect(await saved()).toMatchObject({ cwd: `/${states.indexOf('fulfilled')}` })
  })
})

it('routes a server whose literal `$` is typed into a form, and warns when Grok gets it back', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { edited: { command: 'db' } } })
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  const settings = { command: 'db', env: { WORD: 'pa$$USER' } }
  await run('servers.update', { server: 'edited', settings })
  await run('servers.add', { drafts: [{ name: 'added', settings }] })
  expect(['edited', 'added'].map((name) => server(name)?.mode.routed)).toEqual([true, true])
  const warning = expect.stringContaining('Grok takes a `$`')
  expect(await run('agents.eject', {})).toEqual([warning, warning])
})
