import { describe, expect, it } from 'vitest'
import { installWithGrok } from '../support/agent-installs.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks } from '../support/plugins.ts'
import { filesIn, installed, updateTo } from './installed.ts'

const manifest = (more: object) => ({ '.claude-plugin/plugin.json': { name: 'tide', ...more } })
const offIn = ({ components }: any) =>
  components.filter(({ access }: any) => access !== 'allowed').map(({ kind, name }: any) => `${kind} ${name}`)

it('lists the agents that are on for Claude Code, and their folder for Grok', async () => {
  const { allow, view } = await installed({
    ...manifest({ agents: './team' }),
    'team/a.md': '',
    'team/b.md': '',
  })
  await allow('tide', [{ kind: 'agents', name: 'b' }])
  const files = filesIn(await view())
  expect(
    ['claude', 'grok'].map((agent) => JSON.parse(files[`.${agent}-plugin/plugin.json`]!).agents),
  ).toEqual([['./team/a.md'], ['./team']])
})

it('gives each command of an object its own switch, and keeps any other out of their folder', async () => {
  const commands = {
    ship: { source: './commands/report.md', argumentHint: 'port' },
    sail: { source: './commands/report.md' },
    look: { content: 'See !`date`' },
  }
  const { sandbox, allow, setSwitch, view, host } = await installed({
    ...manifest({ commands }),
    'commands/report.md': 'Read docs/how.md',
    'docs/how.md': 'How.',
    '.gatehouse-commands/shipped.md': 'Unreviewed.',
  })
  const inView = async () => Object.keys(filesIn(await view())).filter((path) => /commands\/|docs/.test(path))
  await allow('tide', [{ kind: 'commands', name: 'sail' }])
  const all = ['.gatehouse-commands/look.md', '.gatehouse-commands/ship.md', 'docs/how.md']
  expect((await inView()).toSorted()).toEqual(all)
  expect(filesIn(await view())[all[1]!]).toMatch(/argument-hint.*port[^]*Read docs/)

  sandbox.write(await view(), { '.gatehouse-commands/added.md': 'Unreviewed.' })
  await expect.poll(() => host.refresh().then(inView)).toHaveLength(all.length)
  await setSwitch('tide', { kind: 'scripts' }, false)
  expect((await inView()).toSorted()).toEqual(all.slice(1))
})

describe("a grant whose review went by Grok's rules", () => {
  const extra = {
    ...manifest({ hooks: './more.json', skills: './more', mcpServers: './servers.json' }),
    'more.json': hooks({ Stop: 'true' }),
    'more/extra/SKILL.md': 'Extra.',
    'servers.json': { mcpServers: {} },
  }
  const unseen = ['skills greet', 'hooks SessionStart', 'mcpServers tide']

  it.each([1, 2])('does not start the defaults that it left out, in format %i', async (version) => {
    const world = await installed({ ...extra, 'agents/old.md': 'Old.' })
    const { sandbox, tide } = world
    await world.allow('tide')
    await updateTo(world, { 'skills/fresh/SKILL.md': 'Fresh.', 'skills/greet': null })
    await world.host.stop()
    const { grants } = JSON.parse(sandbox.read('home/.gatehouse/grants.json'))
    for (const grant of Object.values<any>(grants)) grant.except = []
    sandbox.write(sandbox.gatehouse, { 'grants.json': { version, grants } })
    const starts = tide.server.starts()

    const { plugin, run, setSwitch, call } = await startHost(sandbox)
    expect(offIn(await plugin('tide'))).toEqual(['skills fresh', ...unseen.slice(1)])
    expect(offIn(await run('plugins.rollback', { plugin: 'tide' }))).toEqual(unseen)
    expect(tide.server.starts()).toBe(starts)
    await setSwitch('tide', { kind: 'mcpServers', name: 'tide' }, true)
    expect(await call('tide__echo')).toBe('echo: ')
  })

  it('does not start them when the plugin is adopted from Grok', async () => {
    const sandbox = createSandbox()
    installWithGrok(sandbox, { ...extra, 'hooks/hooks.json': hooks({ SessionStart: 'true' }) })
    const { allow, run } = await startHost(sandbox, { role: 'one-shot' })
    await allow('tide')
    expect(offIn(await run('plugins.adopt', { plugin: 'tide' }))).toEqual(['hooks SessionStart'])
  })
})

it('gives a server the defaults of its options, whatever their names, and keeps numbers in bounds', async () => {
  const userConfig = {
    max_tokens: { type: 'number', default: 4096, min: 1, max: 8192 },
    project_key: { type: 'string', default: 'TIDE' },
    guest_token: { type: 'string', sensitive: true, required: true, default: 'guest' },
  }
  const { sandbox, allow, run, root } = await installed(manifest({ userConfig }))
  const seen = sandbox.path('seen')
  const args = [
    '-c',
    `echo "$@" > ${seen}`,
    'sh',
    ...Object.keys(userConfig).map((key) => `\${user_config.${key}}`),
  ]
  sandbox.write(root, { '.mcp.json': { mcpServers: { tide: { command: 'sh', args } } } })
  await run('host.refresh', {})
  const { options } = await allow('tide')
  expect(options.map(({ sensitive, value }) => [sensitive, value])).toEqual([
    [false, '4096'],
    [false, 'TIDE'],
    [true, undefined],
  ])
  await run('tools.call', { tool: 'tide__echo', input: {} }).catch(() => {})
  await expect.poll(() => sandbox.read(seen)).toBe('4096 TIDE guest\n')

  const set = (value: string) => run('plugins.configure', { plugin: 'tide', values: { max_tokens: value } })
  await expect(set('0')).rejects.toThrow('at least 1')
  await expect(set('8193')).rejects.toThrow('at most 8192')
  expect((await set('8192')).options[0]!.value).toBe('8192')
})
