import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { findPluginState } from '#main/host/workflows/plugin-lookup.ts'
import { placeOf } from '#main/trust/views.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import { noRights } from '#shared/rights.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { marketplace, skillPlugin } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { agentFiles, installInClaude, installInGrok, switchedOn, tide } from './installs.ts'

async function open(sandbox: Sandbox, folder = 'project') {
  const started = await startHost(sandbox, { role: 'one-shot', project: sandbox.write(folder, {}) })
  const { run, plugin, host } = started
  return {
    ...started,
    adopt: async (name = 'tide') =>
      run('plugins.adopt', { plugin: name, digest: (await plugin(name)).digest }),
    eject: () => run('agents.eject', {}),
    data: async () => placeOf(host.homes, (await findPluginState(host.workspace, 'tide')).plugin).data,
  }
}

const json = (sandbox: Sandbox, file: string) => JSON.parse(sandbox.read(file) || '{}')
const switches = (sandbox: Sandbox, file = 'home/.claude/settings.json') => json(sandbox, file).enabledPlugins
const local = (folder: string) => `${folder}/.claude/settings.local.json`

function withClone(sandbox: Sandbox, source: object, version = '2.0.0') {
  const installLocation = sandbox.write('shop', {
    ...marketplace('shop', { tide: tide(version) }),
    '.claude-plugin/marketplace.json': {
      name: 'shop',
      plugins: [{ name: 'tide', source: './plugins/tide' }],
    },
  })
  const shop = { source: { path: installLocation, ...source }, installLocation }
  sandbox.write('home/.claude/plugins', { 'known_marketplaces.json': { shop } })
}

const kinds: Record<string, (sandbox: Sandbox) => unknown> = {
  "the user's in Claude Code": (sandbox) => installInClaude(sandbox),
  "a project's in Claude Code": (sandbox) => installInClaude(sandbox, { project: 'project', other: 'local' }),
  'a personal one in a project': (sandbox) => installInClaude(sandbox, { project: 'local' }),
  'one that is off in Claude Code': (sandbox) => {
    installInClaude(sandbox)
    sandbox.write('home/.claude', { 'settings.json': { enabledPlugins: { 'tide@shop': false } } })
  },
  'one of a folder marketplace': (sandbox) => (
    installInClaude(sandbox),
    withClone(sandbox, { source: 'directory' })
  ),
  'a clone in Grok': (sandbox) => installInGrok(sandbox),
  'one of two in a clone': (sandbox) => installInGrok(sandbox, { tide: tide(), reef: skillPlugin('reef') }),
  'one that is off in Grok': (sandbox) => (installInGrok(sandbox), sandbox.configure({ theme: 'dark' })),
}

describe.each(Object.entries(kinds))('%s', (_kind, install) => {
  it.each([true, false])(
    "leaves the agent's files as they were after eject (reviewed: %s)",
    async (reviewed) => {
      const sandbox = createSandbox()
      install(sandbox)
      const before = agentFiles(sandbox)
      const { adopt, run, eject, host } = await open(sandbox)
      await (reviewed ? adopt() : run('plugins.adopt', { plugin: 'tide' }))
      expect(host.workspace.status.plugins.filter(({ name }) => name === 'tide')).toMatchObject([
        { adoptable: false },
      ])
      await eject()
      expect(agentFiles(sandbox)).toEqual(before)
      expect(await eject()).toEqual([])
    },
  )
})

