import { existsSync } from 'node:fs'
import { expect, it } from 'vitest'
import { installWithClaude } from '../support/agent-installs.ts'
import type { Files } from '../support/files.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks, marketplace, skillPlugin } from '../support/plugins.ts'

const manifest = (more = {}) => ({ '.claude-plugin/plugin.json': { name: 'tide', ...more } })
const command = (body: string) => `---\ndescription: A command\n---\n${body}\n`

async function offered(tide: Files) {
  const sandbox = createSandbox()
  const source = sandbox.write('shop', marketplace('shop', { tide, reef: skillPlugin('reef') }))
  const host = await startHost(sandbox, { role: 'one-shot' })
  await host.run('marketplaces.add', { source })
  await host.run('plugins.install', { plugin: 'tide' })
  const lines = async () => {
    const all = await host.run('plugins.readiness', { plugin: 'tide' })
    return Object.fromEntries(all.map(({ agent, reason }) => [agent, reason]))
  }
  const connect = async () => {
    for (const agent of ['grok', 'claude', 'codex']) await host.run('agents.connect', { agent })
  }
  return { sandbox, lines, connect, ...host }
}

it('names each step that is left, until none is', async () => {
  const userConfig = { team: { title: 'Team', required: true } }
  const { sandbox, lines, allow, run, connect } = await offered({
    ...manifest({ userConfig, dependencies: ['reef', 'kelp@sea'] }),
    'skills/note/SKILL.md': 'Notes.',
  })
  const needsKelp = 'Install kelp@sea, which it needs.'
  expect((await lines()).claude).toBe(
    `All of it will work. Enable it. Review and trust it. Set a value for Team (\`team\`). ${needsKelp} ` +
      'Enable and trust reef@shop, which it needs. Connect Claude Code.',
  )
  await run('marketplaces.add', {
    source: sandbox.write('sea', marketplace('sea', { kelp: skillPlugin('kelp') })),
  })
  await run('plugins.install', { plugin: 'kelp' })
  for (const plugin of ['tide', 'reef', 'kelp']) await allow(plugin)
  await run('plugins.configure', { plugin: 'tide', values: { team: 'blue' } })
  await connect()
  expect(await run('plugins.readiness', { plugin: 'tide' })).toMatchObject(
    ['grok', 'claude', 'codex'].map((agent) => ({ agent, works: 'all', ready: true })),
  )
  expect((await sandbox.run('plugin', 'show', 'tide')).stdout).toMatch(/^ +Codex +All of it will work\.$/m)
})

it('says what each agent will not load, and what it asks for before it runs hooks', async () => {
  const { lines, allow, connect, setSwitch } = await offered({
    ...manifest(),
    'commands/plain.md': command('Go.'),
    'commands/deep/args.md': command('Do $ARGUMENTS.'),
    'agents/checker.md': 'Checks.',
    'hooks/hooks.json': hooks({ Stop: 'true', Notification: 'true' }),
  })
  await allow('tide')
  await connect()
  expect(await lines()).toEqual({
    claude: 'All of it will work.',
    codex:
      'It will work, except for 1 command (args), 1 agent (checker), 1 hook (Notification). ' +
      'Its hooks stay silent until you approve them in Codex, with `/hooks`.',
    grok:
      'It will work, except for 1 command (args). ' +
      'Its hooks run only after `/reload-plugins`, in each new session.',
  })
  await setSwitch('tide', { kind: 'hooks' }, false)
  expect((await lines()).grok).toBe('It will work, except for 1 command (args), what is switched off here.')
})

it('says that Codex runs no hook of a file that it cannot read', async () => {
  const { lines } = await offered({
    ...manifest(),
    'hooks/hooks.json': { ...hooks({ Stop: 'true' }), modules: ['./watch.js'] },
    'hooks/watch.js': '',
  })
  expect((await lines()).codex).toBe('None of it will work. It holds nothing that this agent loads.')
})

it('names the profile that keeps a plugin from an agent', async () => {
  const { lines, allow, run, connect } = await offered(skillPlugin('tide'))
  await allow('tide')
  await connect()
  await run('profiles.create', { profile: 'bare' })
  await run('profiles.use', { profile: 'bare', agent: 'codex' })
  expect(await lines()).toMatchObject({
    claude: 'All of it will work.',
    codex: 'All of it will work. It is not in the profile `bare`.',
  })
})

it('tells the agents that load a plugin by themselves from one that is not given it', async () => {
  const sandbox = createSandbox()
  installWithClaude(sandbox, skillPlugin('tide'))
  const { run } = await startHost(sandbox, { role: 'one-shot' })
  expect(await run('plugins.readiness', { plugin: 'tide' })).toMatchObject([
    { agent: 'grok', works: 'all', ready: true },
    { agent: 'claude', works: 'all', ready: true },
    { agent: 'codex', works: 'none', reason: expect.stringContaining('Adopt it') },
  ])
})

it('says what holds back an agent that would load a plugin by itself', async () => {
  const sandbox = createSandbox()
  installWithClaude(sandbox, skillPlugin('tide'))
  sandbox.write(`${sandbox.grok}/plugins/reef`, skillPlugin('reef'))
  const { run } = await startHost(sandbox, { role: 'one-shot' })
  const readiness = (plugin: string) => run('plugins.readiness', { plugin })
  const heldBack = (cause: string) => ({
    works: 'all',
    ready: false,
    reason: `All of it will work. Not loaded now: ${cause}.`,
  })

  await run('plugins.setEnabled', { plugin: 'tide', enabled: false })
  expect(await readiness('tide')).toMatchObject([
    heldBack("Switched off in Grok's config"),
    heldBack('Not switched on in its user settings'),
    { agent: 'codex', works: 'none' },
  ])
  expect(await readiness('reef')).toMatchObject([
    heldBack('Off until you switch it on'),
    { agent: 'claude', works: 'none' },
    { agent: 'codex', works: 'none' },
  ])
  await run('plugins.setEnabled', { plugin: 'reef', enabled: true })
  expect((await readiness('reef'))[0]).toMatchObject({ agent: 'grok', works: 'all', ready: true })

  // Claude Code does not care who holds the name here.
  const { id } = await run('plugins.show', { plugin: 'tide' })
  sandbox.write(`${sandbox.grok}/plugins/tide`, skillPlugin('tide'))
  await run('host.refresh', {})
  expect((await readiness(id)).slice(0, 2)).toMatchObject([
    { ready: false, reason: expect.stringContaining('under this name instead') },
    heldBack('Not switched on in its user settings'),
  ])
})

it('gives Codex a skill for each command that is on, and keeps any other out of their folder', async () => {
  const { sandbox, allow, connect, host } = await offered({
    ...manifest(),
    'commands/on.md': command('Go.'),
    'commands/off.md': command('Stop.'),
  })
  await allow('tide', [{ kind: 'commands', name: 'off' }])
  await connect()
  const folder = 'home/.codex/plugins/cache/gatehouse/tide/local/.codex-plugin/migrated-command-skills'
  const has = (name: string) => existsSync(sandbox.path(folder, name, 'SKILL.md'))
  expect([has('source-command-on'), has('source-command-off')]).toEqual([true, false])

  await host.stop()
  sandbox.write(folder, { 'added/SKILL.md': 'Unreviewed.' })
  await (await startHost(sandbox)).host.refresh()
  await expect.poll(() => [has('source-command-on'), has('added')]).toEqual([true, false])
})
