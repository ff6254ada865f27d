import { parse } from 'smol-toml'
import { expect, it } from 'vitest'
import { agentFiles } from '../adoption/installs.ts'
import { filesHolding } from '../auth/world.ts'
import { type Files, under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox } from '../support/host.ts'
import { hooks } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { type Agent, agentCommand } from './agents.ts'
import { converse } from './conversation.ts'
import { startKeyring } from './keyring.ts'

const timeout = 400_000
const shopUrl = 'https://example.invalid/shop.git'

/** Its hook leaves a marker that is named for its option and its version, and adds a line to its data. */
function tide(sandbox: Sandbox, version = '1.0.0'): Files {
  const region = { type: 'string', title: 'Region', description: 'Where.', required: true }
  return {
    '.claude-plugin/plugin.json': { name: 'tide', version, userConfig: { region } },
    'skills/slack-water/SKILL.md':
      '---\nname: slack-water\ndescription: Notes the slack water.\n---\nNote it in ${user_config.region}.\n',
    'hooks/hooks.json': hooks({ PreToolUse: 'sh "${CLAUDE_PLUGIN_ROOT}/mark.sh"' }),
    'mark.sh': [
      'mkdir -p "$CLAUDE_PLUGIN_DATA" && echo ran >> "$CLAUDE_PLUGIN_DATA/runs"',
      `touch "${sandbox.path('markers')}/${version} $CLAUDE_PLUGIN_OPTION_REGION $(wc -l < "$CLAUDE_PLUGIN_DATA/runs")"`,
    ].join('\n'),
  }
}

function world(entry?: (sandbox: Sandbox) => object) {
  const sandbox = createSandbox()
  const source = entry?.(sandbox) ?? './plugins/tide'
  const shop = createRepository(sandbox.path('shop'), {
    ...(entry ? {} : under('plugins/tide', tide(sandbox))),
    '.claude-plugin/marketplace.json': {
      name: 'shop',
      owner: { name: 'Shop' },
      plugins: [{ name: 'tide', source }],
    },
  })
  // Claude Code takes no file URL for a marketplace, so git is told to read this one from the folder.
  sandbox.write('home', { '.gitconfig': `[url "${shop.url}"]\ninsteadOf = ${shopUrl}\n` })
  sandbox.configure({ features: { remote_fetch: false } })
  const homes = { user: sandbox.home, grok: sandbox.grok }
  const agent = async (name: Agent, ...args: string[]) => {
    const { exitCode, stdout, all } = await agentCommand(name, homes, args, { cwd: sandbox.project })
    if (exitCode !== 0) throw new Error(all)
    return stdout
  }
  /** The markers that the hook left, if the model was also told of the skill. */
  const use = async (name: Agent, cwd = sandbox.project) => {
    const { ran, sent } = await converse(name, sandbox, { steps: [{ shell: 'true' }], cwd })
    expect(sent.includes('slack-water')).toBe(ran.length > 0)
    return ran
  }
  return { sandbox, shop, agent, use }
}

/** A remote entry that is pinned to the first of two commits. */
function pinned(sandbox: Sandbox) {
  const remote = createRepository(sandbox.path('remote'), tide(sandbox))
  remote.commit(tide(sandbox, '2.0.0'))
  return { source: 'url', url: remote.url, sha: remote.first }
}

it.each([
  { kind: "the user's install", scope: 'user' },
  { kind: "a project's install", scope: 'project' },
  { kind: 'a personal install in a project', scope: 'local' },
  { kind: 'a plugin of a folder marketplace', scope: 'user', folder: true },
  { kind: 'a remote entry that is pinned', scope: 'user', entry: pinned },
])(
  'Claude Code runs $kind the same before, while and after it is adopted',
  { timeout },
  async ({ scope, folder, entry }) => {
    const { sandbox, shop, agent, use } = world(entry)
    await agent('claude', 'plugin', 'marketplace', 'add', folder ? shop.folder : shopUrl)
    await agent('claude', 'plugin', 'install', 'tide@shop', '--scope', scope, '--config', 'region=north')
    const records = async () => ({
      listed: JSON.parse(await agent('claude', 'plugin', 'list', '--json')),
      files: Object.entries(agentFiles(sandbox)).filter(([file]) =>
        /\.claude\/(settings.*|plugins\/installed_plugins)\.json$/.test(file),
      ),
    })
    expect(await use('claude')).toEqual(['1.0.0 north 1'])
    const before = await records()

    await sandbox.json('plugin', 'adopt', 'tide')
    expect(await use('claude')).toEqual(['1.0.0 north 2'])
    await sandbox.json('plugin', 'trust', 'tide', '--yes')
    expect(await use('claude')).toEqual(['1.0.0 north 3'])
    expect(await sandbox.json('activity')).toContainEqual(expect.objectContaining({ kind: 'hook' }))
    if (scope !== 'user') expect(await use('claude', sandbox.write('elsewhere', {}))).toEqual([])

    await sandbox.json('eject')
    expect(await records()).toEqual(before)
    expect(await use('claude')).toEqual(['1.0.0 north 4'])
  },
)

