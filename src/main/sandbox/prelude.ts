import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import { quoteForShell } from '#shared/shell.ts'
import type { FileAccess } from './file-access.ts'
import { liesIn } from './paths.ts'

/** `/tmp` is meant to be writable and lost, and the others are the kernel's. */
const leftAlone = ['/tmp', '/dev', '/proc', '/sys']

/**
 * Shell commands that finish a sandbox on Linux, where what is hidden has become an empty folder in memory. They put
 * back the working folder and the links to runtimes. Then they close those folders, or a file written there would be
 * lost without a word.
 */
export function preludeOf(access: FileAccess, cwd: string, home: string): string {
  const { read, write, links } = access
  const opened = [...read, ...write]
  const top = readdirSync('/', { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? `/${entry.name}` : [],
  )
  const folders = new Set<string>()
  for (const start of [...opened.map((path) => dirname(path)), ...top, cwd, home])
    for (let folder = start; folder !== '/'; folder = dirname(folder)) folders.add(folder)
  // Through a link, `chmod` could reach one of the user's real folders.
  const empty = [...folders].filter(
    (folder) =>
      !leftAlone.includes(folder) &&
      !liesIn(folder, opened) &&
      existsSync(folder) &&
      realpathSync.native(folder) === folder,
  )
  const commands = [
    `[ -d ${quoteForShell(cwd)} ] || mkdir -p ${quoteForShell(cwd)}`,
    ...links.map(
      ({ name, real }) =>
        `mkdir -p ${quoteForShell(dirname(name))}; ln -sT ${quoteForShell(real)} ${quoteForShell(name)}`,
    ),
    `chmod a-w ${empty.map(quoteForShell).join(' ')}`,
  ]
  return `{ ${commands.join('; ')}; } 2>/dev/null`
}
