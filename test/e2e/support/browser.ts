import type { Page } from '@playwright/test'
import type { App } from './app.ts'

/** Gives the page that `click` opens. A plain window with a session of its own stands in for the system's browser. */
export async function openedInBrowser({ electron }: App, click: () => Promise<void>): Promise<Page> {
  await electron.evaluate(async ({ shell, BrowserWindow }) => {
    shell.openExternal = async (url) => {
      const browser = new BrowserWindow({ webPreferences: { partition: 'browser', spellcheck: false } })
      browser.webContents.session.setSpellCheckerLanguages([])
      await browser.loadURL(url)
    }
  })
  const [page] = await Promise.all([electron.waitForEvent('window'), click()])
  return page
}
