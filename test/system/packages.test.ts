import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect as expectOnScreen } from '@playwright/test'
import { expect, it, onTestFinished } from 'vitest'
import { filesHolding } from '../auth/world.ts'
import { App } from '../e2e/support/app.ts'
import {
  bundle,
  bundleManifest,
  entry,
  npmWay,
  serverScript,
  startNpmRegistry,
  startRegistry,
} from '../packages/registries.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { converse } from './conversation.ts'
import { startKeyring } from './keyring.ts'

const eventually = expectOnScreen.configure({ timeout: 30_000 })
const timeout = 180_000

it(
  'searches, takes a secret, installs sandboxed and calls a tool in the window, with the secret in no file',
  { timeout },
  async () => {
    const sandbox = createSandbox()
    const keyring = await startKeyring({
      user: sandbox.home,
      grok: sandbox.grok,
      gatehouse: sandbox.gatehouse,
    })
    const npm = await startNpmRegistry(sandbox)
    const diary = join(sandbox.write(sandbox.home, { 'diary.txt': 'private' }), 'diary.txt')
    // The tool gives the secret back reversed, since the window masks one that it knows.
    const probe = `env.API_KEY = [...env.API_KEY].reverse().join(''); env.SEES_DIARY = String(require('fs').existsSync('${diary}'))\n`
    npm.publish('tides', '1.0.0', { files: { 'server.js': serverScript('1.0.0') + probe } })
    const way = npmWay('tides', {
      environmentVariables: [{ name: 'API_KEY', isRequired: true, isSecret: true }],
    })
    const registry = await startRegistry(sandbox, [
      entry('com.example/notes'),
      entry('com.example/tides', { packages: [way] }),
    ])
    await sandbox.json('registry', 'add', 'team', registry.url)
    const app = await App.launch(sandbox, { DBUS_SESSION_BUS_ADDRESS: keyring.address })
    onTestFinished(() => app.electron.close())
    const { page, details } = app

    await app.goTo('Marketplace')
    await page.getByRole('searchbox').fill('tide')
    await app.select('tides')
    await details.getByLabel('API_KEY', { exact: true }).fill('my-s3cret-$key')
    await eventually(details).toContainText('API_KEY=${API_KEY}')
    await app.button('Install', details).click()
    await eventually(app.row('tides')).toContainText('Ready')
    await app.runTool('tides__about')
    await eventually(details).toContainText('yek$-terc3s-ym')
    await eventually(details).toContainText(/SEES_DIARY": ?"false/)
    expect(await filesHolding(sandbox.root, ['my-s3cret'])).toEqual([])
    expect(await keyring.items()).toHaveLength(1)
    expect(app.errors).toEqual([])
  },
)

it('gives a replacement the old secrets only if it is the same package', { timeout }, async () => {
  const sandbox = createSandbox()
  const keyring = await startKeyring({ user: sandbox.home, grok: sandbox.grok, gatehouse: sandbox.gatehouse })
  sandbox.env.DBUS_SESSION_BUS_ADDRESS = keyring.address
  const { run, call } = await startHost(sandbox, { role: 'one-shot' })
  const user_config = { key: { type: 'string', title: 'Key', description: 'Yours.', sensitive: true } }
  const install = (name: string, more: object = {}, progress = () => {}) => {
    const source = sandbox.path('tides.mcpb')
    const manifest = bundleManifest('1.0.0', { args: ['${__dirname}/server/index.js', '${user_config.key}'] })
    writeFileSync(source, bundle({ ...manifest, name, user_config } as typeof manifest))
    return run('packages.install', { source, server: 'tides', replace: true, ...more }, { progress })
  }
  const secret = async () => JSON.parse(await call('tides__about')).env.MCP_TIDES_KEY

  await install('tides', { values: { key: ['first'] } })
  await install('tides')
  expect(await secret()).toBe('first')

  const config = sandbox.read(sandbox.configFile)
  const spoil = () => writeFileSync(sandbox.configFile, '[half')
  for (const name of ['tides', 'stranger']) {
    await expect(install(name, { values: { key: ['second'] } }, spoil)).rejects.toThrow('config.toml')
    writeFileSync(sandbox.configFile, config)
    await run('host.refresh', {})
    expect(await secret()).toBe('first')
  }

  await install('stranger')
  expect(await secret()).toBeUndefined()
  await install('stranger', { values: { key: ['third'] } })
  await install('stranger', { fromEnvironment: ['key'] })
  expect(await keyring.items()).toEqual([])
})

it.each(['grok', 'claude', 'codex'] as const)(
  '%s calls a locked server and a bundle in the sandbox, until their files change',
  { timeout },
  async (agent) => {
    const sandbox = createSandbox()
    const npm = await startNpmRegistry(sandbox)
    npm.publish('moon', '7.7.7')
    sandbox.configure({ mcp_servers: { moon: { command: 'npx', args: ['-y', 'moon'] } } })
    writeFileSync(sandbox.path('tides.mcpb'), bundle())
    const locked = await sandbox.json('mcp', 'pin', 'moon', '--yes')
    await sandbox.json('mcp', 'sandbox', 'moon', '--on')
    const bundled = await sandbox.json('mcp', 'install', sandbox.path('tides.mcpb'), '--sandbox', '--yes')
    await npm.stop()
    await sandbox.json('agent', 'connect', agent, '--tools', 'each')
    await sandbox.serve()
    const files = [
      join(locked.package.folder, 'node_modules/moon/server.js'),
      join(bundled.package.folder, 'server/index.js'),
    ]
    const answering = async () => {
      const { results } = await converse(agent, sandbox, {
        steps: ['moon', 'tides'].map((server) => ({ server, tool: 'about' })),
      })
      return files.filter((file) =>
        results.some((result) => result.includes(file) && result.includes('sandbox-homes')),
      )
    }

    expect(await answering()).toEqual(files)
    for (const file of files) appendFileSync(file, '\n')
    await expect
      .poll(async () => (await sandbox.run('mcp', 'doctor')).stdout.match(/its install has changed/g))
      .toHaveLength(2)
    expect(await answering()).toEqual([])
  },
)
