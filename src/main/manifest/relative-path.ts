import { realpath } from 'node:fs/promises'
import { join, relative, sep } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { ifMissing, isWithin } from '../storage/files.ts'

/** A path that cannot leave the folder it is joined to: `/`-separated, and empty for the folder itself. */
export type RelativePath = string & { readonly __brand: 'RelativePath' }

export function unsafePath(path: string, cause: Translatable): GatehouseError {
  return new GatehouseError(
    'unsafe-path',
    msg('The path {path} {cause}.', { path: JSON.stringify(path), cause }),
  )
}

export function relativePath(written: string): RelativePath {
  if (/\p{Cc}/u.test(written)) throw unsafePath(written, msg('holds a newline or another control character'))
  if (/^([\\/]|[A-Za-z]:|~[\\/])/.test(written)) throw unsafePath(written, msg('is absolute'))
  const segments = written.split(/[\\/]/).filter((segment) => segment !== '' && segment !== '.')
  // Windows drops trailing dots and spaces, so `.. ` is a parent there too.
  if (segments.some((segment) => /^\.\.[. ]*$/.test(segment)))
    throw unsafePath(written, msg('leads to a parent folder'))
  if (segments.some((segment) => segment.includes(':'))) throw unsafePath(written, msg('holds a colon'))
  return segments.join('/') as RelativePath
}

/**
 * Follows links, and gives where `path` really is, relative to the canonical `root`; nothing if it is missing.
 * Refuses one that ends up outside.
 */
export async function resolveInside(root: string, path: RelativePath): Promise<RelativePath | undefined> {
  const real = await realpath(join(root, path)).catch(ifMissing)
  if (real === undefined) return undefined
  if (!isWithin(root, real)) throw unsafePath(path, msg('is a link that leads outside its folder'))
  return relative(root, real).replaceAll(sep, '/') as RelativePath
}

export function childPath(parent: RelativePath, name: string): RelativePath {
  if (/\p{Cc}/u.test(name))
    throw unsafePath(`${parent}/${name}`, msg('holds a newline or another control character'))
  return (parent ? `${parent}/${name}` : name) as RelativePath
}

export function isAtOrUnder(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`)
}
