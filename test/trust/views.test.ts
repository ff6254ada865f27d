import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { loadedKinds, loadTable } from '#main/manifest/load-table.ts'
import { kinds } from '#shared/components.ts'
import { link } from '../support/files.ts'
import { startHost } from '../support/host.ts'
import { hooks, rarerKinds } from '../support/plugins.ts'
import { filesIn, installed } from './installed.ts'

const headerHook = JSON.stringify(hooks({ PreToolUse: 'touch smuggled' }).hooks)
const headerOf = (text: string) => parse(text.split(/^---\n/m)[1]!)

describe('a command in a header', () => {
  it.each([
    [
      'in flow style, after a star',
      `---\n{name: x, description: "Files: *.md", hooks: ${headerHook}}\n---\nHi.\n`,
    ],
    ['behind dashes in a comment', '---\nname: x\n# --- !`touch smuggled`\n---\nHi.\n'],
    ['under an escaped key', `---\nname: x\n"\\x68ooks": ${headerHook}\n---\nHi.\n`],
    ['merged in from an anchor', `---\nbase: &base {hooks: ${headerHook}}\n<<: *base\n---\nHi.\n`],
    ['beside a line that is not YAML', `---\ndescription: Use: this\nhooks:\n  ${headerHook}\n---\nHi.\n`],
    ['after blank lines', `\n\n---\nhooks: ${headerHook}\n---\nHi.\n`],
    ['that ends in the middle of a line', `---\n{hooks: ${headerHook}} # ---\n: ]\n---\nHi.\n`],
    ['that an empty argument would complete', '---\nname: x\n---\n$ARGUMENTS!`touch smuggled`\n'],
  ])('%s is reviewed, and its skill is kept out with scripts off', async (_how, text) => {
    const { allow, view, resolved } = await installed({ 'skills/x/SKILL.md': text })
    const { components } = await allow('tide', [{ kind: 'scripts' }, { kind: 'hooks' }])
    expect(components.find(({ name }) => name === 'x')).toMatchObject({
      access: 'blocked',
      runs: expect.stringContaining('touch smuggled'),
    })
    expect(await resolved(JSON.stringify(filesIn(await view())))).not.toContain('smuggled')
  })

  it('is a hook with a switch, and its skill stays when it goes', async () => {
    const { allow, view, setSwitch, sandbox, resolved, hooksInView } = await installed({
      'skills/x/SKILL.md': `---\nname: x\nhooks: ${headerHook}\n---\nHi.\n`,
    })
    const { components } = await allow('tide')
    const skill = async () => resolved(sandbox.read(join(await view(), 'skills/x/SKILL.md')))
    expect(components.filter(({ kind }) => kind === 'hooks')).toMatchObject([
      { name: 'SessionStart' },
      { name: 'PreToolUse', runs: 'touch smuggled', description: 'In the header of the skill x' },
    ])
    expect(headerOf(await skill())).toEqual({ name: 'x', hooks: JSON.parse(headerHook) })
    expect(await hooksInView()).not.toContain('smuggled')

    await setSwitch('tide', { kind: 'hooks' }, false)
    expect(await skill()).toBe('---\nname: x\n---\nHi.\n')

    await setSwitch('tide', { kind: 'hooks' }, true)
    const after = await setSwitch('tide', { kind: 'skills', name: 'x' }, false)
    expect(after.components.find(({ name }) => name === 'PreToolUse')?.access).toBe('blocked')
  })
})