describe('a plugin that its agent is running', () => {
  it('stays there until the review, and then comes from us with its options and data', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox)
    const before = agentFiles(sandbox)
    const { stdout } = await sandbox.run('plugin', 'adopt', 'tide')
    expect(stdout).toContain('Claude Code runs its own copy until you review this one')
    expect(agentFiles(sandbox)).toEqual(before)
    expect(await sandbox.json('plugin', 'list')).toMatchObject([
      { outlook: [{ loads: true }, { loads: true }] },
    ])

    sandbox.write('home/.claude/plugins/data/tide-shop', { 'notes.txt': 'Written meanwhile.' })
    expect(await sandbox.json('plugin', 'trust', 'tide', '--yes')).toMatchObject({
      enabled: true,
      outlook: [],
      options: [{ value: 'north' }, { value: '3' }],
    })
    expect(switches(sandbox)).toEqual({ 'tide@gatehouse': true })
    expect(sandbox.read('home/.claude/plugins/data/tide-gatehouse/notes.txt')).toBe('Written meanwhile.')
    // It gets this one plugin, and none of our servers.
    expect(existsSync(sandbox.path('home/.claude.json'))).toBe(false)
  })

  it('is handed over at once with --yes, and Grok gets no other plugin by that', async () => {
    const sandbox = createSandbox()
    installInGrok(sandbox)
    const { run, allow, data, host } = await open(sandbox)
    await run('plugins.install', { plugin: sandbox.write('reef', skillPlugin('reef')) })
    await allow('reef')
    expect(await sandbox.json('plugin', 'adopt', 'tide', '--yes')).toMatchObject({
      trusted: true,
      outlook: [],
    })
    await host.refresh()
    expect(host.workspace.config.plugins.paths).toEqual([expect.stringContaining('views/tide-')])
    expect(sandbox.read(`${await data()}/notes.txt`)).toBe('Kept.')
  })

  it('is refused if it changed after its review was shown', async () => {
    const sandbox = createSandbox()
    const root = installInClaude(sandbox)
    const { run, plugin } = await open(sandbox)
    const { digest } = await plugin('tide')
    sandbox.write(root, { 'skills/more/SKILL.md': 'Unseen.' })
    await expect(run('plugins.adopt', { plugin: 'tide', digest })).rejects.toThrow('has changed since')
    expect(switches(sandbox)).toEqual(switchedOn.enabledPlugins)
  })

  it('is stopped there by a revoke while it waits, and stays there if our copy is uninstalled', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox)
    const { run, plugin } = await open(sandbox)
    await run('plugins.adopt', { plugin: 'tide' })
    await run('plugins.revoke', { plugin: 'tide' })
    expect(switches(sandbox)).toEqual({ 'tide@shop': false })
    await run('plugins.uninstall', { plugin: 'tide' })
    expect(await plugin('tide')).toMatchObject({ adoptable: true })
  })

  it('stays there while a secret that it needs has no keychain to go to', async () => {
    const sandbox = createSandbox()
    installInClaude(
      sandbox,
      undefined,
      tide('1.0.0', { key: { title: 'Key', sensitive: true, required: true } }),
    )
    sandbox.write('home/.claude', {
      '.credentials.json': { pluginSecrets: { 'tide@shop': { key: 'hush' } } },
    })
    const refused = await sandbox.run('plugin', 'adopt', 'tide', '--yes')
    expect(refused).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('CLAUDE_PLUGIN_OPTION_KEY'),
    })
    expect(refused.stdout + sandbox.read('home/.gatehouse/plugin-options.json')).not.toContain('hush')
    expect(switches(sandbox)).toEqual(switchedOn.enabledPlugins)

    await sandbox.spawn(['plugin', 'adopt', 'tide'], { env: { CLAUDE_PLUGIN_OPTION_KEY: 'hush' } })
    expect(switches(sandbox)).toEqual({ 'tide@gatehouse': true })
  })
})

