import type { BrowserWindow } from 'electron'
import { ipcChannel } from '#shared/bridge.ts'
import type { HostMessage } from '#shared/messages.ts'

/** The host's end of one loaded page. */
export interface WindowSession {
  receive: (message: unknown) => void
  close: () => void
}
export type OpenSession = (window: BrowserWindow, send: (message: HostMessage) => void) => WindowSession

/**
 * Passes messages between the host and the page at `address`, and ignores every other sender. Messages sent
 * before the host is open are queued in order. Resolves when the page has had its first answer.
 */
export function connectWindow(
  window: BrowserWindow,
  address: string,
  host: Promise<OpenSession>,
): Promise<void> {
  const { webContents } = window
  let session: Promise<WindowSession> | undefined
  // A reloaded page numbers its calls afresh, and must not get the answers meant for the last one.
  const closeSession = (): void => {
    void session?.then(({ close }) => close())
    session = undefined
  }
  webContents.on('did-navigate', closeSession)
  window.once('closed', closeSession)

  return new Promise((answered) => {
    const begin = (): Promise<WindowSession> => {
      const own: Promise<WindowSession> = host.then((openSession) =>
        openSession(window, (message) => {
          if (own !== session || webContents.isDestroyed()) return
          webContents.send(ipcChannel, message)
          if (message.type === 'result') answered()
        }),
      )
      return own
    }
    webContents.ipc.on(ipcChannel, ({ senderFrame }, message) => {
      if (senderFrame === webContents.mainFrame && senderFrame.url.split('#')[0] === address)
        void (session ??= begin()).then(({ receive }) => receive(message))
    })
  })
}