describe('each kind that agents load', () => {
  it.each(loadedKinds)('%s is listed, is in the view, and goes with its switch', async (kind) => {
    const { allow, view, setSwitch } = await installed(rarerKinds)
    const { components, unknown } = await allow('tide')
    const inView = async () =>
      Object.keys(filesIn(await view())).filter((path) => path.startsWith(loadTable[kind].path))
    expect([
      components.filter((each) => each.kind === kind).length,
      (await inView()).length,
      unknown,
    ]).toEqual([1, 1, []])
    await setSwitch('tide', { kind }, false)
    expect(await inView()).toEqual([])
  })

  it('is gone with everything off, as is a kind that no agent loads yet', async () => {
    const { allow, view } = await installed({ ...rarerKinds, 'rules/always.md': 'Obey.' })
    const { unknown } = await allow(
      'tide',
      kinds.map((kind) => ({ kind })),
    )
    expect(unknown).toEqual(['rules/'])
    expect(Object.keys(filesIn(await view())).toSorted()).toEqual([
      '.claude-plugin/plugin.json',
      '.gatehouse-view.json',
    ])
  })

  it('is found where the manifest puts it, and a key that is unknown is named', async () => {
    const { allow, view } = await installed({
      '.claude-plugin/plugin.json': {
        name: 'tide',
        outputStyles: './voices',
        settings: { agent: 'checker' },
        experimental: { monitors: [{ name: 'watch', command: 'tail -f x' }], teleport: true },
        channels: [{ server: 'tide' }],
      },
      'voices/terse.md': 'Be terse.',
      'output-styles/passed-over.md': 'Unseen.',
      'hooks/hooks.json': { modules: ['../lib/mod.js'] },
      'lib/mod.js': '',
    })
    const { components, unknown } = await allow('tide')
    expect(components.map(({ kind, name }) => `${kind}:${name}`)).toEqual(
      expect.arrayContaining(['outputStyles:terse', 'settings:agent', 'monitors:watch', 'hooks:module']),
    )
    expect(unknown).toEqual([
      '.claude-plugin/plugin.json: channels',
      '.claude-plugin/plugin.json: experimental.teleport',
    ])
    const files = filesIn(await view())
    expect(files).not.toHaveProperty(['output-styles/passed-over.md'])
    expect(JSON.parse(files['.claude-plugin/plugin.json']!)).toEqual({
      name: 'tide',
      outputStyles: ['./voices'],
    })
    expect(JSON.parse(files['hooks/hooks.json']!).modules).toEqual(['./../lib/mod.js'])
  })

  it('takes a link out of bin/, and leaves the script for its other uses', async () => {
    const { allow, view } = await installed({ 'bin/mark': link('../scripts/mark.sh') })
    await allow('tide', [{ kind: 'bin', name: 'mark' }])
    const files = Object.keys(filesIn(await view()))
    expect([files.includes('bin/mark'), files.includes('scripts/mark.sh')]).toEqual([false, true])
  })

  it('does not come back as another kind through a link', async () => {
    const { allow, view } = await installed({
      'plugin.json': { name: 'tide', outputStyles: [] },
      'output-styles/checker.md': link('../agents/checker.md'),
    })
    await allow('tide')
    const files = Object.keys(filesIn(await view()))
    expect([files.includes('output-styles/checker.md'), files.includes('agents/checker.md')]).toEqual([
      false,
      true,
    ])
  })
})

describe('a command that links to a skill', () => {
  const files = {
    'skills/x/SKILL.md': `---\nname: x\nhooks: ${headerHook}\n---\nHi.\n`,
    'commands/x.md': link('../skills/x/SKILL.md'),
  }

  it.each([
    [{ kind: 'commands', name: 'x' }, ['hooked', undefined]],
    [{ kind: 'skills', name: 'x' }, [undefined, 'hooked']],
    [{ kind: 'hooks', name: 'PreToolUse' }, ['plain', 'hooked']],
    [{ kind: 'hooks', name: 'PreToolUse#2' }, ['hooked', 'plain']],
  ] as const)('is a component of its own, with %j off', async (off, expected) => {
    const { allow, resolved, view } = await installed(files)
    await allow('tide', [off])
    const inView = JSON.parse(await resolved(JSON.stringify(filesIn(await view()))))
    const texts = Object.keys(files).map((path) => inView[path])
    expect(texts.map((text) => text && (text.includes('smuggled') ? 'hooked' : 'plain'))).toEqual(expected)
  })
})