describe("a project's plugin", () => {
  it('stays with that project, in every agent and at the gateway', async () => {
    const sandbox = createSandbox()
    const files = { ...tide(), '.mcp.json': { mcpServers: { tide: fixture(sandbox, 'tide').entry } } }
    installInClaude(sandbox, { project: 'project' }, files)
    const here = await open(sandbox)
    for (const agent of ['grok', 'claude', 'codex']) await here.run('agents.connect', { agent })
    await here.adopt()
    expect(switches(sandbox, local('project'))).toEqual({ 'tide@shop': false, 'tide@gatehouse': true })
    expect(switches(sandbox)).toBeUndefined()
    expect(sandbox.read(sandbox.configFile) + sandbox.read('home/.codex/config.toml')).not.toContain('tide')
    expect(await here.call('tide__echo')).toBe('echo: ')

    const elsewhere = await open(sandbox, 'elsewhere')
    await elsewhere.host.refresh()
    await expect(elsewhere.call('tide__echo')).rejects.toThrow()
    expect((await elsewhere.plugin('tide')).gates.enabled.reason).toBe(
      `Switched on only in ${sandbox.project}`,
    )
    expect(switches(sandbox, local('project'))['tide@gatehouse']).toBe(true)
    await elsewhere.run('plugins.revoke', { plugin: 'tide' })
    expect(switches(sandbox, local('project'))).toEqual({ 'tide@shop': false })
  })

  it('is shown as running in another checkout, and can be adopted there too', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox, { project: 'project', other: 'project' })
    const before = agentFiles(sandbox)
    await (await open(sandbox)).adopt()
    const other = await open(sandbox, 'other')
    expect(await other.plugin('tide')).toMatchObject({
      adoptable: true,
      outlook: [{}, { agent: 'Claude Code', loads: true }],
    })
    expect(await other.run('plugins.adopt', { plugin: 'tide' })).toMatchObject({
      enabled: true,
      trusted: true,
    })
    expect(switches(sandbox, local('other'))).toEqual({ 'tide@shop': false, 'tide@gatehouse': true })
    await other.eject()
    const records = (files: any) => files['home/.claude/plugins/installed_plugins.json'].plugins['tide@shop']
    records(before).reverse()
    expect(agentFiles(sandbox)).toEqual(before)
  })

  it('is not switched on for the user by being enabled', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox, { project: 'project' })
    const { run } = await open(sandbox)
    for (const enabled of [false, true]) await run('plugins.setEnabled', { plugin: 'tide', enabled })
    expect([switches(sandbox), switches(sandbox, local('project'))]).toEqual([
      undefined,
      { 'tide@shop': true },
    ])
  })
})

it("keeps the user's plugin off in a project that had switched it off", async () => {
  const sandbox = createSandbox()
  installInClaude(sandbox)
  const quiet = sandbox.write('quiet', {
    '.claude/settings.json': { enabledPlugins: { 'tide@shop': false } },
  })
  sandbox.write('home', { '.claude.json': { projects: { [quiet]: {}, [sandbox.path('gone')]: {} } } })
  const before = agentFiles(sandbox)
  const { adopt, eject, run } = await open(sandbox)
  expect((await run('adoption.preview', { plugin: 'tide' })).notes.map(inEnglish)).toContain(
    `Claude Code keeps it off in ${quiet}.`,
  )
  await adopt()
  expect([switches(sandbox), switches(sandbox, local('quiet'))]).toMatchObject([
    { 'tide@gatehouse': true },
    { 'tide@gatehouse': false },
  ])
  await eject()
  expect(agentFiles(sandbox)).toEqual(before)
})

it("lists a cached install and its marketplace's clone as one, and adopts the version that was installed", async () => {
  const sandbox = createSandbox()
  installInClaude(sandbox)
  withClone(sandbox, { source: 'git', url: 'https://example.invalid/shop.git' })
  const { host, adopt } = await open(sandbox)
  expect(host.workspace.status.plugins).toMatchObject([
    {
      version: '1.0.0',
      outlook: [{ reason: expect.stringContaining(sandbox.path('shop')) }, { loads: true }],
    },
  ])
  await adopt()
  expect(host.workspace.status.plugins).toMatchObject([{ version: '1.0.0', outlook: [] }])
})

