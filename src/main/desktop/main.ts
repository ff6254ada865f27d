import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { app, dialog, Menu } from 'electron'
import { describeProblem, toProblem } from '#shared/errors.ts'
import { readArguments } from './arguments.ts'
import { MainWindow } from './main-window.ts'
import { registerPageSchemes } from './page.ts'
import { WindowStateStore } from './window-state.ts'

const args = readArguments(process.argv.slice(1))
Object.assign(process.env, args.variables)
const home = resolve(process.env.GATEHOUSE_HOME || join(process.env.HOME || homedir(), '.gatehouse'))

async function start(): Promise<void> {
  const [state] = await Promise.all([WindowStateStore.open(home), app.whenReady()])
  const window = new MainWindow(state)
  app.on(
    'second-instance',
    (_event, _argv, _folder, data) => (data as { hidden?: boolean } | null)?.hidden || window.show(),
  )
  app.on('activate', () => window.show())
  const atLogin =
    args.hidden || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)
  if (!atLogin) window.show()

  // The host is most of the code, so load it while the renderer process starts.
  const { startHost } = await import('./start-host.ts')
  await startHost(window, { ...args, hidden: atLogin })
}

/** Exit, or this process would keep the single-instance lock without showing a window. */
function exitWithError(error: unknown): void {
  const cause = describeProblem(toProblem(error))
  process.stderr.write(`${cause}\n`)
  dialog.showErrorBox('Gatehouse could not start', cause)
  app.exit(1)
}

// One app per Gatehouse home: the single-instance lock lives in this folder.
app.setPath('userData', join(home, 'window'))
// Windows shows notifications only from an app whose id matches its installer's.
if (process.platform === 'win32') app.setAppUserModelId('app.gatehouse.desktop')
// The runtime from conda-forge has other graphics libraries than Electron's own, and with them draws nothing.
if (existsSync(join(dirname(process.execPath), 'libEGL.so.1'))) {
  for (const flag of ['disable-gpu', 'disable-software-rasterizer']) app.commandLine.appendSwitch(flag)
}
Menu.setApplicationMenu(null)
registerPageSchemes()

if (app.requestSingleInstanceLock({ hidden: args.hidden })) start().catch(exitWithError)
else app.exit()
