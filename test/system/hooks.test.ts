import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { filesHolding } from '../auth/world.ts'
import type { Files } from '../support/files.ts'
import { hookLinesIn, startHook, viewNamed } from '../support/hooks.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, hooks } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import type { Agent } from './agents.ts'
import { converse } from './conversation.ts'
import { startKeyring } from './keyring.ts'

const timeout = 120_000
const plugin = 'tide'
const names = { claude: 'Claude Code', codex: 'Codex', grok: 'Grok Build' }

async function deliver(sandbox: Sandbox, agent: Agent, files: Files) {
  const source = sandbox.write('tide', files)
  const { run, allow, host } = await startHost(sandbox, { role: 'one-shot' })
  await run('plugins.install', { plugin: source })
  await allow(plugin)
  await sandbox.json('agent', 'connect', agent)
  sandbox.onDispose(() => sandbox.run('stop'))
  return { run, source, homes: host.homes }
}

it.each(['claude', 'codex', 'grok'] as const)(
  "in %s a hook gets the plugin's options, and the data folder of its server",
  { timeout },
  async (agent) => {
    const sandbox = createSandbox()
    const { files, server } = fullPlugin(sandbox, plugin)
    const serve = 'touch "$CLAUDE_PLUGIN_DATA/from-server"; exec node "$CLAUDE_PLUGIN_ROOT/server.mjs" "$0"'
    const note =
      'printf "%s|" "$1" "$CLAUDE_PLUGIN_OPTION_TEAM" "$CLAUDE_PROJECT_DIR" >"$CLAUDE_PLUGIN_DATA/$2"'
    const { run } = await deliver(sandbox, agent, {
      ...files,
      '.claude-plugin/plugin.json': { name: plugin, userConfig: { team: {} } },
      '.mcp.json': { mcpServers: { tide: { command: 'sh', args: ['-c', serve, server.folder] } } },
      'note.sh': `#!/bin/sh\n${note}\n`,
      'hooks/hooks.json': {
        hooks: {
          PreToolUse: [
            { type: 'command', command: '${CLAUDE_PLUGIN_ROOT}/note.sh ${user_config.team} shell-form' },
            {
              type: 'command',
              command: '${CLAUDE_PLUGIN_ROOT}/note.sh',
              args: ['${user_config.team}', 'exec-form'],
            },
          ].map((handler) => ({ hooks: [{ ...handler, timeout: 30 }] })),
        },
      },
    })
    const team = "Ada's; team"
    await sandbox.json('plugin', 'configure', plugin, 'team', team)
    await converse(agent, sandbox, {
      steps: [{ shell: 'true' }, { server: 'tide', plugin, tool: 'echo', input: { message: 'hello' } }],
    })

    const all = join(sandbox.grok, 'plugin-data/config')
    const data = join(all, readdirSync(all)[0]!, plugin)
    const noted = `${team}|${team}|${sandbox.project}|`
    expect(readdirSync(data).map((name) => [name, sandbox.read(join(data, name))])).toEqual([
      ['exec-form', noted],
      ['from-server', ''],
      ['shell-form', noted],
    ])
    expect(await run('activity.list', { limit: 20 })).toContainEqual(
      expect.objectContaining({ kind: 'hook', agent: names[agent], subject: 'PreToolUse', outcome: 'ok' }),
    )
  },
)

it.each(['codex', 'claude'] as const)(
  '%s goes on through an update and a disable in mid-session',
  { timeout },
  async (agent) => {
    const sandbox = createSandbox()
    // As in hookify, whose interpreter ends with 2 when its script is gone. That code blocks a tool, and a stop.
    const line = 'f=${CLAUDE_PLUGIN_ROOT}/note.sh; test -f "$f" || { echo gone >&2; exit 2; }; sh "$f"'
    const version = (number: string) => ({
      '.claude-plugin/plugin.json': { name: plugin, version: number },
      'hooks/hooks.json': hooks({ PreToolUse: line, Stop: line }),
      'note.sh': `echo ${number} >>${sandbox.path('notes')}\n`,
    })
    const { source } = await deliver(sandbox, agent, version('1.0.0'))
    const update = async () => {
      sandbox.write(source, version('2.0.0'))
      await sandbox.json('plugin', 'update', plugin, '--yes')
    }
    const { results, output } = await converse(agent, sandbox, {
      steps: [
        { shell: 'echo step-$((0 + 1))' },
        { shell: 'echo step-$((1 + 1))', before: update },
        { shell: 'echo step-$((2 + 1))', before: () => sandbox.json('plugin', 'disable', plugin) },
      ],
    })
    expect(results.map((result) => /step-\d/.exec(result)?.[0])).toEqual(['step-1', 'step-2', 'step-3'])
    expect([
      sandbox.read('notes'),
      existsSync(join(sandbox.home, `.${agent}/plugins/cache/gatehouse/tide`)),
    ]).toEqual(['1.0.0\n2.0.0\n', false])
    expect(output.match(/.*hook.{0,20}(?:error|failed|blocked|no_verdict).*/gi)).toBeNull()
    await sandbox.run('stop')
    await sandbox.json('plugin', 'list')
    expect(readdirSync(join(sandbox.gatehouse, 'views'))).toEqual(['.claude-plugin'])
  },
)

it('gives a hook a sensitive option from the keychain, and leaves it in no file', { timeout }, async () => {
  const sandbox = createSandbox()
  const keyring = await startKeyring({ user: sandbox.home, grok: sandbox.grok, gatehouse: sandbox.gatehouse })
  const { homes } = await deliver(sandbox, 'claude', {
    '.claude-plugin/plugin.json': { name: plugin, userConfig: { token: { sensitive: true } } },
    'hooks/hooks.json': hooks({ Stop: 'echo ${user_config.token}; grep -c "s3[c]ret" /proc/$$/cmdline' }),
  })
  const env = { DBUS_SESSION_BUS_ADDRESS: keyring.address }
  await sandbox.spawn(['plugin', 'configure', plugin, 'token'], { env, input: 's3cret-value\n' })
  const [line] = hookLinesIn(sandbox, viewNamed(sandbox, plugin))
  expect((await startHook(sandbox, line!, { env })).stdout).toBe('s3cret-value\n0\n')
  expect(await startHook(sandbox, line!)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('keychain'),
  })
  expect(await filesHolding(homes.user, ['s3cret-value'])).toEqual([])
})
