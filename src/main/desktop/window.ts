import { join } from 'node:path'
import {
  BrowserWindow,
  nativeTheme,
  type WebContentsWillFrameNavigateEventParams,
  type WebFrameMain,
} from 'electron'
import { packageRoot, resourcesFolder } from '../storage/installation.ts'
import { appScheme } from './page.ts'
import { type Area, smallestSize } from './placement.ts'

export function canvasColour(): string {
  return nativeTheme.shouldUseDarkColors ? '#121316' : '#ffffff'
}

/** A window that can show one page, and reach the host only through the preload. */
export function createWindow(bounds: Area): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Gatehouse',
    ...bounds,
    minWidth: smallestSize.width,
    minHeight: smallestSize.height,
    // Elsewhere the icon is part of the program's file.
    ...(process.platform === 'linux' && { icon: join(resourcesFolder, 'icons', 'window.png') }),
    autoHideMenuBar: true,
    backgroundColor: canvasColour(),
    webPreferences: {
      preload: join(packageRoot, 'out', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  const { webContents } = window
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  webContents.on('will-frame-navigate', (event) => {
    if (!mayNavigate(event, webContents.mainFrame)) event.preventDefault()
  })
  // UDP would pass by the proxy that `limitNetwork` sets.
  webContents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp')
  webContents.on('will-attach-webview', (event) => event.preventDefault())
  return window
}

/** Our page may load an MCP App into a frame, and that may fill frames of its own. Neither may leave. */
function mayNavigate(
  { frame, initiator, url }: WebContentsWillFrameNavigateEventParams,
  page: WebFrameMain,
): boolean {
  if (!frame?.parent) return false
  return frame.parent === page ? initiator === page && url.startsWith(`${appScheme}:`) : /^https?:/.test(url)
}
