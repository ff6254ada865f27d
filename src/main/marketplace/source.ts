import { realpath } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { relativePath } from '../manifest/relative-path.ts'
import { isFolder } from '../storage/files.ts'
import { expandTilde, type Homes } from '../storage/homes.ts'
import { type GitLocation, gitLocation, looksLikeGit, repositoryKey } from './git-location.ts'

/** Where a marketplace, or a plugin on its own, comes from. */
export type Source = { kind: 'folder'; path: string } | { kind: 'git'; location: GitLocation }

/** Reads a folder, a git URL or `owner/repo`. The last two may end in `@ref` and `#subfolder`. */
export async function parseSource(written: string, homes: Homes): Promise<Source> {
  const text = written.trim()
  const path = resolve(expandTilde(text, homes))
  if (text && (await isFolder(path))) {
    const bare = path.endsWith('.git') && (await isFolder(join(path, 'objects')))
    if (bare) return { kind: 'git', location: gitLocation({ url: pathToFileURL(path).href }) }
    return { kind: 'folder', path: await realpath(path) }
  }
  if (!looksLikeGit(text)) {
    throw new GatehouseError(
      'not-found',
      msg('There is no folder {text}.', { text }),
      'Give a folder, a git URL or owner/repo.',
    )
  }
  const [address = '', ...fragment] = text.split('#')
  // An `@` starts the ref only after the path has begun, and not at the start of one of its segments.
  const pathStart = /^(?:\w+:\/\/[^/]*|[^/:@]+@[^/:]+:)/.exec(address)?.[0].length ?? 0
  const at = address.lastIndexOf('@')
  const hasRef = at >= pathStart && at < address.length - 1 && address[at - 1] !== '/'
  const parts = hasRef ? { url: address.slice(0, at), ref: address.slice(at + 1) } : { url: address }
  return { kind: 'git', location: gitLocation({ ...parts, subdir: relativePath(fragment.join('#')) }) }
}

export function addressOf(source: Source): string {
  return source.kind === 'folder' ? source.path : source.location.url
}

export function refOf(source: Source): string | undefined {
  return source.kind === 'git' ? (source.location.sha ?? source.location.ref) : undefined
}

export function sameSource(a: Source, b: Source): boolean {
  return repositoryKey(addressOf(a)) === repositoryKey(addressOf(b))
}

/** A name for something that does not name itself. */
export function nameFromSource(source: Source): string {
  return basename((source.kind === 'git' && source.location.subdir) || repositoryKey(addressOf(source)))
}