describe('local commits', () => {
  it('are kept through adopting, and come back with a clone whose plugins were all adopted', async () => {
    const sandbox = createSandbox()
    const clone = installInGrok(sandbox, { tide: tide(), reef: skillPlugin('reef') })
    const before = agentFiles(sandbox)
    const { adopt, eject } = await open(sandbox)
    for (const name of ['tide', 'reef']) await adopt(name)
    expect(json(sandbox, 'home/.grok/installed-plugins/registry.json').repos).toEqual({})
    await eject()
    expect([agentFiles(sandbox), clone.git('rev-parse', 'HEAD')]).toEqual([before, clone.local])
  })

  it('outlast an uninstall', async () => {
    const sandbox = createSandbox()
    const clone = installInGrok(sandbox)
    const { adopt, run, eject } = await open(sandbox)
    await adopt()
    await run('plugins.uninstall', { plugin: 'tide' })
    await eject()
    const [kept] = readdirSync(`${sandbox.gatehouse}/adopted`)
    renameSync(`${sandbox.gatehouse}/adopted/${kept}`, clone.folder)
    expect(clone.git('rev-parse', 'HEAD')).toBe(clone.local)
  })
})

describe('what changed while we had it', () => {
  it('goes back too: options, data and a newer version', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox)
    withClone(sandbox, { source: 'directory' }, '1.0.0')
    const { adopt, run, eject, data } = await open(sandbox)
    await adopt()
    await run('plugins.configure', { plugin: 'tide', values: { depth: '5', region: null } })
    sandbox.write(await data(), { 'notes.txt': 'Newer.' })
    sandbox.write('shop/plugins/tide', tide('2.0.0'))
    const { update } = await run('plugins.checkUpdate', { plugin: 'tide' })
    await run('plugins.acceptUpdate', { plugin: 'tide', digest: update!.digest })
    await eject()
    expect(json(sandbox, 'home/.claude/settings.json')).toEqual({
      ...switchedOn,
      pluginConfigs: { 'tide@shop': { options: { region: 'north', depth: 5 } } },
    })
    expect(sandbox.read('home/.claude/plugins/data/tide-shop/notes.txt')).toBe('Newer.')
    const [record] = json(sandbox, 'home/.claude/plugins/installed_plugins.json').plugins['tide@shop']
    expect(record).toMatchObject({ scope: 'user', version: '2.0.0', installedAt: '2026-01-01T00:00:00.000Z' })
    expect(json(sandbox, `${record.installPath}/.claude-plugin/plugin.json`).version).toBe('2.0.0')
  })

  it.each([installInClaude, installInGrok])(
    'leaves it off if a part of it was switched off here',
    async (install) => {
      const sandbox = createSandbox()
      install(sandbox)
      const { adopt, setSwitch, eject, plugin } = await open(sandbox)
      await adopt()
      await setSwitch('tide', { kind: 'hooks' }, false)
      expect((await eject())[0]).toContain('switched off')
      expect((await plugin('tide')).outlook.filter(({ loads }) => loads)).toEqual([])
    },
  )

  it.each([
    [{ type: 'command', command: 'true' }, true, 'runs it outside the sandbox'],
    [{ type: 'http', url: 'http://127.0.0.1:1/' }, false, 'not all of it was allowed'],
  ])('hands a sandboxed plugin with the hook %j back, switched on: %s', async (hook, on, said) => {
    const sandbox = createSandbox()
    installInClaude(sandbox, undefined, {
      ...tide(),
      'hooks/hooks.json': { hooks: { Stop: [{ hooks: [hook] }] } },
    })
    const { adopt, run, eject } = await open(sandbox)
    await adopt()
    await run('sandbox.setRights', { holder: { kind: 'plugin', id: 'tide' }, rights: noRights })
    expect((await eject())[0]).toContain(said)
    expect(switches(sandbox)).toEqual({ 'tide@shop': on })
  })

  it('makes up for a cached copy that Claude Code has deleted', async () => {
    const sandbox = createSandbox()
    const root = installInClaude(sandbox)
    const { adopt, eject, plugin } = await open(sandbox)
    const { digest } = await adopt()
    rmSync(root, { recursive: true })
    await eject()
    expect(await plugin('tide')).toMatchObject({
      digest,
      provenance: { commit: 'c'.repeat(40) },
      enabled: true,
    })
  })

  it('does not replace an install that the agent has made since', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox)
    const { adopt, eject } = await open(sandbox)
    await adopt()
    const newer = {
      version: 2,
      plugins: { 'tide@shop': [{ scope: 'user', installPath: sandbox.write('new', tide()) }] },
    }
    sandbox.write('home/.claude/plugins', { 'installed_plugins.json': newer })
    await eject()
    expect(json(sandbox, 'home/.claude/plugins/installed_plugins.json')).toEqual(newer)
  })
})

