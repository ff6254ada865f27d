import { expect, it } from 'vitest'
import { readPlugin, type ReadOptions } from '#main/manifest/read-plugin.ts'
import { unknownContent } from '#main/manifest/unknown.ts'
import { validatePlugin } from '#main/manifest/validate.ts'
import type { Files } from '../support/files.ts'
import { createSandbox } from '../support/host.ts'
import { hooks, rarerKinds } from '../support/plugins.ts'

const folder = (files: Files) => createSandbox().write('tide', files)
const servers = (command: string, name = command) => ({ mcpServers: { [name]: { command } } })
const everywhere: Files = {
  'skills/usual/SKILL.md': '',
  'commands/usual.md': '',
  'hooks/hooks.json': hooks({ Stop: 'usual' }),
  '.mcp.json': servers('usual'),
  'x/skills/extra/SKILL.md': '',
  'x/commands/extra.md': '',
  'x/hooks.json': hooks({ Stop: 'extra' }),
  'x/mcp.json': servers('extra'),
}
const declared = {
  skills: './x/skills',
  commands: './x/commands',
  hooks: './x/hooks.json',
  mcpServers: './x/mcp.json',
}
const manifest = { name: 'tide', ...declared }

/** By kind, what each component runs, or else its name. */
async function loaded(files: Files, options?: ReadOptions) {
  const { parts } = await readPlugin(folder({ ...everywhere, ...files }), options)
  return ['skills', 'commands', 'hooks', 'mcpServers'].map((wanted) =>
    parts
      .flatMap(({ component: { kind, name, runs } }) => (kind === wanted ? (runs ?? name) : []))
      .toSorted()
      .join(),
  )
}

const [both, extra, usual] = ['extra,usual', 'extra', 'usual']

it.each<[string, Files, ReadOptions, string[]]>([
  ["Claude Code's manifest", { '.claude-plugin/plugin.json': manifest }, {}, [both, extra, both, both]],
  ["Grok's manifest", { '.grok-plugin/plugin.json': manifest }, {}, [extra, extra, extra, extra]],
  ["Codex's manifest", { '.codex-plugin/plugin.json': manifest }, {}, [extra, extra, extra, extra]],
  ['a catalog entry', {}, { declared }, [both, both, both, both]],
  [
    "Claude Code's manifest, behind one that is silent",
    { 'plugin.json': { name: 'tide' }, '.claude-plugin/plugin.json': manifest },
    {},
    [both, extra, both, both],
  ],
  [
    "Claude Code's manifest, where Grok loads the folder",
    { '.claude-plugin/plugin.json': manifest },
    { loadedByGrok: true },
    [extra, extra, extra, extra],
  ],
  [
    "Codex's manifest, where Grok loads the folder",
    { '.codex-plugin/plugin.json': manifest },
    { loadedByGrok: true },
    [usual, usual, usual, usual],
  ],
  [
    'an entry with hooks for the same event',
    { '.claude-plugin/plugin.json': { name: 'tide' } },
    { declared: { hooks: hooks({ Stop: 'extra' }).hooks } },
    [usual, usual, extra, usual],
  ],
  [
    'an Agent Plugins manifest',
    {
      'plugin.json': { name: 'tide', $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json' },
      'mcp.json': servers('extra'),
    },
    {},
    [usual, usual, usual, both],
  ],
])('adds to the defaults or replaces them as %s does', async (_form, files, options, expected) => {
  expect(await loaded(files, options)).toEqual(expected)
})

it.each([
  ['.claude-plugin/plugin.json', 'inline'],
  ['.grok-plugin/plugin.json', 'usual'],
])('settles a clash of servers as the agent of %s does', async (file, winner) => {
  expect((await loaded({ [file]: { name: 'tide', ...servers('inline', 'usual') } }))[3]).toBe(winner)
})

it('reviews the commands of an object with all that they run and pre-approve', async () => {
  const commands = {
    ship: { source: './commands/usual.md', allowedTools: ['Bash'] },
    look: { content: 'See !`date`' },
    '../out': { content: 'Out.' },
    gone: { source: './gone.md' },
  }
  const { parts, warnings } = await readPlugin(
    folder({ 'commands/usual.md': 'Ship.', '.claude-plugin/plugin.json': { name: 'tide', commands } }),
  )
  expect(parts.map(({ component }) => component)).toMatchObject([
    { name: 'ship', file: 'commands/usual.md', preApproves: 'Bash', needsScripts: false },
    { name: 'look', runs: 'date', needsScripts: true },
  ])
  expect(warnings).toEqual([expect.stringContaining('parent folder'), expect.stringContaining('`gone`')])
})

it('loads monitors, settings, hook modules and dependencies without a finding', async () => {
  const root = folder({
    ...rarerKinds,
    '.claude-plugin/plugin.json': { name: 'tide', dependencies: ['reef', 'kelp@sea', { name: 'sand' }] },
    'hooks/hooks.json': { hooks: {}, modules: ['./watch.js'] },
    'hooks/watch.js': '',
  })
  const { parts, dependencies } = await readPlugin(root)
  expect(parts.map(({ component: { kind, name } }) => `${kind} ${name}`)).toEqual(
    expect.arrayContaining(['monitors watch', 'settings agent', 'hooks module']),
  )
  expect(dependencies).toEqual([{ name: 'reef' }, { name: 'kelp', marketplace: 'sea' }, { name: 'sand' }])
  expect(await validatePlugin(root, [])).toEqual([])
})

it('tells the author and the reviewer of what is not loaded', async () => {
  const root = folder({
    '.claude-plugin/plugin.json': { name: 'tide', agents: './team' },
    '.codex-plugin/plugin.json': { name: 'tide', hooks: './codex.json' },
    'team/helper.md': '',
    'codex.json': hooks({ Stop: 'true' }),
    'mcp.json': servers('stray'),
  })
  expect((await validatePlugin(root, [])).map(({ severity, file }) => `${severity} ${file}`)).toEqual([
    'warning .claude-plugin/plugin.json',
    'warning .codex-plugin/plugin.json',
    'warning mcp.json',
  ])
  expect(unknownContent(await readPlugin(root))).toEqual(
    expect.arrayContaining(['.codex-plugin/plugin.json: hooks', 'mcp.json']),
  )
})
