import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect as expectOnScreen } from '@playwright/test'
import { expect, it, onTestFinished } from 'vitest'
import { filesHolding } from '../auth/world.ts'
import { App } from '../e2e/support/app.ts'
import {
  bundle,
  entry,
  npmWay,
  serverScript,
  startNpmRegistry,
  startRegistry,
} from '../packages/registries.ts'
import { createSandbox } from '../support/host.ts'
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