const settings = 'home/.claude/settings.json'
const optionsInClaude = (sandbox: Sandbox) => json(sandbox, settings).pluginConfigs['tide@shop'].options
const changeSettings = (sandbox: Sandbox, changes: object) =>
  sandbox.write('.', { [settings]: { ...json(sandbox, settings), ...changes } })
const withOptions = (options: object) => ({ pluginConfigs: { 'tide@shop': { options } } })

function reinstallInClaude(sandbox: Sandbox, scope: object = { scope: 'user' }) {
  const installPath = sandbox.write('home/.claude/plugins/cache/shop/tide/2.0.0', tide('2.0.0'))
  sandbox.write('home/.claude/plugins', {
    'installed_plugins.json': {
      version: 2,
      plugins: { 'tide@shop': [{ ...scope, installPath, version: '2.0.0' }] },
    },
  })
}

describe('what changed in the agent while the review waited', () => {
  async function waiting(install: (sandbox: Sandbox) => unknown = installInClaude) {
    const sandbox = createSandbox()
    install(sandbox)
    await sandbox.json('plugin', 'adopt', 'tide')
    return { sandbox, trust: () => sandbox.run('plugin', 'trust', 'tide', '--yes') }
  }

  it('is taken over: an option, unless it was set here', async () => {
    const { sandbox, trust } = await waiting()
    await (await open(sandbox)).run('plugins.configure', { plugin: 'tide', values: { depth: '7' } })
    changeSettings(sandbox, withOptions({ region: 'south', depth: 4 }))
    await trust()
    expect(await sandbox.json('plugin', 'show', 'tide')).toMatchObject({
      options: [{ value: 'south' }, { value: '7' }],
    })
    await sandbox.json('eject')
    expect(optionsInClaude(sandbox)).toEqual({ region: 'south', depth: 7 })
  })

  it.each<[string, (sandbox: Sandbox) => unknown, (sandbox: Sandbox) => unknown]>([
    ['an update in Claude Code', installInClaude, reinstallInClaude],
    [
      "work in Grok's clone",
      installInGrok,
      (sandbox) => sandbox.write('home/.grok/installed-plugins/all-1234/tide', tide('2.0.0')),
    ],
  ])('gets a review of its own: %s', async (_what, install, change) => {
    const { sandbox, trust } = await waiting(install)
    change(sandbox)
    const before = agentFiles(sandbox)
    expect(await trust()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('copied it again') })
    expect(await sandbox.json('plugin', 'list')).toMatchObject([{ version: '2.0.0', trusted: false }])
    expect(agentFiles(sandbox)).toEqual(before)
    await trust()
    expect(await sandbox.json('plugin', 'list')).toMatchObject([
      { version: '2.0.0', trusted: true, outlook: [] },
    ])
    await sandbox.json('eject')
    expect(agentFiles(sandbox)).toEqual(before)
  })

  it("is noticed from outside the plugin's project", async () => {
    const { sandbox } = await waiting((each) => installInClaude(each, { project: 'project' }))
    reinstallInClaude(sandbox, { scope: 'project', projectPath: sandbox.project })
    const { run, plugin } = await open(sandbox, 'elsewhere')
    await expect(
      run('plugins.trust', { plugin: 'tide', digest: (await plugin('tide')).digest }),
    ).rejects.toThrow('while its review waited')
  })

  it.each([true, false])(
    'leaves our copy with us if it was an uninstall (reviewed: %s)',
    async (reviewed) => {
      const { sandbox, trust } = await waiting()
      sandbox.write('home/.claude', {
        'settings.json': {},
        'plugins/installed_plugins.json': { version: 2, plugins: {} },
      })
      if (reviewed) await trust()
      expect(switches(sandbox)).toBeUndefined()
      const { stdout } = await sandbox.run('eject')
      if (!reviewed) expect(stdout).toContain('stays in Gatehouse alone')
      expect(await sandbox.json('plugin', 'list')).toMatchObject([{ name: 'tide', outlook: [] }])
    },
  )
})

