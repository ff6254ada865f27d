import { join } from 'node:path'
import { msg } from '#shared/i18n/translatable.ts'
import { unsafePath } from '../manifest/relative-path.ts'
import { readText, updateFile } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'

/** Grok's list of trusted plugin roots: one canonical path a line, matched exactly. */
export function trustedRootsFile(homes: Homes): string {
  return join(homes.grok, 'trusted-plugins')
}

export async function readTrustedRoots(homes: Homes): Promise<Set<string>> {
  return parseTrustedRoots(await readText(trustedRootsFile(homes)))
}

export function parseTrustedRoots(text = ''): Set<string> {
  const lines = text.split('\n').map(pathOn)
  return new Set(lines.filter((line) => line !== '' && !line.startsWith('#')))
}

export async function setRootTrusted(homes: Homes, root: string, trusted: boolean): Promise<void> {
  // Such a path would read back as some other folder, or as two.
  if (trusted && (/\p{Cc}/u.test(root) || root !== root.trim()))
    throw unsafePath(root, msg('cannot be written on one line'))
  const file = trustedRootsFile(homes)
  await withLock(file, () => updateFile(file, (text) => withLine(text, root, trusted)))
}

function withLine(text: string | undefined, root: string, listed: boolean): string | undefined {
  const lines = text?.match(/[^\n]*\n|[^\n]+/g) ?? []
  const others = lines.filter((line) => pathOn(line) !== root)
  if (listed === others.length < lines.length) return text
  if (!listed) return others.join('')
  const newline = text?.includes('\r\n') ? '\r\n' : '\n'
  return (!text || text.endsWith('\n') ? (text ?? '') : text + newline) + root + newline
}

function pathOn(line: string): string {
  return line.trim().replace(/^\\\\\?\\/, '')
}
