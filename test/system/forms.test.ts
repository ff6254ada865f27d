import { expect, it } from 'vitest'
import { type Files, link, under } from '../support/files.ts'
import { fixture, fixtureServer } from '../support/fixture.ts'
import { addSubmodule, createRepository } from '../support/git.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { type Agent, agentCommand, loadedBy } from './agents.ts'
import { converse, leaveMarker } from './conversation.ts'

const timeout = 120_000
const document = (name: string, body = `TEXT-${name}`) =>
  `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`

interface Form {
  files: Files
  entry?: object
}

/** Components in the default places and in others. A hook or a server leaves a marker that says which it is. */
function components(sandbox: Sandbox, plugin: string) {
  const hook = (name: string) => hooks({ SessionStart: leaveMarker(sandbox, `${plugin}-hook-${name}`) })
  const server = (name: string) => {
    const { folder } = fixture(sandbox, `${plugin}-${name}`)
    const start = `exec "${process.execPath}" "${fixtureServer}" "${folder}"`
    return { command: 'sh', args: ['-c', `${leaveMarker(sandbox, `${plugin}-server-${name}`)}; ${start}`] }
  }
  const documents = {
    'skills/usual/SKILL.md': document('usual'),
    'commands/plain.md': document('plain'),
    'commands/deep/down.md': document('down'),
    'agents/helper.md': document('helper'),
    'more/skills/extra/SKILL.md': document('extra'),
    'more/commands/other.md': document('other'),
    'more/agents/second.md': document('second'),
  }
  const files = { ...documents, 'hooks/hooks.json': hook('usual'), 'more/hooks.json': hook('extra') }
  const servers = {
    '.mcp.json': { mcpServers: { [`${plugin}a`]: server('usual'), [`${plugin}b`]: server('rival') } },
    'more/mcp.json': { mcpServers: { [`${plugin}b`]: server('extra') } },
  }
  return { hook, server, documents, files, servers }
}

const elsewhere = {
  skills: './more/skills',
  commands: './more/commands',
  hooks: './more/hooks.json',
}
const agents = ['./more/agents/second.md']
const mcpServers = './more/mcp.json'

function createShop(sandbox: Sandbox, forms: Record<string, Form>) {
  const plugins = Object.entries(forms).map(([name, { entry }]) => ({
    name,
    source: `./plugins/${name}`,
    ...entry,
  }))
  return createRepository(
    sandbox.path('shop'),
    Object.assign(
      {
        '.claude-plugin/marketplace.json': { name: 'shop', owner: { name: 'Shop' }, plugins },
        'skills/shared/SKILL.md': document('shared'),
        'skills/unlisted/SKILL.md': document('unlisted'),
        'common/shared/SKILL.md': document('shared'),
      },
      ...Object.entries(forms).map(([name, { files }]) => under(`plugins/${name}`, files)),
    ),
  )
}

async function installNatively(sandbox: Sandbox, agent: Agent, shop: string, names: string[]) {
  const verb = agent === 'codex' ? 'add' : 'install'
  sandbox.write('home/.codex', {})
  for (const args of [['marketplace', 'add', shop], ...names.map((name) => [verb, `${name}@shop`])]) {
    const homes = { user: sandbox.home, grok: sandbox.grok }
    const { exitCode, all } = await agentCommand(agent, homes, ['plugin', ...args])
    expect(exitCode, all).toBe(0)
  }
}

/** Trusts all that the installs have brought. */
async function installThroughUs(sandbox: Sandbox, agent: Agent, shop: string, names: string[]) {
  const { host, run, allow } = await startHost(sandbox, { role: 'one-shot' })
  await run('marketplaces.add', { source: shop })
  for (const name of names) await run('plugins.install', { plugin: `${name}@shop` })
  for (const { id } of host.workspace.status.plugins) await allow(id)
  await host.stop()
  await sandbox.serve()
  await sandbox.json('agent', 'connect', agent)
}

function claudeForms(sandbox: Sandbox): Record<string, Form> {
  const form = (name: string, manifest: object | undefined, files: Files, entry?: object) => ({
    [name]: {
      files: { ...files, ...(manifest && { '.claude-plugin/plugin.json': { name, ...manifest } }) },
      entry,
    },
  })
  const of = (name: string) => components(sandbox, name)
  const commands = {
    renamed: { source: './commands/plain.md', description: 'Described by the manifest' },
    inline: { content: 'TEXT-inline', description: 'Written in the manifest' },
  }
  return {
    ...form('extra', { ...elsewhere, agents, mcpServers }, { ...of('extra').files, ...of('extra').servers }),
    ...form('named', { commands, hooks: of('named').hook('inline').hooks }, of('named').files),
    ...form('entry', {}, of('entry').documents, { ...elsewhere, hooks: undefined, agents }),
    ...form('bare', undefined, of('bare').files, {
      ...elsewhere,
      hooks: of('bare').hook('inline').hooks,
      strict: false,
    }),
    ...form('several', elsewhere, {
      ...of('several').files,
      'plugin.json': { name: 'several' },
      '.codex-plugin/plugin.json': { name: 'several', hooks: './codex.json' },
      'codex.json': of('several').hook('codex'),
    }),
    ...form('linked', {}, { skills: link('../../common') }),
    ...form('module', {}, {}),
    ...form('bundle', { dependencies: ['library'] }, { 'SKILL.md': document('bundle') }),
    ...form('library', {}, { 'skills/lent/SKILL.md': document('lent') }),
    ...form('divided', undefined, {}, { source: './', strict: false, skills: ['./skills/shared'] }),
  }
}