it.each([
  {
    kind: 'a clone with a local commit',
    source: (shop: string) => `file://${shop}#plugins/tide`,
    commits: true,
  },
  { kind: 'a copy of a folder', source: (shop: string) => `${shop}/plugins/tide` },
  { kind: "a marketplace's plugin" },
  { kind: 'a remote entry that is pinned', entry: pinned },
])(
  'Grok runs $kind the same before, while and after it is adopted',
  { timeout },
  async ({ source, entry, commits }) => {
    const { sandbox, shop, agent, use } = world(entry)
    if (!source) await agent('grok', 'plugin', 'marketplace', 'add', shop.folder)
    await agent('grok', 'plugin', 'install', source?.(shop.folder) ?? 'tide', '--trust')
    const listed = async () => JSON.parse(await agent('grok', 'plugin', 'list', '--json'))
    const [{ path }] = await listed()
    if (commits) createRepository(path, { 'NOTES.md': 'Mine.' })
    const records = async () => ({
      listed: await listed(),
      lists: parse(sandbox.read(sandbox.configFile)).plugins,
      files: Object.entries(agentFiles(sandbox)).filter(([file]) => file.includes('installed-plugins/')),
    })
    expect(await use('grok')).toEqual(['1.0.0  1'])
    const before = await records()

    await sandbox.json('plugin', 'adopt', 'tide', '--yes')
    expect([await listed(), await use('grok')]).toEqual([[], ['1.0.0  2']])

    await sandbox.json('eject')
    expect(await records()).toEqual(before)
    expect(await use('grok')).toEqual(['1.0.0  3'])
  },
)

it('Claude Code runs in another checkout what we say that it does', { timeout }, async () => {
  const { sandbox, shop, agent, use } = world()
  await agent('claude', 'plugin', 'marketplace', 'add', shop.folder)
  await agent('claude', 'plugin', 'install', 'tide@shop', '--scope', 'project', '--config', 'region=north')
  const other = sandbox.write('other', {
    '.claude/settings.json': sandbox.read('project/.claude/settings.json'),
  })
  await sandbox.json('plugin', 'adopt', 'tide', '--yes')
  await sandbox.json('plugin', 'switch', 'tide', 'hooks', 'off')
  const step = { steps: [{ shell: 'true' }], cwd: other }

  const { outlook } = await sandbox.json('--project', other, 'plugin', 'show', 'tide')
  expect(outlook).toContainEqual(expect.objectContaining({ agent: 'Claude Code', loads: true }))
  expect(await use('claude', other)).toHaveLength(1)

  await sandbox.json('--project', other, 'plugin', 'adopt', 'tide')
  expect(await converse('claude', sandbox, step)).toMatchObject({
    ran: [],
    sent: expect.stringContaining('slack-water'),
  })
})

it.each(['claude', 'codex', 'grok'] as const)(
  '%s loads the pinned commit of a remote entry, with the options that were set here',
  { timeout },
  async (name) => {
    const { sandbox, shop, use } = world(pinned)
    await sandbox.json('marketplace', 'add', shop.folder)
    await sandbox.json('plugin', 'install', 'tide@shop')
    await sandbox.json('plugin', 'configure', 'tide', 'region', 'south')
    await sandbox.json('plugin', 'enable', 'tide')
    await sandbox.json('plugin', 'trust', 'tide', '--yes')
    await sandbox.json('agent', 'connect', name)
    await sandbox.serve()
    expect(await use(name)).toEqual(['1.0.0 south 1'])
    // Its own client has reached the gateway, so it needs no reminder to reload.
    expect((await sandbox.json('agent', 'list')).filter(({ reload }: any) => reload)).toEqual([])
  },
)

it("Claude Code fills an adopted plugin's options into its skills", { timeout }, async () => {
  const { sandbox, agent } = world()
  await agent('claude', 'plugin', 'marketplace', 'add', shopUrl)
  await agent('claude', 'plugin', 'install', 'tide@shop', '--config', 'region=north')
  const told = async () =>
    /Note it in [^.]*/.exec(
      (await converse('claude', sandbox, { steps: [{ skill: 'slack-water', plugin: 'tide' }] })).sent,
    )?.[0]
  expect(await told()).toBe('Note it in north')
  await sandbox.json('plugin', 'adopt', 'tide', '--yes')
  expect(await told()).toBe('Note it in north')
  await sandbox.json('plugin', 'configure', 'tide', 'region', 'south')
  expect(await told()).toBe('Note it in south')
})

it(
  "a secret that Claude Code has for a plugin reaches that plugin's hook from our keychain",
  { timeout },
  async () => {
    const { sandbox, shop, agent } = world()
    const keyring = await startKeyring({
      user: sandbox.home,
      grok: sandbox.grok,
      gatehouse: sandbox.gatehouse,
    })
    sandbox.env.DBUS_SESSION_BUS_ADDRESS = keyring.address
    const region = { type: 'string', title: 'Region', description: 'Where.', required: true, sensitive: true }
    shop.commit({ 'plugins/tide/.claude-plugin/plugin.json': { name: 'tide', userConfig: { region } } })
    await agent('claude', 'plugin', 'marketplace', 'add', shopUrl)
    await agent('claude', 'plugin', 'install', 'tide@shop', '--config', 'region=hush')

    await sandbox.json('plugin', 'adopt', 'tide', '--yes')
    expect((await converse('claude', sandbox, { steps: [{ shell: 'true' }] })).ran).toEqual(['1.0.0 hush 1'])
    expect(await filesHolding(sandbox.gatehouse, ['hush'])).toEqual([])

    await sandbox.json('plugin', 'configure', 'tide', 'region', 'other')
    expect((await sandbox.json('eject'))[0]).toContain('Enter these secrets there again: Region.')
    expect(await keyring.items()).toEqual([])
  },
)