describe('what changed in the agent after the handover', () => {
  async function adopted(install: (sandbox: Sandbox) => unknown = installInClaude) {
    const sandbox = createSandbox()
    install(sandbox)
    const host = await open(sandbox)
    await host.adopt()
    return { sandbox, ...host }
  }

  it("stays: the options and data of Claude Code's new install", async () => {
    const { sandbox, run, eject, data } = await adopted()
    await run('plugins.configure', { plugin: 'tide', values: { depth: '5' } })
    const ours = await data()
    reinstallInClaude(sandbox)
    changeSettings(sandbox, withOptions({ region: 'east' }))
    sandbox.write('home/.claude/plugins/data/tide-shop', { 'notes.txt': 'Live.' })
    const [said] = await eject()
    for (const part of ['installed the plugin `tide` again', ours, 'depth=5']) expect(said).toContain(part)
    expect(optionsInClaude(sandbox)).toEqual({ region: 'east' })
    expect(sandbox.read('home/.claude/plugins/data/tide-shop/notes.txt')).toBe('Live.')
    expect(sandbox.read(`${ours}/notes.txt`)).toBe('Kept.')
  })

  it("stays: the switch of Grok's new install", async () => {
    const { sandbox, run, eject, plugin } = await adopted(installInGrok)
    await run('plugins.setEnabled', { plugin: 'tide', enabled: false })
    installInGrok(sandbox)
    expect((await eject())[0]).toMatch(/again.*commits of yours/)
    expect(sandbox.read(sandbox.configFile)).not.toContain('disabled')
    expect((await plugin('tide')).enabled).toBe(true)
  })

  it('stays: a view that was switched off in Claude Code', async () => {
    const { sandbox, eject } = await adopted()
    changeSettings(sandbox, { enabledPlugins: { 'tide@gatehouse': false } })
    expect((await eject())[0]).toContain('as you had it there')
    expect(switches(sandbox)).toEqual({ 'tide@shop': false })
  })

  it('is named: a project that was renamed', async () => {
    const sandbox = createSandbox()
    installInClaude(sandbox, { shop: 'project' })
    await (await open(sandbox, 'shop')).adopt()
    renameSync(sandbox.path('shop'), sandbox.path('store'))
    expect(await sandbox.run('eject')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`${sandbox.path('shop')}, which is gone`),
    })
    expect((await sandbox.run('eject')).exitCode).toBe(0)
  })

  it('is not undone by the loss of our options', async () => {
    const { sandbox, eject } = await adopted()
    sandbox.write(sandbox.gatehouse, { 'plugin-options.json': null })
    expect((await eject())[0]).toContain('keeps its own values for region, depth')
    expect(optionsInClaude(sandbox)).toEqual({ region: 'north', depth: 3 })
  })

  it.each([
    ['plugin-options.json', '{ "ver'],
    ['adopted', null],
  ])('leaves it our view where the hand-back fails: %s is %j', async (file, content) => {
    const { sandbox, run } = await adopted()
    await run('agents.connect', { agent: 'claude' })
    sandbox.write(sandbox.gatehouse, { [file]: content })
    for (const _again of [1, 2]) {
      expect((await sandbox.run('eject')).exitCode).toBe(1)
      expect(switches(sandbox)).toEqual({ 'tide@gatehouse': true })
    }
    expect(sandbox.read('home/.claude.json')).not.toContain('gatehouse')
  })
})

