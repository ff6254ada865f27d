import { app, Menu, shell } from 'electron'
import { entryPoints } from '#shared/activity.ts'
import type { HostEvent, Input } from '#shared/contract.ts'
import { attempt, descriptionOf } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { execute } from '../host/execute.ts'
import type { Host } from '../host/host.ts'
import { appVersion } from '../storage/version.ts'
import { type Alert, grantAlerts, serverAlert, type NotifiedStates } from './alerts.ts'
import { setLoginItem } from './login-item.ts'
import type { MainWindow } from './main-window.ts'
import { menuTemplate } from './menu.ts'
import { Notifier } from './notifier.ts'
import { inBackground, report } from './report.ts'
import { type Say, translatorFor } from './texts.ts'
import { profileMenus } from './tray-profiles.ts'
import { StatusTray } from './tray.ts'

/** Servers that fail together, as at start or after sleep, make one notification. */
const batchMs = 500

/** Keeps the menu, the tray, the login item and notifications in step with the host. */
export class DesktopIntegration {
  readonly #host: Host
  readonly #window: MainWindow
  readonly #tray: StatusTray
  readonly #notifier: Notifier
  #say: Say | undefined
  #startsAtLogin: boolean
  #loginItem: Promise<void> = Promise.resolve()
  #told: NotifiedStates = new Map()
  #notifiedGrants: ReadonlySet<string> = new Set()
  #batching = false

  constructor(host: Host, window: MainWindow, startedAtLogin: boolean) {
    this.#host = host
    this.#window = window
    this.#tray = new StatusTray(
      (route) => window.show(route),
      (use) => void this.#useProfile(use),
    )
    this.#notifier = new Notifier((route) => window.show(route))
    // Makes `#applySettings` rewrite a wanted login item, in case the app has moved, and remove an unwanted one.
    this.#startsAtLogin = startedAtLogin && !this.#settings.startAtLogin
  }

  start(): void {
    app.setAboutPanelOptions({ applicationName: 'Gatehouse', applicationVersion: appVersion })
    this.#applySettings()
    this.#showStatus()
    this.#host.feed.subscribe((events) => this.#onEvents(events))
  }

  get #settings(): Settings {
    return this.#host.workspace.status.settings
  }

  #translator(): Say {
    return translatorFor(this.#settings.language, app.getLocale())
  }

  #onEvents(events: readonly HostEvent[]): void {
    const kinds = new Set(events.map(({ kind }) => kind))
    if (kinds.has('workspace')) this.#applySettings()
    if (this.#batching || !(kinds.has('workspace') || kinds.has('status'))) return
    this.#batching = true
    setTimeout(() => this.#showStatus(), batchMs)
  }

  #applySettings(): void {
    const { theme, startAtLogin } = this.#settings
    this.#window.setTheme(theme)
    const say = this.#translator()
    if (say !== this.#say) {
      this.#say = say
      const template = menuTemplate(say, process.platform, {
        show: (route) => this.#window.show(route),
        openDataFolder: () => inBackground(shell.openPath(this.#host.homes.gatehouse)),
      })
      Menu.setApplicationMenu(Menu.buildFromTemplate(template))
    }
    if (startAtLogin === this.#startsAtLogin) return
    this.#startsAtLogin = startAtLogin
    this.#loginItem = this.#loginItem.then(async () => {
      const set = await attempt(() => setLoginItem(this.#host.homes, startAtLogin))
      if (set.ok) return
      report(set.problem)
      this.#notifier.notify({
        title: say('Start at login could not be changed'),
        body: say(descriptionOf(set.problem)),
        route: 'settings',
      })
    })
  }

  #showStatus(): void {
    this.#batching = false
    const say = this.#translator()
    const servers = this.#host.scopes.own
      .instances()
      .map(({ spec, connection }) => ({ ...spec.identity, connection }))
    const grants = this.#host.workspace.status.grantNotices ?? []
    this.#tray.update(servers, say, grants, profileMenus(this.#host.workspace.status, say))
    const { told, alert } = serverAlert(this.#told, servers, say)
    this.#told = told
    if (alert) this.#notify(alert)
    // Grants from before this start show only in the tray and the window, or they would notify at every login.
    const newGrants = grants.filter(
      ({ id, at }) => at >= performance.timeOrigin && !this.#notifiedGrants.has(id),
    )
    this.#notifiedGrants = new Set(grants.map(({ id }) => id))
    for (const each of grantAlerts(newGrants.toReversed(), say)) this.#notify(each)
  }

  async #useProfile(use: Input<'profiles.use'>): Promise<void> {
    const outcome = await attempt(() =>
      execute(this.#host, {}, 'profiles.use', use, {
        agent: entryPoints.window,
        signal: new AbortController().signal,
        progress: () => undefined,
        ask: async () => ({ action: 'decline' }),
        openBrowser: async () => undefined,
      }),
    )
    if (outcome.ok) return
    const say = this.#translator()
    const body = say(descriptionOf(outcome.problem))
    this.#notifier.notify({ title: say('The profile could not be changed'), body, route: 'agents' })
  }

  #notify(alert: Alert): void {
    if (this.#settings.notifications) this.#notifier.notify(alert)
  }
}
