import { createRequire } from 'node:module'
import type { Menu, MenuItem } from 'electron'
import { execa } from 'execa'
import type { Bridge } from '#shared/bridge.ts'
import type { CommandName, Input } from '#shared/contract.ts'
import { repository, type Sandbox } from '../../support/sandbox.ts'
import type { App } from './app.ts'

/** Sends a command as the page would. */
export function command<Name extends CommandName>({ page }: App, name: Name, input: Input<Name>) {
  return page.evaluate(
    (call) => (Reflect.get(window, 'gatehouse') as Bridge).start(call.name, call.input as never).outcome,
    { name: name as CommandName, input: input as object },
  )
}

export function windowCount({ electron }: App): Promise<number> {
  return electron.evaluate(async ({ BrowserWindow }) => BrowserWindow.getAllWindows().length)
}

export async function closeWindow({ electron, page }: App): Promise<void> {
  const closed = page.waitForEvent('close')
  await electron.evaluate(
    async ({ BrowserWindow }) => void setImmediate(() => BrowserWindow.getAllWindows()[0]?.close()),
  )
  await closed
}

/** Starts a program as the desktop would: with a display, and no test driver. */
export function startOnDesktop(env: object, program: string, args: string[]) {
  const { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY } = process.env
  return execa(program, [...args, '--disable-gpu', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])], {
    env: { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, ...env },
    extendEnv: false,
    reject: false,
  })
}

export function startAgain(sandbox: Sandbox, ...args: string[]) {
  return startOnDesktop(sandbox.env, createRequire(import.meta.url)('electron'), [repository, ...args])
}

/** No test can look at a tray or a notification, so this notes what the app hands to the system for them. */
export async function watchSystem({ electron }: App) {
  const seen = await electron.evaluateHandle(async ({ Notification, Tray }) => {
    const handed = { notifications: [] as Electron.Notification[], tray: [] as MenuItem[] }
    Notification.prototype.show = function () {
      handed.notifications.push(this)
    }
    Tray.prototype.setContextMenu = (menu: Menu) => void (handed.tray = menu.items)
    return handed
  })
  return {
    notifications: () => seen.evaluate(async ({ notifications }) => notifications.map(({ title }) => title)),
    clickNotification: () => seen.evaluate(async ({ notifications }) => notifications.at(-1)?.emit('click')),
    tray: () => seen.evaluate(async ({ tray }) => tray.flatMap(({ label }) => label || [])),
    /** Takes the labels on the way through its submenus. Returns whether there was such an item. */
    clickTray: (...path: string[]) =>
      seen.evaluate(async ({ tray }, labels) => {
        let item: MenuItem | undefined
        for (const label of labels) item = (item?.submenu?.items ?? tray).find((each) => each.label === label)
        item?.click()
        return item !== undefined
      }, path),
  }
}
