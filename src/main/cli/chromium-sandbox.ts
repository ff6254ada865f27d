import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { quoteForShell } from '#shared/shell.ts'
import { statIfPresent } from '../storage/files.ts'

const setUserId = 0o4000

/**
 * Chromium's sandbox on Linux needs user namespaces, or else a helper that runs as root. Ask this only after a
 * crash: an AppArmor profile may allow Electron the namespaces that the probe here is refused.
 */
export async function sandboxProblem(electron: string): Promise<GatehouseError | undefined> {
  if (process.platform !== 'linux' || process.getuid?.() === 0) return undefined
  const helper = join(dirname(electron), 'chrome-sandbox')
  const stats = await statIfPresent(helper)
  if (!stats || (stats.uid === 0 && stats.mode & setUserId)) return undefined
  const { exitCode } = await execa('unshare', ['--user', '--map-root-user', 'true'], { reject: false })
  // There is none where `unshare` is missing, and then nothing is known.
  if (!exitCode) return undefined
  return new GatehouseError(
    'unavailable',
    "The window could not start Chromium's sandbox: this system restricts user namespaces, as Ubuntu does from 23.10 on.",
    msg(
      'Let its helper run as root, and start again: `sudo chown root {helper} && sudo chmod 4755 {helper}`',
      { helper: quoteForShell(helper) },
    ),
  )
}
