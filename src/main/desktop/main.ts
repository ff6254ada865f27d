import { existsSync } from 'node:fs'
import { enableCompileCache } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { app, dialog, Menu } from 'electron'
import { readArguments } from './arguments.ts'
import { registerPageScheme } from './page.ts'

const args = readArguments(process.argv.slice(1))
Object.assign(process.env, args.variables)
const home = resolve(process.env.GATEHOUSE_HOME || join(process.env.HOME || homedir(), '.gatehouse'))

/** A process that stayed would hold the lock on a second instance, with no window to show for it. */
function giveUp(error: unknown): void {
  // Importing `toProblem` here would load zod before the compile cache is on.
  const cause = error instanceof Error ? error.message : String(error)
  process.stderr.write(`${cause}\n`)
  dialog.showErrorBox('Gatehouse could not start', cause)
  app.exit(1)
}

// One app per Gatehouse home: the lock on a second instance lives in this folder.
app.setPath('userData', join(home, 'window'))
// Windows shows notifications only from an app whose id matches its installer's.
if (process.platform === 'win32') app.setAppUserModelId('app.gatehouse.desktop')
// The runtime from conda-forge has other graphics libraries than Electron's own, and with them draws nothing.
if (existsSync(join(dirname(process.execPath), 'libEGL.so.1'))) {
  for (const flag of ['disable-gpu', 'disable-software-rasterizer']) app.commandLine.appendSwitch(flag)
}
Menu.setApplicationMenu(null)
registerPageScheme()

if (app.requestSingleInstanceLock({ hidden: args.hidden })) {
  // It serves only code that is loaded after this line.
  enableCompileCache(join(app.getPath('userData'), 'Main Code Cache'))
  import('./start.ts').then(({ start }) => start(home, args)).catch(giveUp)
} else {
  app.exit()
}
