import { readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { parse } from 'smol-toml'
import { fixture } from '../support/fixture.ts'
import { startOAuthProvider } from '../support/oauth-provider.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { expectAccessible } from './support/accessibility.ts'
import { openedInBrowser } from './support/browser.ts'
import { test } from './support/test.ts'

const saved = (sandbox: Sandbox): any => parse(sandbox.read(sandbox.configFile)).mcp_servers

test('edits a server without losing what is typed, hidden, or newer in the file', async ({
  sandbox,
  launch,
}) => {
  const env = { DB_USER: 'postgres', DB_PASSWORD: 'postgres', CERT: 'one\r\ntwo' }
  const db = { command: 'db', args: ['postgres://postgres:postgres@db/app'], env, enabled: false }
  const write = (entry: object) =>
    sandbox.configure({ mcp_servers: { db: entry, typo: { comand: 'db', args: '-y x' } } })
  write(db)
  const app = await launch()
  const { details } = app
  const field = (label: string) => details.getByLabel(label, { exact: true })
  await app.select('db', 'Settings')

  await test.step('masks a password only where it is one', async () => {
    await expect(app.row('db')).toContainText('postgres://postgres:••••••@db/app')
    await expect(field('Value of variable 1')).toHaveValue('postgres')
    await expect(field('Value of variable 2')).toHaveValue('••••••')
  })

  await test.step('follows the file while nothing is typed', async () => {
    write({ ...db, args: ['--port'] })
    await expect(field('Value of argument 1')).toHaveValue('--port')
  })

  await test.step('refuses a secret that is partly deleted', async () => {
    await field('Value of variable 2').press('End')
    await app.page.keyboard.press('Backspace')
    await app.button('Save').click()
    await expect(details.getByRole('alert')).toContainText('still holds a hidden value')
    await app.button('Revert').click()
  })

  await test.step('keeps edits through another tab and row, and saves only them, with their lines', async () => {
    await field('Value of variable 3').press('ControlOrMeta+End')
    await app.page.keyboard.type('!')
    await details.getByRole('tab', { name: 'Log' }).click()
    await app.select('typo')
    await app.select('db', 'Settings')
    write({ ...db, args: ['--read-only'] })
    await expect(details).toContainText('has changed in the file')
    await app.button('Save').click()
    await expect
      .poll(() => saved(sandbox).db)
      .toEqual({ ...db, args: ['--read-only'], env: { ...env, CERT: 'one\r\ntwo!' } })
    await expect(field('Value of argument 1')).toHaveValue('--read-only')
  })

  await test.step('shows a conflict', async () => {
    await field('Value of argument 1').fill('--mine')
    write({ ...db, args: ['--theirs'] })
    await app.button('Save').click()
    await expect(details.getByRole('alert')).toContainText('args changed in the file')
    await expectAccessible(app.page)
    expect(saved(sandbox).db.args).toEqual(['--theirs'])
    await app.button('Take the file’s').click()
    await expect(field('Value of argument 1')).toHaveValue('--theirs')
  })

  await test.step('refuses a name that is repeated or blank', async () => {
    for (const [name, fault] of [
      ['DB_USER', 'An earlier row has this name'],
      ['', 'Give this value a name'],
    ] as const) {
      await field('Name of variable 2').fill(name)
      await expect(details).toContainText(fault)
      await app.button('Save').click()
      await expect(field('Name of variable 2')).toBeFocused()
    }
    expect(Object.keys(saved(sandbox).db.env)).toEqual(Object.keys(env))
  })

  await test.step('drops the draft of a server that is removed from outside', async () => {
    await sandbox.json('mcp', 'remove', 'db')
    await expect(app.row('db')).toBeHidden()
    await sandbox.json('mcp', 'add', 'db', '--', 'fresh')
    await app.select('db', 'Settings')
    await expect(field('Command')).toHaveValue('fresh')
  })

  await test.step('finds a check and the modes in the palette', async () => {
    await app.page.keyboard.press('ControlOrMeta+k')
    for (const [words, action] of [
      ['per client', 'Edit settings: db'],
      ['doctor', 'Check every server'],
    ] as const) {
      await app.page.getByRole('dialog').getByRole('combobox').fill(words)
      await expect(app.page.getByRole('option', { name: action })).toBeVisible()
    }
    await app.page.getByRole('option', { name: 'Check every server' }).click()
    await expect(app.page.getByText(/These servers need attention: .*db/).first()).toBeVisible()
  })

  await test.step('repairs a misspelt entry', async () => {
    await app.button('Repair', app.row('typo')).click()
    await expect(details).toContainText('Saving renames comand to command')
    await app.button('Save').click()
    await expect.poll(() => saved(sandbox).typo).toEqual({ command: 'db', args: ['-y', 'x'] })
  })
})

test('previews a paste and an import field by field, and settles their names', async ({
  sandbox,
  launch,
}) => {
  const off = (command: string) => ({ command, enabled: false })
  const theirs = fixture(sandbox, 'theirs')
  sandbox.configure({ mcp_servers: { a: off('a'), b: off('b'), db: off('ours') } })
  sandbox.write(sandbox.home, {
    '.claude.json': { mcpServers: { 'My Search': { command: 'search', disabled: true } } },
    '.cursor/mcp.json': {
      mcpServers: { db: { ...theirs.entry, env: { DATA: '${userHome}/data' }, envFile: '.env' } },
    },
  })
  const app = await launch()
  const { dialog, page } = app
  const fate = (key: string) =>
    dialog.getByRole('listitem').filter({ has: page.getByText(key, { exact: true }) })

  await test.step('names both clashes of a paste, and replaces only one that is left', async () => {
    await app.button('Add server').click()
    await dialog.getByRole('textbox').fill('127.0.0.1:3000/mcp')
    await expect(dialog).toContainText('looks like an address')
    const pasted = { command: 'new', disabled: true }
    await dialog.getByRole('textbox').fill(JSON.stringify({ a: { ...pasted, autoApprove: [] }, b: pasted }))
    await expect(fate('autoApprove')).toContainText('Left out')
    await app.button('Add 2 servers').click()
    await expect(dialog.getByRole('alert')).toContainText('servers named a, b')
    await expectAccessible(page)
    await dialog.getByLabel('Name of server 1').fill('1password')
    await app.button('Add 2 servers').click()
    await app.button('Replace it').click()
    await expect(app.details.getByRole('heading', { level: 2 })).toContainText('1password')
    expect(saved(sandbox)).toMatchObject({ a: off('a'), b: off('new'), '1password': off('new') })
  })

  await test.step('imports a name that ours cannot hold', async () => {
    await app.button('Import', app.row('My Search')).click()
    await expect(dialog.getByLabel('Name of server 1')).toHaveValue('My-Search')
    await app.button('Import', dialog).click()
    await expect(app.row('My-Search')).toContainText('Disabled')
    await expect(app.row('My Search')).toBeHidden()
  })

  await test.step('imports a name that is taken', async () => {
    await app.goTo('Agents')
    await app.select('Cursor')
    await app.button('Import db').click()
    await expect(dialog.getByLabel('Name of server 1')).toHaveValue('db-cursor')
    await expect(fate('args')).toContainText('Kept')
    await expect(fate('env')).toContainText('Translated')
    await expect(fate('envFile')).toContainText('Left out')
    await expectAccessible(page)
    await dialog.getByLabel('Name of server 1').fill('db2')
    await app.button('Import', dialog).click()
    await expect(app.details.getByRole('listitem').filter({ hasText: theirs.folder })).toContainText(
      'Imported',
    )
    expect(saved(sandbox)).toMatchObject({ db: off('ours'), db2: { env: { DATA: `${sandbox.home}/data` } } })
  })
})

test('opens one browser for a double click, and signs out of a server that is off', async ({
  sandbox,
  launch,
}) => {
  const provider = await startOAuthProvider()
  sandbox.onDispose(provider.close)
  sandbox.configure({ mcp_servers: { ledger: { url: provider.url } } })
  const app = await launch()
  const row = app.row('ledger')
  const browser = await openedInBrowser(app, () => app.button('Sign in', row).dblclick({ delay: 60 }))
  await app.button('Allow', browser).click()
  await expect(row).toContainText('Signed in')
  expect(app.electron.windows()).toHaveLength(2)
  await browser.close()

  await app.switch('Enable ledger').click()
  await expect(row).toContainText('Disabled')
  await app.select('ledger')
  await expect(app.button('Sign out')).toBeVisible()
  await app.button('Sign out').click()
  await expect(app.page.getByText('The server revoked the token')).toBeVisible()
  await expect(app.button('Sign out')).toBeHidden()
})

test('says that the disk is full, where that keeps a server from starting', async ({ sandbox, launch }) => {
  test.skip(process.platform !== 'linux', 'Only Linux has a device that is always full.')
  const { entry } = fixture(sandbox, 'notes')
  sandbox.configure({ mcp_servers: { notes: entry } })
  const app = await launch()
  await expect(app.row('notes')).toContainText('Ready')
  // The list of processes is written beside its place, and then renamed.
  const folder = join(sandbox.gatehouse, 'processes')
  const full = join(folder, `${readdirSync(folder).find((name) => name.endsWith('.json'))}.new`)
  await app.switch('Enable notes').click()
  await expect(app.switch('Enable notes')).not.toBeChecked()
  await expect.poll(() => readdirSync(folder)).toEqual([])
  symlinkSync('/dev/full', full)
  await app.switch('Enable notes').click()
  await app.select('notes')
  await expect(app.details.getByRole('alert')).toContainText(/the disk is full\.\s*Free some space/)
  rmSync(full, { force: true })
  await app.button(/^Retry/, app.row('notes')).click()
  await expect(app.row('notes')).toContainText('Ready')
})
