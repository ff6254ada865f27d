import { app } from 'electron'
import { HostServer } from '../host/control/host-server.ts'
import { resourcesFolder } from '../storage/installation.ts'
import type { Arguments } from './arguments.ts'
import { DesktopIntegration } from './desktop-integration.ts'
import type { MainWindow } from './main-window.ts'
import { report } from './report.ts'
import { windowSessions } from './window-session.ts'

/** Makes this process the host, and ties the app's life to the host's. */
export async function startHost(
  window: MainWindow,
  { hidden, project, pluginDirs }: Arguments,
): Promise<void> {
  const hostServer = await HostServer.claim({
    env: process.env,
    kind: 'window',
    resources: resourcesFolder,
    project,
    pluginDirs,
    startAfter: window.drawn,
    report,
    onOpen: (host) => window.connectHost(windowSessions(host)),
  })
  const { host } = hostServer
  window.setTheme(host.workspace.status.settings.theme)

  host.approvals.showWindow = () => window.show()

  // Quitting waits for the servers to end, however it was asked for.
  app.on('before-quit', (event) => {
    event.preventDefault()
    void window.prepareToQuit()
    void hostServer.stop()
  })
  app.on('window-all-closed', () => host.workspace.status.settings.keepRunning || app.quit())
  void hostServer.ended.then(() => window.prepareToQuit()).then(() => app.exit())
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => app.quit())
  process.once('exit', () => host.services.ledger.killAll())

  await window.drawn
  new DesktopIntegration(host, window, hidden).start()
}
