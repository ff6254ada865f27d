import { existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { writeLauncher } from '#main/config/launcher.ts'
import type { Files } from '../support/files.ts'
import { hookLines, hookLinesIn, startHook, viewNamed } from '../support/hooks.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks } from '../support/plugins.ts'
import { builtCli, isAlive, until } from '../support/sandbox.ts'

const plugin = 'tide'
const script = '#!/bin/sh\necho ran\n'
const scripted = { 'hooks/hooks.json': hooks({ Stop: '${CLAUDE_PLUGIN_ROOT}/run.sh' }), 'run.sh': script }
const handlers = (...list: object[]) => ({
  'hooks/hooks.json': { hooks: { Stop: [{ hooks: list.map((each) => ({ type: 'command', ...each })) }] } },
})

/** The plugin is installed and trusted. No host follows the files. */
async function trusted(files: Files, { userConfig = {}, home = 'home' } = {}) {
  const sandbox = createSandbox()
  const user = sandbox.write(home, {})
  const gatehouse = join(user, '.gatehouse')
  Object.assign(sandbox, { home: user, gatehouse })
  Object.assign(sandbox.env, { HOME: user, GATEHOUSE_HOME: gatehouse, GROK_HOME: join(user, '.grok') })
  const source = sandbox.write('tide', {
    '.claude-plugin/plugin.json': { name: plugin, userConfig },
    ...files,
  })
  const host = await startHost(sandbox, { role: 'one-shot' })
  const { root } = await host.run('plugins.install', { plugin: source })
  await host.allow(plugin)
  await writeLauncher(host.host.homes)
  const view = viewNamed(sandbox, plugin)
  const lines = hookLinesIn(sandbox, view)
  const fire = async (line = lines[0]!, options?: Parameters<typeof startHook>[2]) => {
    const { exitCode, stdout, stderr } = await startHook(sandbox, line, options)
    return { exitCode, stdout, stderr }
  }
  const plans = join(gatehouse, 'hooks')
  return {
    ...host,
    sandbox,
    source,
    root,
    view,
    lines,
    fire,
    /** Runs the hook until the answer of the gates is saved, which a change then has to outdate. */
    warm: () => until(async () => (await fire()).stdout === 'ran\n' && existsSync(plans)),
    runs: async () => (await host.run('activity.list', { limit: 50 })).filter(({ kind }) => kind === 'hook'),
  }
}

type World = Awaited<ReturnType<typeof trusted>>
const ran = { exitCode: 0, stdout: 'ran\n', stderr: '' }
const silence = { exitCode: 0, stdout: '', stderr: '' }
const refusal = (reason: RegExp) => ({ exitCode: 1, stdout: '', stderr: expect.stringMatching(reason) })

it("passes on the agent's input and environment, and the hook's output and code, and records the run", async () => {
  const command =
    'cat; printf "$MINE $OWN $CLAUDE_PROJECT_DIR ${ELECTRON_RUN_AS_NODE-}$GROK_PLUGIN_ROOT_" >&2; exit 2'
  const { sandbox, view, fire, runs, lines } = await trusted(
    handlers({ command, env: { OWN: 'own' }, timeout: 7 }),
  )
  const input = `${'é\0\r\n'.repeat(200_000)}end`
  const env = { MINE: 'mine', ELECTRON_RUN_AS_NODE: '1', CLAUDE_PLUGIN_ROOT: '/copy', PLUGIN_ROOT: '/copy' }
  expect(await fire(lines[0], { input, env })).toEqual({
    exitCode: 2,
    stdout: input,
    stderr: `mine own ${sandbox.project} `,
  })
  expect(await runs()).toMatchObject([
    { agent: 'Codex', subject: 'Stop', plugin: 'tide@direct', project: sandbox.project, outcome: 'refused' },
  ])
  expect(JSON.parse(sandbox.read(join(view, 'hooks/hooks.json'))).hooks.Stop).toEqual([
    {
      hooks: [
        { type: 'command', timeout: 7, command: expect.stringMatching(/bin\/gatehouse hook tide-\w+\/\w+$/) },
      ],
    },
  ])
})

it('gives options as text, in the shell form, the exec form and a header', async () => {
  const line = 'printf "%s|" ${user_config.team} "$CLAUDE_PLUGIN_OPTION_TEAM" $CLAUDE_PLUGIN_OPTION_SIZE'
  const { sandbox, run, fire, lines, view } = await trusted(
    {
      ...handlers({ command: line }, { command: 'printf', args: ['%s|', '${user_config.team}', '$HOME'] }),
      'skills/x/SKILL.md': `---\nname: x\nhooks: ${JSON.stringify(hooks({ Stop: line }).hooks)}\n---\nHi.\n`,
    },
    { userConfig: { team: { required: true }, size: { default: 3 } } },
  )
  expect(await fire()).toEqual(refusal(/needs the option `team`.*plugin configure/))
  const team = `it's  $(touch ran); "*"`
  await run('plugins.configure', { plugin, values: { team } })
  const inHeader = hookLines(parse(sandbox.read(join(view, 'skills/x/SKILL.md')).split('---\n')[1]!).hooks)
  const results = await Promise.all([...lines, ...inHeader].map((each) => fire(each)))
  expect(results.map(({ stdout }) => stdout)).toEqual([
    `${team}|${team}|3|`,
    `${team}|$HOME|`,
    `${team}|${team}|3|`,
  ])
  expect(readdirSync(sandbox.project)).toEqual([])
})

it('runs an unquoted root in a home whose path has a space and a quote', async () => {
  const { fire } = await trusted(scripted, { home: "Ada's home" })
  expect(await fire()).toEqual(ran)
})

it('finds a command of one word beside its file, as Grok does', async () => {
  const { fire, lines } = await trusted({
    'hooks/hooks.json': hooks({ Stop: 'run.sh' }),
    'hooks/run.sh': script,
  })
  expect(await fire(lines[0], { env: { CLAUDE_PLUGIN_ROOT: '/view', GROK_PLUGIN_ROOT: '/view' } })).toEqual(
    ran,
  )
})

it("keeps what hooks stored in an agent's own data folder, and makes that folder ours", async () => {
  const { sandbox, run, fire } = await trusted(
    handlers({ command: 'cd $CLAUDE_PLUGIN_DATA && cat notes && pwd' }),
  )
  const agents = sandbox.write('home/.claude/plugins/data/tide-gatehouse', { notes: 'kept\n' })
  await run('agents.connect', { agent: 'claude' })
  expect((await fire()).stdout).toBe(`kept\n${realpathSync(agents)}\n`)
  await run('agents.disconnect', { agent: 'claude' })
  expect([existsSync(agents), (await fire()).exitCode]).toEqual([false, 0])
})

describe('from the next event on, with no host', () => {
  it.each<[string, (world: World) => unknown]>([
    ['revoked', ({ run }) => run('plugins.revoke', { plugin })],
    ['disabled', ({ run }) => run('plugins.setEnabled', { plugin, enabled: false })],
    ['switched off', ({ setSwitch }) => setSwitch(plugin, { kind: 'hooks' }, false)],
    ['without scripts', ({ setSwitch }) => setSwitch(plugin, { kind: 'scripts' }, false)],
    ['uninstalled', ({ run }) => run('plugins.uninstall', { plugin })],
    ['ejected', ({ sandbox }) => sandbox.json('eject')],
    ['taken out of trusted-plugins by hand', ({ sandbox }) => rmSync(join(sandbox.grok, 'trusted-plugins'))],
    [
      'outranked by a plugin of its name',
      ({ sandbox }) => sandbox.write(sandbox.grok, { 'plugins/tide/plugin.json': { name: plugin } }),
    ],
  ])('a hook that is %s ends in silence', async (_how, change) => {
    const world = await trusted(scripted)
    await world.warm()
    const { length } = await world.runs()
    await change(world)
    expect([await world.fire(), await world.fire()]).toEqual([silence, silence])
    expect(await world.runs()).toHaveLength(length)
  })

  it('a changed plugin does not run, and says why', async () => {
    const { sandbox, root, warm, fire, runs } = await trusted(scripted)
    await warm()
    sandbox.write(root, { 'added.txt': 'New.' })
    expect(await fire()).toEqual(refusal(/1 file changed.*plugin trust tide@direct/))
    expect((await runs())[0]).toMatchObject({ outcome: 'failed' })
  })

  it('a changed or deleted view is built again first', async () => {
    const { sandbox, view, warm, fire } = await trusted(scripted)
    await warm()
    sandbox.write(view, { 'run.sh': script.replace('ran', 'bad') })
    expect(await fire()).toEqual(ran)
    rmSync(view, { recursive: true })
    expect(await Promise.all([fire(), fire(), fire()])).toEqual([ran, ran, ran])
  })

  it('a record that cannot be read runs nothing, and says why', async () => {
    const { sandbox, warm, fire } = await trusted(scripted)
    await warm()
    sandbox.write(sandbox.gatehouse, { 'switches.json': '{' })
    expect(await fire()).toEqual(refusal(/switches\.json/))
  })

  it.each(['grants.json', 'installs.json'])('a lost %s runs nothing, and says why', async (file) => {
    const { sandbox, warm, fire } = await trusted(scripted)
    await warm()
    rmSync(join(sandbox.gatehouse, file))
    expect(await fire()).toEqual(refusal(/json is missing/))
  })

  it('an update leaves the entry as it was, and the new files run', async () => {
    const { sandbox, source, view, lines, run, warm, fire } = await trusted(scripted)
    await warm()
    sandbox.write(source, {
      '.claude-plugin/plugin.json': { name: plugin, version: '2.0.0' },
      'hooks/hooks.json': hooks({ Stop: ['true', '${CLAUDE_PLUGIN_ROOT}/run.sh'] }),
      'run.sh': script.replace('ran', 'new'),
    })
    const { update } = await run('plugins.checkUpdate', { plugin })
    expect(await fire()).toEqual(ran)
    await run('plugins.acceptUpdate', { plugin, digest: update!.digest })
    expect([hookLinesIn(sandbox, view)[1], (await fire()).stdout]).toEqual([lines[0], 'new\n'])
  })
})

it('does not block the agent for a missing program or an id that is none', async () => {
  const { fire, lines } = await trusted(handlers({ command: 'no-such-program', args: [] }))
  expect(await fire()).toEqual(refusal(/Stop hook of `tide@direct`.*ENOENT/))
  expect(await fire(lines[0]!.replace(/\S+$/, '../x'))).toEqual(refusal(/not the id/))
})

it.each(['SIGTERM', 'SIGKILL'] as const)('ends the hook on %s, and records that', async (signal) => {
  const { sandbox, lines, runs } = await trusted(
    handlers({ command: 'sleep 0.5; echo $$ >pid; exec sleep 60' }),
  )
  const runner = startHook(sandbox, lines[0]!)
  const pid = await until(() => Number(sandbox.read('project/pid')))
  await until(() => sandbox.processes().length > 2, 'the watchdog')
  process.kill(runner.pid!, signal)
  expect((await runner).signal).toBe(signal)
  await until(async () => !isAlive(pid) && (await runs()).length > 0)
  expect(await runs()).toMatchObject([{ outcome: 'cancelled', detail: `Ended by ${signal}` }])
})

it('loads no library for a hook whose gates are as they were', async () => {
  const { sandbox, warm, fire, lines } = await trusted(scripted)
  await warm()
  const probe = "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')))"
  const env = { NODE_OPTIONS: `--require ${sandbox.write('.', { 'probe.cjs': probe })}/probe.cjs` }
  const loaded = (await fire(lines[0], { env })).stderr
    .split('\n')
    .filter((file) => dirname(file) === dirname(builtCli))
  const bytes = loaded.reduce((sum, file) => sum + readFileSync(file).length, 0)
  expect([loaded.length > 1, bytes < 20_000]).toEqual([true, true])
})
