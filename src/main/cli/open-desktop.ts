import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { packageRoot } from '../storage/installation.ts'
import type { GlobalOptions } from './options.ts'

/** How Chromium ends itself after a fatal error. */
const fatalSignals = ['SIGTRAP', 'SIGABRT', 'SIGILL']

export async function openDesktop({ project, pluginDir = [] }: GlobalOptions): Promise<void> {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new GatehouseError(
      'unavailable',
      'There is no display to open the window on.',
      'Run `gatehouse serve`, or see `gatehouse --help`.',
    )
  }
  const electron = await attempt((): string =>
    process.versions.electron ? process.execPath : createRequire(import.meta.url)('electron'),
  )
  if (!electron.ok) {
    throw new GatehouseError(
      'missing-command',
      'This copy of Gatehouse has no Electron beside it.',
      'Open the packaged app, or run `npm start` in a clone of the project.',
    )
  }
  const args = [
    packageRoot,
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(project === undefined ? [] : [`--project=${resolve(project)}`]),
    ...pluginDir.map((folder) => `--plugin-dir=${resolve(folder)}`),
  ]
  const { execa } = await import('execa')
  const { failed, signal } = await execa(electron.value, args, {
    stdio: 'inherit',
    env: { ELECTRON_RUN_AS_NODE: undefined },
    reject: false,
  })
  if (failed) process.exitCode = 1
  if (!signal || !fatalSignals.includes(signal)) return
  const problem = await (await import('./chromium-sandbox.ts')).sandboxProblem(electron.value)
  if (problem) throw problem
}