it('gives Claude Code what a native install of each form does', { timeout }, async () => {
  const experience = async (install: typeof installNatively, source: 'folder' | 'url') => {
    const sandbox = createSandbox()
    const forms = claudeForms(sandbox)
    const shop = createShop(sandbox, forms)
    const module = createRepository(sandbox.path('module'), { 'pinned/SKILL.md': document('pinned') })
    addSubmodule(shop, 'plugins/module/skills', module, '../module')
    const names = Object.keys(forms).filter((name) => name !== 'library')
    await install(sandbox, 'claude', shop[source], names)

    const steps = ['renamed', 'inline'].map((skill) => ({ skill, plugin: 'named' }))
    const { output, ran, sent } = await converse('claude', sandbox, { steps })
    const init = JSON.parse(output.split('\n').find((line) => line.includes('"subtype":"init"'))!)
    const ofPlugins = (list: string[]) => list.filter((name) => /^\w+:/.test(name)).toSorted()
    return {
      skills: ofPlugins(init.skills),
      commands: ofPlugins(init.slash_commands),
      agents: ofPlugins(init.agents),
      servers: ofPlugins(init.mcp_servers.map(({ name, status }: any) => `${name} ${status}`)),
      errors: init.plugin_errors,
      ran,
      texts: [...new Set(sent.match(/TEXT-\w+|\w+ (?:by|in) the manifest/g))].toSorted(),
    }
  }
  const [native, ours] = await Promise.all([
    experience(installNatively, 'folder'),
    experience(installThroughUs, 'url'),
  ])
  expect(native).toMatchObject({
    skills: expect.arrayContaining(['extra:usual', 'linked:shared', 'module:pinned', 'library:lent']),
    ran: expect.arrayContaining(['extra-hook-usual', 'extra-server-usual', 'extra-server-extra']),
    texts: ['Described by the manifest', 'TEXT-inline', 'TEXT-plain', 'Written in the manifest'],
    errors: undefined,
  })
  expect(ours).toEqual(native)
})

it('gives Codex what a native install of its own forms does', { timeout }, async () => {
  const experience = async (install: typeof installNatively) => {
    const sandbox = createSandbox()
    const [own, open, usual] = ['own', 'open', 'usual'].map((name) => components(sandbox, name))
    const schema = 'https://agent-plugins.org/schemas/1.0.0'
    const forms = {
      own: {
        files: {
          ...own!.files,
          ...own!.servers,
          '.codex-plugin/plugin.json': { name: 'own', ...elsewhere, mcpServers },
        },
      },
      open: {
        files: {
          'plugin.json': { $schema: `${schema}/plugin.schema.json`, name: 'open' },
          'mcp.json': {
            $schema: `${schema}/mcp.schema.json`,
            mcpServers: { open: { type: 'stdio', command: 'sh', args: ['${PLUGIN_ROOT}/start.sh'] } },
          },
          'start.sh': open!.server('root').args[1]!,
        },
      },
      usual: {
        files: {
          ...usual!.documents,
          '.claude-plugin/plugin.json': { name: 'usual' },
          'commands/with-arguments.md': document('with-arguments', 'Do $ARGUMENTS.'),
        },
      },
    }
    await install(sandbox, 'codex', createShop(sandbox, forms).folder, Object.keys(forms))
    const shell = 'cat ~/.codex/plugins/cache/*/usual/*/.codex-plugin/*/source-command-plain/SKILL.md'
    const { ran, results } = await converse('codex', sandbox, { steps: [{ shell }] })
    const { skills, servers } = await loadedBy.codex(sandbox)
    return {
      skills: skills.split(',').toSorted(),
      servers: servers.filter((name) => name !== 'gatehouse').toSorted(),
      hooks: ran.filter((name) => name.includes('-hook-')),
      command: /---.*/s.exec(results[0]!)?.[0],
    }
  }
  const [native, ours] = await Promise.all([installNatively, installThroughUs].map(experience))
  expect(native).toMatchObject({
    skills: expect.arrayContaining(['own:extra', 'usual:source-command-deep-down']),
    servers: ['open', 'ownb'],
    hooks: ['own-hook-extra'],
    command: expect.stringContaining('TEXT-plain'),
  })
  expect(ours).toEqual(native)
})

it('gives Claude Code and Grok a folder of agents, and commands from an object', { timeout }, async () => {
  const sandbox = createSandbox()
  const manifest = {
    name: 'tide',
    agents: './more/agents',
    commands: { inline: { content: 'Go.', description: 'TEXT-inline' } },
  }
  const files = { ...components(sandbox, 'tide').documents, '.claude-plugin/plugin.json': manifest }
  await installThroughUs(sandbox, 'claude', createShop(sandbox, { tide: { files } }).folder, ['tide'])
  expect((await converse('claude', sandbox)).sent.match(/tide:(?:second|helper)/g)).toContain('tide:second')

  await sandbox.json('agent', 'connect', 'grok')
  const homes = { user: sandbox.home, grok: sandbox.grok }
  const { stdout } = await agentCommand('grok', homes, ['inspect', '--json'], { env: sandbox.env })
  expect(stdout).toMatch(/second/)
  expect(stdout).toMatch(/TEXT-inline/)
  expect(stdout).not.toMatch(/About helper|About plain/)
})
