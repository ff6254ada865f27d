import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { MockAuthority } from '../support/oauth-mock.ts'
import { startProtectedServer } from '../support/oauth-resource.ts'
import {
  closeWindow,
  command,
  startAgain,
  startOnDesktop,
  watchSystem,
  windowCount,
} from './support/desktop.ts'
import { test } from './support/test.ts'

test('keeps its servers when the window closes, and a second start brings the window back', async ({
  sandbox,
  launch,
}) => {
  const notes = fixture(sandbox, 'notes')
  sandbox.configure({ mcp_servers: { notes: notes.entry } })
  const app = await launch()
  await expect(app.row('notes')).toContainText('Ready')
  expect((await startAgain(sandbox)).exitCode).toBe(0)
  expect(await windowCount(app)).toBe(1)

  await closeWindow(app)
  expect((await sandbox.run('tool', 'call', 'echo', '{"message":"hi"}')).stdout).toContain('echo: hi')
  await startAgain(sandbox, '--hidden')
  expect(await windowCount(app)).toBe(0)

  const [page] = await Promise.all([app.electron.waitForEvent('window'), startAgain(sandbox)])
  await expect(page.getByRole('row').filter({ hasText: 'notes' })).toContainText('Ready')
  expect(notes.starts()).toBe(1)
})

test('quits with its window when told to, and opens again where it was', async ({ sandbox, launch }) => {
  const notes = fixture(sandbox, 'notes')
  sandbox.configure({ mcp_servers: { notes: notes.entry } })
  const bounds = { x: 40, y: 60, width: 950, height: 640 }
  let app = await launch()
  const boundsNow = () =>
    app.electron.evaluate(async ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getBounds())
  await expect(app.row('notes')).toContainText('Ready')
  await command(app, 'settings.update', { settings: { keepRunning: false } })
  await app.electron.evaluate(
    async ({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0]?.setBounds(to),
    bounds,
  )
  await app.page.waitForFunction((width) => innerWidth <= width, bounds.width)
  await Promise.all([app.electron.waitForEvent('close'), closeWindow(app)])
  expect(notes.alive()).toEqual([])

  app = await launch()
  expect(await boundsNow()).toEqual(bounds)

  await app.electron.close()
  const damaged = '{ "version": 1, "bounds": '
  sandbox.write(sandbox.gatehouse, { 'window.json': damaged })
  app = await launch()
  await app.resize(1000, 700)
  await app.electron.close()
  expect(sandbox.read(join(sandbox.gatehouse, 'window.json'))).toBe(damaged)
})

test('says in the tray and by notification when a server needs the user', async ({ sandbox, launch }) => {
  const authority = await new MockAuthority().start()
  const ledger = await startProtectedServer(authority)
  sandbox.onDispose(() => Promise.all([authority.close(), ledger.close()]))
  const app = await launch()
  const system = await watchSystem(app)
  await closeWindow(app)

  const servers = { notes: fixture(sandbox, 'notes').entry, ledger: { url: ledger.url } }
  sandbox.configure({ mcp_servers: servers })
  await expect.poll(system.notifications).toEqual(['ledger needs sign-in'])
  await expect
    .poll(system.tray)
    .toEqual([
      '1 of 2 servers ready',
      'ledger: Needs sign-in',
      'Open Gatehouse',
      'Settings…',
      'Quit Gatehouse',
    ])
  const [page] = await Promise.all([app.electron.waitForEvent('window'), system.clickNotification()])
  const details = page.getByRole('region', { name: 'Details' })
  await expect(details).toContainText(ledger.url)

  const gone = { command: sandbox.path('no-such-program') }
  sandbox.configure({ mcp_servers: { ...servers, gone } })
  await expect.poll(system.notifications).toEqual(['ledger needs sign-in', 'gone has stopped'])
  await system.clickTray('gone: Unavailable')
  await expect(details).toContainText('no-such-program')

  sandbox.write(sandbox.gatehouse, {
    'settings.json': { version: 1, settings: { notifications: false, language: 'zh-CN' } },
  })
  await expect.poll(system.tray).toContain('退出 Gatehouse')
  sandbox.configure({ mcp_servers: { ...servers, gone, lost: gone } })
  await expect.poll(system.tray).toContain('lost: 不可用')
  expect(await system.notifications()).toHaveLength(2)
})

test('has a menu that leads to screens, and follows the language and the theme', async ({ launch }) => {
  const app = await launch()
  const menus = () =>
    app.electron.evaluate(
      async ({ Menu }) => Menu.getApplicationMenu()?.items.map(({ label }) => label) ?? [],
    )
  await expect.poll(menus).toContain('Go')
  await app.electron.evaluate(async ({ Menu }) =>
    Menu.getApplicationMenu()
      ?.items.flatMap(({ submenu }) => submenu?.items ?? [])
      .find(({ label }) => label === 'Trust')
      ?.click(),
  )
  await expect(app.page.getByRole('heading', { level: 1 })).toHaveText('Trust')

  await app.page.emulateMedia({ colorScheme: null })
  const isDark = () => app.page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)
  await command(app, 'settings.update', { settings: { theme: 'dark', language: 'zh-CN' } })
  await expect.poll(isDark).toBe(true)
  await expect.poll(menus).toContain('前往')
  await command(app, 'settings.update', { settings: { theme: 'light' } })
  await expect.poll(isDark).toBe(false)
})

