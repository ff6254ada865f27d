import { expect, it } from 'vitest'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks } from '../support/plugins.ts'
import { converse, leaveMarker } from './conversation.ts'

it.each(['claude', 'codex', 'grok'] as const)(
  "%s loads the skills and runs the hooks of a project's profile there, and of its own elsewhere",
  { timeout: 180_000 },
  async (agent) => {
    const sandbox = createSandbox()
    const { run, allow } = await startHost(sandbox, { role: 'one-shot' })
    const names = ['both', 'general', 'local', 'neither']
    for (const name of names) {
      const plugin = sandbox.write(name, {
        '.claude-plugin/plugin.json': { name },
        [`skills/skill-of-${name}/SKILL.md`]: `---\nname: skill-of-${name}\ndescription: A skill.\n---\nDo it.\n`,
        'hooks/hooks.json': hooks({ PreToolUse: leaveMarker(sandbox, name) }),
      })
      await run('plugins.install', { plugin })
      await allow(name)
    }
    for (const profile of ['general', 'local']) {
      await run('profiles.create', { profile })
      await run('profiles.edit', { profile, add: ['plugin:both', `plugin:${profile}`] })
    }
    // Codex reads the settings only of a project that it trusts.
    sandbox.write(sandbox.home, {
      '.codex/config.toml': `[projects."${sandbox.project}"]\ntrust_level = "trusted"\n`,
    })
    await sandbox.json('agent', 'connect', agent)
    await sandbox.json('profile', 'use', 'general', '--agent', agent)
    const { stderr } = await sandbox.run('profile', 'use', 'local', '--here')
    sandbox.onDispose(() => sandbox.run('stop'))
    const loadedIn = async (cwd: string) => {
      const { sent, ran } = await converse(agent, sandbox, { cwd, steps: [{ shell: 'true' }] })
      return { skills: names.filter((name) => sent.includes(`skill-of-${name}`)), hooks: ran }
    }

    const here = agent === 'claude' ? ['both', 'local'] : ['both']
    expect(stderr.includes('cannot switch on a plugin for one project')).toBe(agent !== 'claude')
    expect(await loadedIn(sandbox.project)).toEqual({ skills: here, hooks: here })
    const elsewhere = ['both', 'general']
    expect(await loadedIn(sandbox.write('other', {}))).toEqual({ skills: elsewhere, hooks: elsewhere })
  },
)
