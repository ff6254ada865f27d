import { join, posix } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isAtOrUnder, relativePath, resolveInside } from '../manifest/relative-path.ts'
import { isFolder, listFolder, readText } from '../storage/files.ts'
import { type GitLocation, gitLocation } from './git-location.ts'

export const submodulesFile = relativePath('.gitmodules')
/** For one fetch, nested ones included. */
export const mostSubmodules = 64

export interface Submodule {
  path: string
  url: string
}

/** Leaves out those that their repository asks git not to fetch. */
export function parseSubmodules(text: string): Submodule[] {
  return text
    .split(/^[ \t]*\[/m)
    .filter((section) => /^submodule\b/i.test(section))
    .flatMap((section) => {
      const settings = new Map(
        [...section.matchAll(/^[ \t]*(path|url|update)[ \t]*=(.*)/gim)].map(([, key = '', value = '']) => [
          key.toLowerCase(),
          value.trim().replace(/^"(.*)"$/, '$1'),
        ]),
      )
      const [path, url] = [settings.get('path'), settings.get('url')]
      return path && url && settings.get('update') !== 'none' ? { path, url } : []
    })
}

/** A relative URL starts from that of the repository, taken as a folder. */
export function submoduleLocation(parent: string, written: string, sha: string): GitLocation {
  const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*|[^/:]+:)(.*)/.exec(parent) ?? []
  const location = gitLocation({
    url: /^\.\.?\//.test(written) ? origin + posix.join(path, written) : written,
    sha,
  })
  if (!location.url.startsWith('file:') || parent.startsWith('file:')) return location
  throw new GatehouseError(
    'refused',
    msg('{url} is on the network, and cannot take a submodule from this computer.', { url: parent }),
  )
}

/** The submodules of the checkout at `root` that are empty, by their paths in its folder `under`. */
export async function findUnfetched(root: string, under = '', depth = 0): Promise<string[]> {
  const text = await attempt(async () =>
    (await resolveInside(root, submodulesFile)) === undefined ? '' : readText(join(root, submodulesFile)),
  )
  const unfetched: string[] = []
  for (const { path } of parseSubmodules((text.ok && text.value) || '').slice(0, mostSubmodules * 16)) {
    const real = await attempt(() => resolveInside(root, relativePath(path)))
    const folder = join(root, path)
    if (!real.ok || real.value !== path || !(await isFolder(folder))) continue
    const isInside = isAtOrUnder(path, under)
    if (!isInside && !isAtOrUnder(under, path)) continue
    const [prefix, rest] = isInside
      ? [posix.relative(`/${under}`, `/${path}`), '']
      : ['', under.slice(path.length + 1)]
    const isEmpty = (await listFolder(folder)).length === 0
    const nested = isEmpty || depth > 0 ? [] : await findUnfetched(folder, rest, depth + 1)
    unfetched.push(...(isEmpty ? ['.'] : nested).map((each) => posix.join(prefix, each)))
  }
  return [...new Set(unfetched)]
}