test('starts at login, without a window, from the entry that the setting writes', async ({
  sandbox,
  launch,
}) => {
  test.skip(process.platform !== 'linux', 'Elsewhere the login items are the real ones of whoever runs this.')
  const notes = fixture(sandbox, 'notes')
  const folder = join(sandbox.home, '.config', 'autostart')
  const entries = () =>
    existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.desktop')) : []
  const env = { GROK_HOME: sandbox.write('grok home', { 'config.toml': '' }) }
  let app = await launch(env)
  await command(app, 'servers.add', { drafts: [{ name: 'notes', settings: notes.entry }] })
  await command(app, 'settings.update', { settings: { startAtLogin: true } })
  await expect.poll(entries).toHaveLength(1)
  await expect(app.row('notes')).toContainText('Ready')
  await app.electron.close()

  const exec = /^Exec=(.*)/m.exec(sandbox.read(join(folder, entries()[0]!)))![1]!
  const [program, ...args] = [...exec.matchAll(/"(.*?)"/g)].map(([, word]) => word!)
  const started = startOnDesktop(sandbox.env, program!, [...args, '--remote-debugging-port=0'])
  sandbox.onDispose(() => started.kill())
  await expect.poll(notes.starts).toBe(2)
  const [port] = sandbox.read(join(sandbox.gatehouse, 'window', 'DevToolsActivePort')).split('\n')
  expect(await (await fetch(`http://127.0.0.1:${port}/json/list`)).json()).toEqual([])
  await sandbox.json('stop')
  expect((await started).exitCode).toBe(0)

  app = await launch(env)
  await expect(app.row('notes')).toContainText('Ready')
  await command(app, 'settings.update', { settings: { startAtLogin: false } })
  await expect.poll(entries).toEqual([])
})

test('exports activity in the format that the file is named for', async ({ sandbox, launch }) => {
  const app = await launch()
  const entries = [{ at: 0, kind: 'call' as const, agent: '=1+1', subject: 'a__b', outcome: 'ok' as const }]
  const exportTo = async (file: string) => {
    await app.electron.evaluate(
      async ({ dialog }, filePath) => {
        dialog.showSaveDialog = async () => ({ canceled: filePath === '', filePath })
      },
      file && sandbox.path(file),
    )
    return command(app, 'desktop.exportActivity', { entries })
  }
  expect(await exportTo('calls.csv')).toEqual({ ok: true, value: sandbox.path('calls.csv') })
  expect(sandbox.read('calls.csv')).toContain(",call,'=1+1,a__b,")
  await exportTo('calls.json')
  expect(JSON.parse(sandbox.read('calls.json')).entries).toEqual(entries)
  expect(await exportTo('')).toEqual({ ok: true, value: null })
  expect(await exportTo('missing/calls.csv')).toMatchObject({ problem: { hint: 'Choose another place.' } })
})
