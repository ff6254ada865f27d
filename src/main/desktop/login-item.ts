import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { app } from 'electron'
import { readText, writeAtomically } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { packageRoot, resourcesFolder } from '../storage/installation.ts'
import { autostartEntry, autostartFile } from './autostart.ts'

/** Has the system start this copy of the app at login, without a window, or no longer. */
export async function setLoginItem(homes: Homes, wanted: boolean): Promise<void> {
  const args = [
    ...(process.defaultApp ? [packageRoot] : []),
    ...(app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : []),
    '--hidden',
    `--gatehouse-home=${homes.gatehouse}`,
    `--grok-home=${homes.grok}`,
  ]
  if (process.platform !== 'linux') {
    // On Windows, Electron quotes each argument itself, and would make our quotes part of it. macOS takes none.
    return app.setLoginItemSettings({ openAtLogin: wanted, args })
  }
  const file = autostartFile(homes, process.env)
  if (!wanted) return rm(file, { force: true })
  const entry = autostartEntry([process.execPath, ...args], join(resourcesFolder, 'icons', 'window.png'))
  // A desktop's own list of startup programs switches an entry off by adding a line, which must outlast a start.
  const present = (await readText(file))?.split('\n') ?? []
  if (!entry.split('\n').every((line) => present.includes(line))) await writeAtomically(file, entry)
}
