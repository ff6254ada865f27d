import { readFileSync } from 'node:fs'
import { type Files, under } from './files.ts'
import { fixture, fixtureServer } from './fixture.ts'
import type { Sandbox } from './sandbox.ts'

/** A plugin with a component of every common kind. Its server leaves the marks of a fixture, and its script `marker`. */
export function fullPlugin(sandbox: Sandbox, name: string, behaviour: object = {}) {
  const server = fixture(sandbox, name, behaviour)
  const marker = sandbox.path(`${name}.script-ran`)
  const files: Files = {
    '.claude-plugin/plugin.json': { name, version: '1.0.0', description: `The ${name} plugin.` },
    'README.md': `# ${name}\n\nDoes a little of everything.\n`,
    'skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets people.\n---\nSay hello.\n',
    'commands/report.md': '---\ndescription: Writes a report.\n---\nReport on $ARGUMENTS.\n',
    'agents/checker.md': '---\nname: checker\ndescription: Checks things.\n---\nCheck it.\n',
    'hooks/hooks.json': hooks({ SessionStart: '"${CLAUDE_PLUGIN_ROOT}/scripts/mark.sh"' }),
    'scripts/mark.sh': `#!/bin/sh\ntouch '${marker}'\n`,
    'server.mjs': readFileSync(fixtureServer, 'utf8'),
    '.mcp.json': {
      mcpServers: { [name]: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs', server.folder] } },
    },
    '.lsp.json': { tongue: { command: 'tongue-server' } },
  }
  return { name, files, server, marker }
}

/** One component of each kind that `fullPlugin` lacks. */
export const rarerKinds: Files = {
  'output-styles/terse.md': '---\nname: terse\nforce-for-plugin: true\n---\nBe terse.\n',
  'bin/tide-tool': '#!/bin/sh\n',
  'monitors/monitors.json': [{ name: 'watch', description: 'Watches the log.', command: 'tail -f tide.log' }],
  'workflows/survey.js': "export const meta = { name: 'survey', description: 'Surveys the shore.' }\n",
  'settings.json': { agent: 'checker' },
  'themes/dusk.json': { name: 'Dusk', base: 'dark' },
  '.app.json': { apps: { charts: { id: 'connector_charts' } } },
}

export function hooks(commands: Record<string, string | string[]>) {
  const groups = (list: string | string[]) =>
    [list].flat().map((command) => ({ hooks: [{ type: 'command', command }] }))
  return { hooks: Object.fromEntries(Object.entries(commands).map(([event, list]) => [event, groups(list)])) }
}

export function skillPlugin(name: string, more: Files = {}): Files {
  return { 'plugin.json': { name, version: '1.0.0' }, 'skills/note/SKILL.md': 'Takes a note.\n', ...more }
}

/** A marketplace that holds `plugins` itself, and lists `entries` after them. */
export function marketplace(name: string, plugins: Record<string, Files>, entries: unknown[] = []): Files {
  const held = Object.keys(plugins).map((plugin) => ({ name: plugin, source: `./plugins/${plugin}` }))
  return Object.assign(
    { '.grok-plugin/marketplace.json': { name, plugins: [...held, ...entries] } },
    ...Object.entries(plugins).map(([plugin, files]) => under(`plugins/${plugin}`, files)),
  )
}
