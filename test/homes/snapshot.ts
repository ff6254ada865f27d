import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { repository, type Sandbox } from '../support/sandbox.ts'

/** Every file of a sandbox, by its path there. A link's text is its target. */
export type Snapshot = Record<string, { text: string; mode: number; isLink?: true }>

/** What differs from one computer to the next. */
const places = (sandbox: Sandbox) =>
  Object.entries({ '@ROOT@': sandbox.root, '@REPOSITORY@': repository, '@NODE@': process.execPath })

export function takeSnapshot(sandbox: Sandbox): Snapshot {
  const files = readdirSync(sandbox.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() || entry.isSymbolicLink())
    .map(({ parentPath, name }) => join(parentPath, name))
  return Object.fromEntries(
    files.toSorted().map((file) => {
      const stats = lstatSync(file)
      const isLink = stats.isSymbolicLink() || undefined
      const text = places(sandbox).reduce(
        (all, [mark, place]) => all.replaceAll(place, mark),
        isLink ? readlinkSync(file) : readFileSync(file, 'utf8'),
      )
      return [relative(sandbox.root, file), { text, mode: stats.mode & 0o777, isLink }]
    }),
  )
}

export function restoreSnapshot(sandbox: Sandbox, snapshot: Snapshot) {
  for (const [path, { text, mode, isLink }] of Object.entries(snapshot)) {
    const content = places(sandbox).reduce((all, [mark, place]) => all.replaceAll(mark, place), text)
    if (isLink) {
      mkdirSync(dirname(sandbox.path(path)), { recursive: true })
      symlinkSync(content, sandbox.path(path))
    } else {
      sandbox.write('.', { [path]: content })
      chmodSync(sandbox.path(path), mode)
    }
  }
}
