import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect } from '@playwright/test'
import { execa } from 'execa'
import { startOnDesktop } from '../e2e/support/desktop.ts'
import { test } from '../e2e/support/test.ts'
import { fixture } from '../support/fixture.ts'
import { hookLinesIn, startHook, viewNamed } from '../support/hooks.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { expectSandboxedPlugin } from './sandboxed-plugin.ts'

const shipped = process.env.GATEHOUSE_SHIPPED_APP!

function commandOfApp(sandbox: Sandbox) {
  const cli = join(dirname(shipped), 'resources/app.asar/out/main/cli.js')
  const env = { ...sandbox.env, ELECTRON_RUN_AS_NODE: '1' }
  return (...args: string[]) =>
    execa(shipped, [cli, ...args], { cwd: sandbox.project, env, extendEnv: false })
}

test('the app as shipped leaves a launcher that serves an agent with an empty PATH', async ({ sandbox }) => {
  const notes = fixture(sandbox, 'notes')
  sandbox.configure({ mcp_servers: { notes: notes.entry } })
  const launcher = join(sandbox.gatehouse, 'bin', 'gatehouse')
  const env = {
    PATH: '',
    HOME: sandbox.home,
    DBUS_SESSION_BUS_ADDRESS: sandbox.env.DBUS_SESSION_BUS_ADDRESS!,
  }
  const run = (...args: string[]) => execa(launcher, args, { cwd: sandbox.project, env, extendEnv: false })
  const callAsAgent = async () => {
    const client = new Client({ name: 'agent', version: '1' })
    await client.connect(
      new StdioClientTransport({ command: launcher, args: ['connect'], cwd: sandbox.project, env }),
    )
    const input = { tool_name: 'notes__echo', tool_input: { message: 'Ada' } }
    const { content } = await client
      .callTool({ name: 'use_tool', arguments: input })
      .finally(() => client.close())
    return content
  }
  const echo = [{ type: 'text', text: 'echo: Ada' }]
  sandbox.onDispose(() => sandbox.run('stop'))

  const app = startOnDesktop(sandbox.env, shipped, [])
  await expect.poll(() => notes.starts() === 1 && existsSync(launcher)).toBe(true)
  expect(await callAsAgent()).toEqual(echo)
  expect(notes.starts()).toBe(1)

  await test.step('change a file of Grok’s, which takes the native lock', () =>
    run('mcp', 'add', 'more', '--', process.execPath, ...fixture(sandbox, 'more').entry.args))
  await run('stop')
  expect((await app).exitCode).toBe(0)

  await test.step('with the app closed, the launcher starts a host', async () => {
    expect(await callAsAgent()).toEqual(echo)
    expect(notes.starts()).toBe(2)
  })
})

test('the app as shipped runs a hook, which gets none of Electron’s variables', async ({ sandbox }) => {
  const source = sandbox.write(
    'tide',
    skillPlugin('tide', { 'hooks/hooks.json': hooks({ Stop: 'cat; echo "<$ELECTRON_RUN_AS_NODE>"' }) }),
  )
  const run = commandOfApp(sandbox)
  await run('plugin', 'install', source)
  await run('plugin', 'enable', 'tide')
  await run('plugin', 'trust', 'tide', '--yes')
  await run('agent', 'connect', 'claude')
  expect(sandbox.read(join(sandbox.gatehouse, 'bin', 'gatehouse'))).toContain(shipped)

  const [line] = hookLinesIn(sandbox, viewNamed(sandbox, 'tide'))
  const fire = () => startHook(sandbox, line!, { input: 'event' })
  for (const answer of [await fire(), await fire()])
    expect(answer).toMatchObject({ exitCode: 0, stdout: 'event<>\n', stderr: '' })
  await run('plugin', 'untrust', 'tide')
  expect(await fire()).toMatchObject({ exitCode: 0, stdout: '', stderr: '' })
})

test('the app as shipped loads no code from NODE_OPTIONS, and opens no inspector', async ({ sandbox }) => {
  const marker = sandbox.path('preloaded')
  sandbox.write('.', { 'preload.cjs': `require('node:fs').writeFileSync(${JSON.stringify(marker)}, '')` })
  const env = { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: `--require ${sandbox.path('preload.cjs')}` }
  await execa(shipped, ['--eval', '0'], { env })
  expect(existsSync(marker)).toBe(false)
  await execa(process.execPath, ['--eval', '0'], { env })
  expect(existsSync(marker)).toBe(true)

  const notes = fixture(sandbox, 'notes')
  sandbox.configure({ mcp_servers: { notes: notes.entry } })
  const app = startOnDesktop(sandbox.env, shipped, ['--hidden', '--inspect=0'])
  sandbox.onDispose(() => app.kill())
  await expect.poll(notes.starts).toBe(1)
  await sandbox.json('stop')
  expect((await app).stderr).not.toContain('Debugger listening')
})

test('the app as shipped runs a sandboxed plugin', ({ sandbox }) =>
  expectSandboxedPlugin(sandbox, commandOfApp(sandbox)))
