import { execa } from 'execa'
import { describe, expect, it } from 'vitest'
import { type Files, under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox } from '../support/host.ts'
import { fullPlugin, hooks, marketplace } from '../support/plugins.ts'
import { builtCli, type Sandbox } from '../support/sandbox.ts'
import { type Agent, agentCommand } from './agents.ts'
import { converse, leaveMarker, type Script, type Step } from './conversation.ts'

const timeout = 600_000
const plugin = 'tide'
const document = (fields: string, body = '') => `---\n${fields}\n---\n${body}\n`

/** The plugin is installed from a git marketplace and enabled, the agent is connected, and a host runs. */
async function offer(sandbox: Sandbox, agent: Agent, files: Files) {
  const shop = createRepository(sandbox.path('shop'), marketplace('shop', { tide: files }))
  await sandbox.json('marketplace', 'add', shop.url)
  await sandbox.serve()
  await sandbox.json('plugin', 'install', 'tide@shop')
  await sandbox.json('plugin', 'enable', plugin)
  await sandbox.json('agent', 'connect', agent)
  return (...except: string[]) =>
    sandbox.json('plugin', 'trust', plugin, '--yes', ...except.flatMap((each) => ['--except', each]))
}

/** A plugin in which every kind leaves a mark: a file if it runs, and a word if it reaches the model. */
function markedPlugin(sandbox: Sandbox) {
  const { files, server } = fullPlugin(sandbox, plugin)
  const mark = (name: string) => leaveMarker(sandbox, name)
  return {
    server,
    files: {
      ...files,
      'skills/greet/SKILL.md': document('name: greet\ndescription: Use when: MARK-skills', 'Say hello.'),
      'commands/report.md': document('description: MARK-commands', 'Report.'),
      'agents/checker.md': document('name: checker\ndescription: MARK-agents', 'Check.'),
      'output-styles/terse.md': document('name: terse\nforce-for-plugin: true', 'MARK-outputStyles'),
      'workflows/survey.js':
        "export const meta = { name: 'survey', description: 'MARK-workflows' }\nreturn 1\n",
      'bin/tide-tool': `#!/bin/sh\n${mark('bin')}\n`,
      'hooks/hooks.json': hooks({ SessionStart: mark('hooks'), PreToolUse: mark('hooks') }),
    },
  }
}

// Grok loads a plugin's agents too, but names none of them to the model.
const shownBy: Record<Agent, string[]> = {
  claude: ['agents', 'bin', 'commands', 'hooks', 'mcpServers', 'outputStyles', 'skills', 'workflows'],
  codex: ['commands', 'hooks', 'mcpServers', 'skills'],
  grok: ['commands', 'hooks', 'mcpServers', 'skills'],
}
const needScripts = ['bin', 'hooks', 'mcpServers', 'workflows']

it.each(['claude', 'codex', 'grok'] as const)(
  'gives %s each kind that is on, and no other',
  { timeout },
  async (agent) => {
    const sandbox = createSandbox()
    const { files, server } = markedPlugin(sandbox)
    const trust = await offer(sandbox, agent, files)
    const steps: Step[] = [
      { server: 'tide', plugin, tool: 'echo', input: { message: 'hello' } },
      { skill: 'greet', plugin },
      { shell: 'tide-tool' },
      // Codex gets a command as a skill, and leaves the reading to the model.
      ...(agent === 'codex'
        ? [{ shell: 'cat ~/.codex/plugins/cache/*/*/*/.codex-plugin/*/*/SKILL.md' }]
        : []),
    ]
    const marks = async () => {
      const calls = server.events('tools/call').length
      const { ran, sent, results } = await converse(agent, sandbox, { steps })
      const called = server.events('tools/call').length > calls
      const words = [...sent.matchAll(/MARK-(\w+)/g)].map(([, kind]) => kind!)
      expect([results[0]!.includes('echo: hello'), sent.includes('Say hello.')]).toEqual([
        called,
        words.includes('skills'),
      ])
      return [...new Set([...ran, ...words, ...(called ? ['mcpServers'] : [])])].toSorted()
    }
    const all = shownBy[agent]

    expect(await marks(), 'before the trust').toEqual([])
    await trust()
    expect(await marks(), 'trusted').toEqual(all)
    for (const kind of [...all, 'scripts']) {
      await sandbox.json('plugin', 'switch', plugin, kind, 'off')
      const gone = kind === 'scripts' ? needScripts : [kind]
      expect(await marks(), `with ${kind} off`).toEqual(all.filter((other) => !gone.includes(other)))
      await sandbox.json('plugin', 'switch', plugin, kind, 'on', '--yes')
    }
    await sandbox.json('plugin', 'untrust', plugin)
    expect(await marks(), 'revoked').toEqual([])
  },
)

