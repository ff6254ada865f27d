import { isIPv4 } from 'node:net'
import { isAbsolute, sep } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { projectWord, type Rights, splitPort } from '#shared/rights.ts'
import { canonicalOrResolved, isWithin } from '../storage/files.ts'
import { expandTilde, type Homes } from '../storage/homes.ts'
import { liesIn } from './paths.ts'
import { protectedNames, type ProtectedPlaces } from './protected-places.ts'

const mostRights = 200
const longestHost = 260
const kernelFolders = ['/proc', '/sys', '/dev']

/** Rights as they are stored: paths without links, hosts in lower case, and nothing twice. Throws if one is bad. */
export async function checkRights(written: Rights, homes: Homes, places: ProtectedPlaces): Promise<Rights> {
  const { read, write, hosts, steer } = written
  if (read.length + write.length + hosts.length > mostRights)
    throw new GatehouseError('too-large', msg('A sandbox takes at most {mostRights} rights.', { mostRights }))
  const checkPaths = async (access: 'read' | 'write'): Promise<string[]> => {
    const paths = new Set<string>()
    for (const path of written[access])
      paths.add(path === projectWord ? path : await checkPath(access, expandTilde(path, homes), places))
    return [...paths]
  }
  return {
    read: await checkPaths('read'),
    write: await checkPaths('write'),
    hosts: [...new Set(hosts.map(checkHost))],
    steer,
  }
}

/** Returns the canonical path. */
export async function checkPath(
  access: 'read' | 'write',
  written: string,
  places: ProtectedPlaces,
): Promise<string> {
  if (!isAbsolute(written) || /\p{Cc}/u.test(written))
    throw new GatehouseError(
      'usage',
      msg('`{written}` is not an absolute path.', { written }),
      'Give the full path, or the word `project`.',
    )
  const path = await canonicalOrResolved(written)
  if (liesIn(path, kernelFolders))
    throw new GatehouseError(
      'refused',
      msg('{path} is protected: a sandbox has its own /proc, /sys and /dev.', { path }),
    )
  const place = (access === 'read' ? places.secret : places.obeyed).find(
    (each) => isWithin(path, each) || isWithin(each, path),
  )
  const name = access === 'write' ? path.split(sep).find(isProtectedName) : undefined
  const opened = place ?? name
  if (opened === undefined) return path
  throw new GatehouseError(
    'refused',
    access === 'read'
      ? msg('Reading {path} would open {opened}, which is protected because it holds secrets.', {
          path,
          opened,
        })
      : msg('Writing to {path} would open {opened}, which is protected because other programs obey it.', {
          path,
          opened,
        }),
    'Choose a narrower folder.',
  )
}

export function isProtectedName(name: string): boolean {
  return protectedNames.has(name.toLowerCase())
}

function checkHost(written: string): string {
  const [name, port] = splitPort(written.slice(0, longestHost))
  const wildcard = name.startsWith('*.') ? '*.' : ''
  const bare = name.slice(wildcard.length)
  const isOnlyHost = written.length < longestHost && /^(?:\[[\da-f:.]+\]|[\p{L}\p{N}_.-]+)$/iu.test(bare)
  // It spells an address and a name in another script as a request will.
  const host = isOnlyHost && URL.canParse(`http://${bare}`) ? new URL(`http://${bare}`).hostname : ''
  const labels = host.split('.')
  const isName = labels.length > 1 && labels.every((label) => label !== '' && !label.startsWith('-'))
  // A URL takes any number, such as a port, for a short form of an address.
  const isValid = isIPv4(host)
    ? host === name
    : isName || (!wildcard && (host === 'localhost' || host[0] === '['))
  if (isValid && (port === undefined || (Number(port) >= 1 && Number(port) <= 65_535)))
    return wildcard + host + (port === undefined ? '' : `:${Number(port)}`)
  throw new GatehouseError(
    'usage',
    msg('`{written}` is not a host.', { written: written.slice(0, longestHost) }),
    'Write it like `example.com`, `*.example.com` or `127.0.0.1:8080`, with a dot, and without a scheme or a path.',
  )
}
