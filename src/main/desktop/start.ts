import { flushCompileCache } from 'node:module'
import { app } from 'electron'
import { z } from 'zod'
import { attempt, describeProblem } from '#shared/errors.ts'
import type { Arguments } from './arguments.ts'
import { MainWindow } from './main-window.ts'
import { WindowMemory } from './window-memory.ts'

/** Opens the window and the host behind it. A failure's message is complete, with what to do about it. */
export async function start(home: string, args: Arguments): Promise<void> {
  const opened = await attempt(() => open(home, args))
  if (!opened.ok) throw new Error(describeProblem(opened.problem))
  flushCompileCache()
}

async function open(home: string, args: Arguments): Promise<void> {
  const [memory] = await Promise.all([WindowMemory.open(home), app.whenReady()])
  const window = new MainWindow(memory)
  app.on(
    'second-instance',
    (_event, _argv, _folder, data) => (data as { hidden?: boolean } | null)?.hidden || window.show(),
  )
  app.on('activate', () => window.show())
  const atLogin =
    args.hidden || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)
  if (!atLogin) window.show()

  // The host is most of the code. It loads while the page's own process starts. Its schemas check a few files
  // each, which does not repay compiling them; those of the protocol, which load later, check every message.
  z.config({ jitless: true })
  const { takeResidence } = await import('./residency.ts')
  z.config({ jitless: false })
  await takeResidence(window, { ...args, hidden: atLogin })
}
