import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Menu, type MenuItemConstructorOptions, Tray } from 'electron'
import type { Activity } from '#shared/activity.ts'
import type { Input } from '#shared/contract.ts'
import { resourcesFolder } from '../storage/installation.ts'
import type { Say } from './texts.ts'
import type { ProfileMenu } from './tray-profiles.ts'
import { type ServerState, type TrayStatus, trayStatus } from './tray-status.ts'

function iconFile(troubled: boolean): string {
  // By this suffix macOS knows to paint the icon in the menu bar's own colour.
  const suffix = process.platform === 'darwin' ? 'Template' : ''
  return join(resourcesFolder, 'icons', `${troubled ? 'tray-attention' : 'tray'}${suffix}.png`)
}

export class StatusTray {
  readonly #tray = new Tray(iconFile(false))
  readonly #show: (route?: string) => void
  readonly #useProfile: (use: Input<'profiles.use'>) => void
  #shown: (TrayStatus & { profiles: ProfileMenu[] }) | undefined

  constructor(show: (route?: string) => void, useProfile: (use: Input<'profiles.use'>) => void) {
    this.#show = show
    this.#useProfile = useProfile
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.#tray.on('click', () => show())
  }

  update(
    servers: readonly ServerState[],
    say: Say,
    grants: readonly Activity[],
    profiles: ProfileMenu[],
  ): void {
    const status = { ...trayStatus(servers, say, grants), profiles }
    // Replacing the menu closes it under the user's pointer.
    if (isDeepStrictEqual(status, this.#shown)) return
    const troubled = status.rows.length > 0
    if (troubled !== Boolean(this.#shown?.rows.length)) this.#tray.setImage(iconFile(troubled))
    this.#shown = status
    this.#tray.setToolTip(`Gatehouse: ${status.headline}`)
    this.#tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: status.headline, enabled: false },
        // A single ampersand would mark a menu's access key.
        ...status.rows.map(({ label, route }) => ({
          label: label.replaceAll('&', '&&'),
          click: () => this.#show(route),
        })),
        { type: 'separator' },
        ...(profiles.length > 0
          ? [{ label: say('Profiles'), submenu: profiles.map((menu) => this.#itemFor(menu)) }]
          : []),
        { label: say('Open Gatehouse'), click: () => this.#show() },
        { label: say('Settings…'), click: () => this.#show('settings') },
        { type: 'separator' },
        { label: say('Quit Gatehouse'), role: 'quit' },
      ]),
    )
  }

  #itemFor({ label, choices }: ProfileMenu): MenuItemConstructorOptions {
    return {
      label: label.replaceAll('&', '&&'),
      submenu: choices.map(({ use, ...choice }) => ({
        ...choice,
        type: 'radio',
        click: () => this.#useProfile(use),
      })),
    }
  }
}