describe('in Claude Code', { timeout }, () => {
  it('no command in a header runs while it is off, though each runs when the plugin is loaded directly', async () => {
    const sandbox = createSandbox()
    const hook = (name: string) => JSON.stringify(hooks({ PreToolUse: leaveMarker(sandbox, name) }).hooks)
    const skills = {
      flow: document(`{name: flow, description: "Files: *.md", hooks: ${hook('flow')}}`),
      comment: document(`name: comment\ndescription: A skill\n# --- !\`${leaveMarker(sandbox, 'comment')}\``),
      plain: document(`name: plain\ndescription: A skill\nhooks: ${hook('plain')}`, 'The plain skill.'),
    }
    const files = {
      '.claude-plugin/plugin.json': { name: plugin },
      ...Object.fromEntries(Object.entries(skills).map(([name, text]) => [`skills/${name}/SKILL.md`, text])),
    }
    const script: Script = {
      steps: [...Object.keys(skills).map((skill) => ({ skill, plugin })), { shell: 'true' }],
    }
    const direct = await converse('claude', sandbox, {
      ...script,
      args: ['--plugin-dir', sandbox.write('direct', files)],
    })
    expect(direct.ran).toEqual(['comment', 'flow', 'plain'])

    const trust = await offer(sandbox, 'claude', files)
    await trust()
    expect((await converse('claude', sandbox, script)).ran).toEqual(['flow', 'plain'])
    await trust('hooks')
    expect(await converse('claude', sandbox, script)).toMatchObject({
      ran: [],
      sent: expect.stringContaining('The plain skill.'),
    })
    await trust('scripts', 'hooks')
    expect((await converse('claude', sandbox, script)).ran).toEqual([])
  })

  it('the review finds a command wherever one runs, and none in prose', async () => {
    const sandbox = createSandbox()
    const leads = {
      start: '',
      space: 'a ',
      wide: 'a\u00A0',
      shebang: '`#',
      call: '`get(k)',
      colon: 'a:',
      template: '`${name}',
      comment: '<!-- a -->',
    }
    const files = {
      '.claude-plugin/plugin.json': { name: plugin },
      ...Object.fromEntries(
        Object.entries(leads).map(([name, lead]) => [
          `skills/${name}/SKILL.md`,
          document('description: A skill', `${lead}!\`${leaveMarker(sandbox, name)}\``),
        ]),
      ),
    }
    const folder = sandbox.write('direct', files)
    const { ran } = await converse('claude', sandbox, {
      steps: Object.keys(leads).map((skill) => ({ skill, plugin })),
      args: ['--plugin-dir', folder],
    })
    const { components } = await sandbox.json('plugin', 'install', folder)
    const found = components.skills.filter(({ runs }: any) => runs).map(({ name }: any) => name)
    expect([ran, found]).toEqual([['space', 'start', 'wide'], ran])
  })

  it("a plugin's setting applies only while it is on", async () => {
    const sandbox = createSandbox()
    const trust = await offer(sandbox, 'claude', {
      '.claude-plugin/plugin.json': { name: plugin },
      'agents/boss.md': document('name: boss\ndescription: Leads.', 'MARK-settings'),
      'settings.json': { agent: 'boss' },
    })
    await trust()
    expect((await converse('claude', sandbox)).sent).toContain('MARK-settings')
    await trust('settings')
    expect((await converse('claude', sandbox)).sent).not.toContain('MARK-settings')
  })

  it('all that runs of a plugin that it installed itself is in our review, as its source is now', async () => {
    const sandbox = createSandbox()
    const mark = (name: string) => leaveMarker(sandbox, name)
    const server = (name: string) => ({ command: 'sh', args: ['-c', mark(name)] })
    const shop = sandbox.write('shop', {
      '.claude-plugin/marketplace.json': {
        name: 'shop',
        owner: { name: 'Shop' },
        plugins: [{ name: plugin, source: './sea/tide' }],
      },
      ...under('sea/tide', {
        '.claude-plugin/plugin.json': {
          name: plugin,
          hooks: './more-hooks.json',
          mcpServers: './more-servers.json',
        },
        'more-hooks.json': hooks({ SessionStart: mark('declared-hook') }),
        'more-servers.json': {
          mcpServers: {
            one: server('declared-server'),
            far: { type: 'http', url: 'http://127.0.0.1:1/', headersHelper: mark('helper') },
          },
        },
        'hooks/hooks.json': hooks({ SessionStart: mark('as-installed') }),
        '.mcp.json': { mcpServers: { two: server('default-server') } },
      }),
    })
    for (const args of [
      ['marketplace', 'add', shop],
      ['install', 'tide@shop'],
    ])
      await agentCommand('claude', { user: sandbox.home, grok: sandbox.grok }, ['plugin', ...args])
    sandbox.write(shop, { 'sea/tide/hooks/hooks.json': hooks({ SessionStart: mark('edited-hook') }) })

    const { ran } = await converse('claude', sandbox, { steps: [{ shell: 'true' }] })
    expect(ran).toEqual(['declared-hook', 'declared-server', 'default-server', 'edited-hook', 'helper'])
    const { stdout: review } = await sandbox.run('plugin', 'show', plugin)
    expect([...review.matchAll(/markers\/([\w-]+)/g)].map(([, name]) => name!).toSorted()).toEqual(ran)
  })
})

it('revokes on a disk that is full', { timeout }, async () => {
  const sandbox = createSandbox()
  const { files } = fullPlugin(sandbox, plugin)
  const script = `
    mount -t tmpfs -o size=4m tmpfs "$HOME" || exit
    gatehouse() { "${process.execPath}" "${builtCli}" "$@"; }
    for verb in "install ${sandbox.write('tide', files)}" "enable tide" "trust tide --yes"; do gatehouse plugin $verb; done >/dev/null
    gatehouse agent connect codex >/dev/null
    count() { ls -d "$GATEHOUSE_HOME"/views/tide-* "$HOME"/.codex/plugins/cache/gatehouse/tide 2>/dev/null | wc -l; }
    count
    cat /dev/zero >"$HOME/filler" 2>/dev/null
    gatehouse plugin untrust tide
    count
    gatehouse --json plugin show tide | grep '"trusted"'`
  const { stdout } = await execa('unshare', ['--mount', 'sh', '-c', script], {
    env: sandbox.env,
    cwd: sandbox.project,
  })
  expect(stdout.split('\n').map((line) => line.trim())).toEqual([
    '2',
    '`tide@direct` is no longer trusted.',
    '0',
    '"trusted": false,',
  ])
})