it.each([installInClaude, installInGrok])('hands back what an earlier release adopted', async (install) => {
  const sandbox = createSandbox()
  install(sandbox)
  await (await open(sandbox)).adopt()
  const [{ adopted, ...rest }] = json(sandbox, 'home/.gatehouse/installs.json').installs
  const installs = [{ ...rest, adopted: { agent: adopted.agent, key: adopted.key } }]
  sandbox.write(sandbox.gatehouse, { 'installs.json': { version: 3, installs }, adopted: null })
  const { eject, plugin } = await open(sandbox)
  await eject()
  expect(await plugin('tide')).toMatchObject({ adoptable: true, enabled: true })
})

describe('with a record of ours lost', () => {
  async function inUse() {
    const sandbox = createSandbox()
    const clone = installInGrok(sandbox)
    const host = await open(sandbox)
    await host.run('servers.add', { drafts: [{ name: 'ledger', settings: { command: 'ledger' } }] })
    await host.run('servers.setMode', { server: 'ledger', mode: { routed: true } })
    await host.adopt()
    return { sandbox, clone, ...host, stored: () => readdirSync(`${sandbox.gatehouse}/store`) }
  }

  it.each([
    ['routed-servers.json', null, /config\.toml, these entries still run Gatehouse: ledger/],
    ['routed-servers.json', '{ "ver', /routed-servers\.json[^]*still run Gatehouse: ledger/],
    ['installs.json', '{ "ver', /not handed back: tide[^]*installs\.json/],
    ['installs.json', '', /not handed back: tide[^]*installs\.json/],
    ['installs.json', null, /lost the plugin `tide`, so Grok Build has it back/],
    ['adopted', null, /`tide` was not handed back.*adopted.*is missing/],
  ])('eject exits with 1 and names what is left: %s is %j', async (file, content, named) => {
    const { sandbox, stored } = await inUse()
    const before = stored()
    sandbox.write(sandbox.gatehouse, { [file]: content })
    expect(await sandbox.run('eject')).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(named) })
    if (file !== 'routed-servers.json') expect(stored()).toEqual(before)
  })

  it('eject finishes once the record is back', async () => {
    const { sandbox, eject, clone, plugin } = await inUse()
    const text = sandbox.read('home/.gatehouse/installs.json')
    sandbox.write(sandbox.gatehouse, { 'installs.json': text.slice(0, 40) })
    await expect(eject()).rejects.toThrow('installs.json')
    sandbox.write(sandbox.gatehouse, { 'installs.json': text })
    await eject()
    expect([clone.git('rev-parse', 'HEAD'), (await plugin('tide')).enabled]).toEqual([clone.local, true])
  })

  it('eject withdraws the views of an agent that is no longer on record', async () => {
    const { sandbox, eject } = await inUse()
    sandbox.write(sandbox.gatehouse, { 'agents.json': null })
    await eject()
    expect(sandbox.read(sandbox.configFile)).not.toContain(sandbox.gatehouse)
  })

  it('updating and uninstalling another plugin leaves the store as it is', async () => {
    const { sandbox, run, stored } = await inUse()
    const before = stored()
    sandbox.write(sandbox.gatehouse, { 'installs.json': null })
    await run('plugins.install', { plugin: sandbox.write('reef', skillPlugin('reef')) })
    sandbox.write('reef', { 'README.md': 'New.' })
    await run('plugins.checkUpdate', { plugin: 'reef' })
    expect(stored()).toHaveLength(3)
    await run('plugins.uninstall', { plugin: 'reef' })
    expect(stored()).toEqual(before)
  })
})
