import { expect as expectOnScreen } from '@playwright/test'
import { expect, it, onTestFinished } from 'vitest'
import { filesHolding } from '../auth/world.ts'
import { App } from '../e2e/support/app.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import { startKeyring } from './keyring.ts'

const eventually = expectOnScreen.configure({ timeout: 20_000 })
const patiently = { timeout: 20_000 }

it('keeps, replaces and forgets a server’s secrets in the window, with GNOME Keyring', async () => {
  const sandbox = createSandbox()
  const keyring = await startKeyring({ user: sandbox.home, grok: sandbox.grok, gatehouse: sandbox.gatehouse })
  const { entry } = fixture(sandbox, 'atlas', { tools: ['env'] })
  const app = await App.launch(sandbox, { DBUS_SESSION_BUS_ADDRESS: keyring.address })
  onTestFinished(() => app.electron.close())
  const { details, dialog } = app
  const serverGets = async () =>
    (await sandbox.run('tool', 'call', 'atlas__env', '{"name":"API_KEY"}')).stdout
  const type = async (button: string, value: string) => {
    await app.button(button, details).click()
    await dialog.getByLabel('Value').fill(value)
    await app.button('Save', dialog).click()
  }

  await app.button('Add server').click()
  await dialog
    .getByRole('textbox')
    .fill(JSON.stringify({ atlas: { ...entry, env: { API_KEY: 'fir$$t-s3cret' } } }))
  await dialog.getByLabel('Keep secrets in the keychain').check()
  await app.button('Add server', dialog).click()
  await eventually(details).toContainText(/API_KEY\s*In the keychain/)
  await expect.poll(serverGets, patiently).toBe('fir$$t-s3cret')
  expect(await filesHolding(sandbox.home, ['t-s3cret'])).toEqual([])

  await type('Replace', 'second-s3cret\nof two lines')
  await expect.poll(serverGets, patiently).toBe('second-s3cret\nof two lines')
  expect(await filesHolding(sandbox.home, ['second-s3cret'])).toEqual([])
  expect(await keyring.items()).toHaveLength(1)

  await app.button('Forget API_KEY').click()
  await eventually(details).toContainText(/API_KEY\s*No value/)
  expect(await keyring.items()).toEqual([])

  await type('Set in keychain', 'third-s3cret')
  await expect.poll(serverGets, patiently).toBe('third-s3cret')
  await app.button('Remove…').click()
  await app.button('Remove', dialog).click()
  await expect.poll(keyring.items, patiently).toEqual([])
  expect(app.errors).toEqual([])
})
