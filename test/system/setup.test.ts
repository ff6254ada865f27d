import { expect, it } from 'vitest'
import { copyProject } from '../setup/team.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox } from '../support/host.ts'
import { fullPlugin, hooks, marketplace } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { converse } from './conversation.ts'

it(
  'Claude Code loads the same from a saved home and from an empty one that applied its file',
  { timeout: 180_000 },
  async () => {
    const [first, second] = [createSandbox(), createSandbox()]
    const mark = (name: string) => `touch "$CLAUDE_PROJECT_DIR/../markers/${name}"`
    const tide = {
      ...fullPlugin(first, 'tide', { tools: ['echo', 'drop'] }).files,
      '.lsp.json': null,
      'hooks/hooks.json': hooks({ PreToolUse: mark('on'), PostToolUse: mark('off') }),
    }
    const shop = createRepository(first.path('shop'), marketplace('shop', { tide }))
    await first.json('marketplace', 'add', shop.url)
    for (const verb of [
      ['install'],
      ['enable'],
      ['trust', '--yes', '--except', 'hooks:PostToolUse', '--except', 'agents'],
    ])
      await first.json('plugin', ...verb, 'tide')
    await first.json('tool', 'policy', 'tide__drop', 'deny')
    await first.json('setup', 'save')
    shop.commit({
      'plugins/tide/skills/greet/SKILL.md': '---\nname: greet\ndescription: Moved.\n---\nMoved on.\n',
    })
    copyProject(first, second)
    await second.json('setup', 'apply', '--yes')
    await second.json('setup', 'check')

    async function loadedIn(sandbox: Sandbox) {
      await sandbox.json('agent', 'connect', 'claude')
      sandbox.onDispose(() => sandbox.run('stop'))
      const steps = [
        { skill: 'greet', plugin: 'tide' },
        { server: 'tide', plugin: 'tide', tool: 'echo', input: { message: 'Heard.' } },
      ]
      const { output, sent, ran, results } = await converse('claude', sandbox, { steps })
      const init = JSON.parse(output.split('\n').find((line) => line.includes('"subtype":"init"'))!)
      const ours = (names: string[]) => names.filter((name) => name.includes('tide')).toSorted()
      return {
        // Its first line may come before the server is ready.
        tools: [...new Set(sent.match(/mcp__plugin_tide\w+/g))],
        commands: ours(init.slash_commands),
        agents: ours(init.agents),
        skill: /Say hello\.|Moved on\./.exec(sent)?.[0],
        answered: results[1]?.includes('Heard.'),
        ran,
      }
    }
    const expected = {
      tools: ['mcp__plugin_tide_tide__echo'],
      commands: ['tide:greet', 'tide:report'],
      agents: [],
      skill: 'Say hello.',
      answered: true,
      ran: ['on'],
    }
    expect([await loadedIn(first), await loadedIn(second)]).toEqual([expected, expected])
  },
)