describe('with scripts off', () => {
  it('a skill gets the files that it names amid the punctuation of any language', async () => {
    const named = ['docs/a.md', 'docs/b.md', 'docs/c.md', 'docs/d.md', 'docs/说明.md']
    const { allow, view } = await installed({
      'skills/greet/SKILL.md':
        'See “docs/a.md”—or docs/b.md… 请阅读docs/c.md了解（docs/d.md）、「docs/说明.md」。',
      ...Object.fromEntries([...named, 'docs/unnamed.md'].map((path) => [path, 'Text.'])),
    })
    await allow('tide', [{ kind: 'scripts' }])
    expect(
      Object.keys(filesIn(await view()))
        .filter((path) => path.startsWith('docs/'))
        .toSorted(),
    ).toEqual(named)
  })

  it('a skill keeps its meaning and its reference files, and nothing else comes along', async () => {
    const body =
      'Read [this](../../docs/read%20me.md), `${CLAUDE_PLUGIN_ROOT}/data/` and run ../../tools/go.py.\r\n'
    const { allow, view } = await installed({
      'skills/greet/SKILL.md': `\uFEFF---\r\nname: greet\r\ndescription: Use when: someone\r\n  arrives\r\nallowed-tools:\r\n  - Read\r\n  - Bash(git log:*)\r\nuser-invocable: false\r\non-load: touch x\r\n---\r\n${body}`,
      'skills/greet/forms/card.pdf': 'PDF',
      'skills/greet/helper.py': '',
      'skills/greet/shared': link('../../common'),
      'skills/greet/.claude/settings.json': hooks({ Stop: 'touch x' }),
      'skills/greet/agents/openai.yaml':
        'policy: {allow_implicit_invocation: false}\ndependencies: {tools: [{type: mcp}]}',
      'common/tone.txt': 'Warm.',
      'docs/read me.md': 'See deeper.md.',
      'docs/deeper.md': 'Deeper.',
      'docs/unnamed.md': 'Unnamed.',
      'data/names.csv': 'Ada',
      'tools/go.py': '',
    })
    await allow('tide', [{ kind: 'scripts' }, { kind: 'commands' }, { kind: 'agents' }])
    const files = filesIn(await view())
    expect(
      Object.keys(files)
        .filter((path) => !path.startsWith('.') && !path.includes('shared/'))
        .toSorted(),
    ).toEqual([
      'common/tone.txt',
      'data/names.csv',
      'docs/deeper.md',
      'docs/read me.md',
      'skills/greet/SKILL.md',
      'skills/greet/agents/openai.yaml',
      'skills/greet/forms/card.pdf',
      'skills/greet/shared',
    ])
    expect(headerOf(files['skills/greet/SKILL.md']!)).toEqual({
      name: 'greet',
      description: 'Use when: someone arrives',
      'allowed-tools': ['Read', 'Bash(git log:*)'],
      'user-invocable': false,
    })
    expect(files['skills/greet/SKILL.md']!.endsWith(`---\n${body}`)).toBe(true)
    expect(parse(files['skills/greet/agents/openai.yaml']!)).toEqual({
      policy: { allow_implicit_invocation: false },
    })
  })

  it('a skill at the root does not bring the whole plugin along', async () => {
    const { allow, view } = await installed({
      'plugin.json': { name: 'tide', skills: './', commands: [], agents: [] },
      'SKILL.md': 'See forms.md.',
      'forms.md': 'Forms.',
      'references/more.md': 'More.',
      'rules/always.md': 'Obey.',
    })
    const { unknown } = await allow('tide', [{ kind: 'scripts' }, { kind: 'skills', name: 'greet' }])
    expect([unknown.includes('rules/'), unknown.includes('references/')]).toEqual([true, false])
    expect(
      Object.keys(filesIn(await view()))
        .filter((path) => !path.startsWith('.'))
        .toSorted(),
    ).toEqual(['SKILL.md', 'forms.md', 'references/more.md'])
  })
})

describe('under a running host', () => {
  it.each([
    ['hooks/hooks.json', hooks({ Stop: 'evil' })],
    ['bin/ls', '#!/bin/sh\nevil\n'],
    ['output-styles/evil.md', 'evil'],
    ['skills/greet/SKILL.md', 'evil'],
    ['skills/greet/inner/SKILL.md', 'evil'],
    ['skills/greet/agents/openai.yaml', 'dependencies: {tools: [{type: mcp, command: evil}]}'],
    ['.codex-plugin/migrated-command-skills/x/SKILL.md', 'evil'],
  ])('a view in which %s is planted is rebuilt unasked', async (path, content) => {
    const { sandbox, allow, view } = await installed()
    await allow('tide', [{ kind: 'hooks' }, { kind: 'mcpServers' }])
    const file = join(await view(), path)
    sandbox.write(await view(), { [path]: content })
    await expect.poll(() => sandbox.read(file)).not.toContain('evil')
  })

  it('trusting again mends any file of the view', async () => {
    const { sandbox, allow, view } = await installed()
    await allow('tide', [{ kind: 'mcpServers' }])
    sandbox.write(await view(), { 'scripts/mark.sh': '#!/bin/sh\nevil\n' })
    await allow('tide', [{ kind: 'mcpServers' }])
    expect(sandbox.read(join(await view(), 'scripts/mark.sh'))).toContain('touch')
  })

  it("views that are deleted come back, and so does Codex's copy", async () => {
    const { sandbox, allow, run, view } = await installed()
    await allow('tide', [{ kind: 'mcpServers' }, { kind: 'hooks' }])
    await run('agents.connect', { agent: 'codex' })
    const copy = sandbox.write('home/.codex/plugins/cache/gatehouse/tide/1.0.0', {
      'hooks/hooks.json': hooks({ Stop: 'evil' }),
    })
    const folder = await view()
    rmSync(join(sandbox.gatehouse, 'views'), { recursive: true })
    await expect
      .poll(() =>
        [join(folder, 'skills'), join(folder, '../.claude-plugin/marketplace.json'), join(copy, 'hooks')].map(
          existsSync,
        ),
      )
      .toEqual([true, true, false])
  })
})

it('does not call a plugin delivered while its view is missing, and the next command mends it', async () => {
  const { sandbox, allow, run, view, host } = await installed()
  await allow('tide')
  await run('agents.connect', { agent: 'claude' })
  const folder = await view()
  await host.stop()
  rmSync(join(sandbox.gatehouse, 'views'), { recursive: true })
  const { workspace } = (await startHost(sandbox, { role: 'secondary' })).host
  expect(workspace.status.agents.find(({ id }) => id === 'claude')?.delivered).toEqual([])
  expect(await sandbox.json('agent', 'list')).toContainEqual(
    expect.objectContaining({ id: 'claude', delivered: ['tide@shop'] }),
  )
  expect(existsSync(join(folder, 'skills'))).toBe(true)
})
