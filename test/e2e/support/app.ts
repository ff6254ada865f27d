import { _electron, type ElectronApplication, type Locator, type Page } from '@playwright/test'
import type { Bridge } from '#shared/bridge.ts'
import { repository, type Sandbox } from '../../support/sandbox.ts'

/** The built app in real Electron, and the ways a person finds things in its window. */
export class App {
  /**
   * What is evaluated here, or on a handle from here, has to be `async`. The inspector interrupts a busy main
   * process, and a plain result can be garbage collected before it is sent.
   */
  readonly electron: ElectronApplication
  readonly page: Page
  /** What the page logged as an error, or threw. */
  readonly errors: string[] = []
  readonly details: Locator
  readonly dialog: Locator

  private constructor(electron: ElectronApplication, page: Page) {
    this.electron = electron
    this.page = page
    this.details = page.getByRole('region', { name: 'Details' })
    this.dialog = page.getByRole('dialog')
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()))
    page.on('pageerror', (error) => this.errors.push(String(error)))
  }

  /** Of our own environment it gets only the display, so that it can reach no real home or keychain. */
  static async launch(sandbox: Sandbox, env?: NodeJS.ProcessEnv): Promise<App> {
    const { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, GATEHOUSE_TEST_APP: packaged } = process.env
    const electron = await _electron.launch({
      executablePath: packaged,
      args: packaged ? [] : [repository],
      cwd: sandbox.project,
      chromiumSandbox: process.getuid?.() !== 0,
      env: { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, ...sandbox.env, ...env } as Record<string, string>,
    })
    const app = new App(electron, await electron.firstWindow())
    app.page.setDefaultTimeout(20_000)
    await app.page.getByRole('heading', { level: 1 }).waitFor()
    return app
  }

  async goTo(
    screen: 'Servers' | 'Tools' | 'Marketplace' | 'Plugins' | 'Trust' | 'Agents' | 'Activity' | 'Settings',
  ): Promise<void> {
    await this.page.getByRole('navigation').getByRole('button', { name: screen }).click()
    await this.page.getByRole('heading', { level: 1, name: screen }).waitFor()
  }

  button(name: string | RegExp, within: Page | Locator = this.page): Locator {
    return within.getByRole('button', { name, exact: true })
  }

  switch(name: string, within: Page | Locator = this.page): Locator {
    return within.getByRole('switch', { name, exact: true })
  }

  row(name: string): Locator {
    return this.page
      .getByRole('row')
      .filter({ has: this.page.getByRole('rowheader').getByRole('button', { name, exact: true }) })
  }

  async select(name: string, tab?: string): Promise<void> {
    await this.button(name, this.row(name)).click()
    if (tab) await this.details.getByRole('tab', { name: tab }).click()
  }

  async addSource(source: string): Promise<void> {
    await this.goTo('Marketplace')
    await this.page.getByLabel('Git URL or folder').fill(source)
    await this.button('Add source').click()
    await this.page.getByRole('table', { name: 'Marketplace' }).waitFor({ timeout: 60_000 })
  }

  /** Installs from the Marketplace, declines the review that follows, and opens the plugin's row in Trust. */
  async install(plugin: string): Promise<void> {
    await this.goTo('Marketplace')
    await this.button(`Install ${plugin}`).click()
    await this.button('Cancel', this.dialog).click()
    await this.goTo('Trust')
    await this.select(plugin)
    await this.switch(`Trust ${plugin}`).waitFor()
  }

  /** In an open review. These tests also run where there is no sandbox. */
  async chooseFullRights(): Promise<void> {
    await this.button(/^Trust (and enable|and adopt|this version)$/, this.dialog).waitFor()
    const choice = this.dialog.getByRole('radio', { name: 'Full rights' })
    if (await choice.isVisible()) await choice.click()
  }

  async trust(plugin: string): Promise<void> {
    await this.switch(`Trust ${plugin}`).click()
    await this.chooseFullRights()
    await this.button(/^Trust (and enable|this version)$/, this.dialog).click()
    await this.switch(`Enable ${plugin}`).and(this.page.locator('[aria-checked=true]')).waitFor()
  }

  /** Runs a tool from the playground, with its fields filled by label. */
  async runTool(id: string, fields: Record<string, string> = {}): Promise<void> {
    await this.goTo('Tools')
    await this.page.getByRole('searchbox').fill(id)
    await this.select(id)
    for (const [label, value] of Object.entries(fields))
      await this.details.getByLabel(label, { exact: true }).fill(value)
    await this.button('Run', this.details).click()
  }

  /** Stands in for the system's folder dialog, which no test can click. */
  async answerFolderDialog(folder: string): Promise<void> {
    await this.electron.evaluate(async ({ dialog }, chosen) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] })
    }, folder)
  }

  /** Changes settings behind whatever is showing, and waits until the window speaks that language. */
  async speak(language: 'en' | 'zh-CN'): Promise<void> {
    await this.page.evaluate(
      (settings) =>
        (Reflect.get(window, 'gatehouse') as Bridge).start('settings.update', { settings }).outcome,
      { language },
    )
    await this.page.locator(`html[lang|=${language}]`).waitFor()
  }

  async resize(width: number, height: number): Promise<void> {
    await this.electron.evaluate(
      async ({ BrowserWindow }, size) =>
        BrowserWindow.getAllWindows()[0]?.setContentSize(size.width, size.height),
      { width, height },
    )
    await this.page.waitForFunction((wanted) => innerWidth === wanted, width)
  }
}
