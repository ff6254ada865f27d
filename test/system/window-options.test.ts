import { expect as expectOnScreen } from '@playwright/test'
import { expect, it, onTestFinished } from 'vitest'
import { filesHolding } from '../auth/world.ts'
import { App } from '../e2e/support/app.ts'
import { createSandbox } from '../support/host.ts'
import { fullPlugin } from '../support/plugins.ts'
import { startKeyring } from './keyring.ts'

const eventually = expectOnScreen.configure({ timeout: 20_000 })

it('sets, replaces and clears a plugin’s options in the window, with GNOME Keyring', async () => {
  const sandbox = createSandbox()
  const keyring = await startKeyring({ user: sandbox.home, grok: sandbox.grok, gatehouse: sandbox.gatehouse })
  const { files, server } = fullPlugin(sandbox, 'tide', { tools: ['env'] })
  const userConfig = { key: { title: 'Key', required: true, sensitive: true }, port: { title: 'Harbour' } }
  const env = { BOTH: '${user_config.key} at ${user_config.port}' }
  const folder = sandbox.write('tide', {
    ...files,
    '.claude-plugin/plugin.json': { name: 'tide', userConfig },
    '.mcp.json': {
      mcpServers: {
        tide: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs', server.folder], env },
      },
    },
  })
  await sandbox.json('plugin', 'install', folder)
  await sandbox.json('plugin', 'enable', 'tide')
  await sandbox.json('plugin', 'trust', 'tide', '--yes')
  const app = await App.launch(sandbox, { DBUS_SESSION_BUS_ADDRESS: keyring.address })
  onTestFinished(() => app.electron.close())
  const { details } = app
  const [key, save] = [details.getByLabel('Key'), app.button('Save options')]
  const serverGets = async () => (await sandbox.run('tool', 'call', 'tide__env', '{"name":"BOTH"}')).stdout
  const patiently = { timeout: 20_000 }

  await app.goTo('Plugins')
  await app.select('tide')
  await eventually(app.row('tide')).toContainText('Needs setting up')
  expect(server.starts()).toBe(0)

  await key.fill('first-s3cret')
  await details.getByLabel('Harbour').fill('Dover')
  await save.click()
  await eventually(app.row('tide')).toContainText('Active')
  await eventually(key).toHaveAccessibleDescription(/Kept in the keychain/)
  await eventually(key).toBeEmpty()
  await expect.poll(serverGets, patiently).toBe('first-s3cret at Dover')

  await key.fill('second-s3cret')
  await save.click()
  await expect.poll(serverGets, patiently).toBe('second-s3cret at Dover')
  expect(await filesHolding(sandbox.home, ['first-s3cret', 'second-s3cret'])).toEqual([])
  expect(await keyring.items()).toHaveLength(1)

  await app.button('Clear', details).click()
  await eventually(key).toHaveAccessibleDescription('Saving deletes it from the keychain.')
  await save.click()
  await eventually(app.row('tide')).toContainText('Needs setting up')
  await expect.poll(server.alive, patiently).toEqual([])
  expect(await keyring.items()).toEqual([])

  await keyring.lock()
  await key.fill('third-s3cret')
  await details.getByLabel('Harbour').fill('Calais')
  await save.click()
  await eventually(details.getByRole('alert')).toContainText('keychain')
  await eventually(key).toHaveValue('third-s3cret')
  expect(sandbox.read(`${sandbox.gatehouse}/plugin-options.json`)).toContain('Calais')
  expect(app.errors).toEqual([])
})
