import { setTimeout as sleep } from 'node:timers/promises'
import { app, type BrowserWindow, nativeTheme, screen } from 'electron'
import type { Settings } from '#shared/settings.ts'
import { type OpenSession, connectWindow } from './ipc.ts'
import { servePage } from './page.ts'
import { placeWindow } from './placement.ts'
import type { WindowStateStore } from './window-state.ts'
import { canvasColour, createWindow } from './window.ts'

/** A covered or broken window never draws, so servers wait at most this long for it. */
const maxDrawMs = 3000

/** The app's one window. Closing it frees its process, and showing it makes a new one. */
export class MainWindow {
  /** Resolves once the window last opened shows the host's state, or after `maxDrawMs`. */
  drawn: Promise<void> = Promise.resolve()
  readonly #state: WindowStateStore
  readonly #address = servePage()
  readonly #host: Promise<OpenSession>
  #resolveHost: (openSession: OpenSession) => void = () => undefined
  #window: BrowserWindow | undefined
  #quitting = false

  constructor(state: WindowStateStore) {
    this.#state = state
    this.#host = new Promise((resolve) => (this.#resolveHost = resolve))
    nativeTheme.themeSource = state.current.theme
    nativeTheme.on('updated', () => this.#window?.setBackgroundColor(canvasColour()))
  }

  connectHost(openSession: OpenSession): void {
    this.#resolveHost(openSession)
  }

  /** `route` is a screen, such as `trust`, or an item on one, such as `servers/ledger`. */
  show(route?: string): void {
    if (this.#quitting) return
    const window = this.#window
    if (!window) return this.#open(route)
    if (window.isMinimized()) window.restore()
    window.show()
    if (process.platform === 'darwin') app.focus({ steal: true })
    // It fails if the window is closed meanwhile.
    if (route)
      void Promise.allSettled([
        window.webContents.executeJavaScript(`location.hash = ${JSON.stringify(route)}`),
      ])
  }

  setTheme(theme: Settings['theme']): void {
    if (theme === this.#state.current.theme) return
    nativeTheme.themeSource = theme
    this.#state.remember({ theme })
  }

  async prepareToQuit(): Promise<void> {
    this.#quitting = true
    this.#window?.hide()
    await this.#state.flush()
  }

  #open(route: string | undefined): void {
    const { bounds, maximized } = this.#state.current
    const displays = screen.getAllDisplays().map(({ workArea }) => workArea)
    const window = createWindow(placeWindow(bounds, [screen.getPrimaryDisplay().workArea, ...displays]))
    this.#window = window
    if (maximized) window.maximize()
    const remember = (): void => {
      if (window.isMinimized() || window.isFullScreen()) return
      this.#state.remember({ bounds: window.getNormalBounds(), maximized: window.isMaximized() })
    }
    window.on('resize', remember).on('move', remember).on('maximize', remember).on('unmaximize', remember)
    window.once('closed', () => (this.#window = undefined))
    // A dead page would stay as a blank window, which a second start only brings to the front.
    window.webContents.once('render-process-gone', () => window.destroy())

    const idle = connectWindow(window, this.#address, this.#host).then(() =>
      window.webContents.executeJavaScript(
        'new Promise((done) => requestAnimationFrame(() => requestIdleCallback(() => done())))',
      ),
    )
    const loaded = window.loadURL(route ? `${this.#address}#${route}` : this.#address)
    const drawing = Promise.allSettled([loaded, idle])
    this.drawn = Promise.race([drawing, sleep(maxDrawMs)]).then(() => undefined)
  }
}
