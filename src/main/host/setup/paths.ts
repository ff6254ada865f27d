import { dirname } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { Rights } from '#shared/rights.ts'
import { mapSettings } from '../../config/masked-settings.ts'
import { escapeDollars, mapValues } from '../../config/variables.ts'
import type { Setup } from './format.ts'

/** What `${HOME}` and `${PROJECT}` stand for. */
export interface Folders {
  HOME: string
  PROJECT: string
}

/** `isSetting` is set for a server's settings, in which `$` starts a variable. */
type MapText = (text: string, isSetting?: boolean) => string

/** A set-up as it is written, with no path of this computer. */
export function toPortable(setup: Setup, folders: Folders): Setup {
  // The deeper folder first, since one is often inside the other. If they are the same, it is the home.
  const known = Object.entries(folders)
    .filter(([, folder]) => folder !== dirname(folder))
    .toSorted(([, a], [, b]) => b.length - a.length)
  return mapPaths(setup, (text, isSetting) =>
    known.reduce(
      (written, [name, folder]) =>
        replaceFolder(written, isSetting ? escapeDollars(folder) : folder, `\${${name}}`),
      text,
    ),
  )
}

/** Only where the folder is the start of a path, and its last name is whole. */
function replaceFolder(text: string, folder: string, variable: string): string {
  return text.replaceAll(folder, (_found, at: number) => {
    const startsPath = !/[\w./~}-]/.test(text.charAt(at - 1)) || text.endsWith('file://', at)
    return startsPath && !/[\w.-]/.test(text.charAt(at + folder.length)) ? variable : folder
  })
}

/** A set-up as it is meant on this computer. */
export function toLocal(setup: Setup, folders: Folders): Setup {
  return mapPaths(setup, (text, isSetting) =>
    text.replace(/\$\$|\$\{(HOME|PROJECT)\}/g, (written, name: keyof Folders | undefined) => {
      if (!name) return written
      return isSetting ? escapeDollars(folders[name]) : folders[name]
    }),
  )
}

function mapPaths(setup: Setup, map: MapText): Setup {
  const inRights = (rights: Rights | undefined): Rights | undefined =>
    rights && {
      ...rights,
      read: rights.read.map((path) => map(path)),
      write: rights.write.map((path) => map(path)),
    }
  return {
    ...setup,
    marketplaces: mapValues(setup.marketplaces, (entry) => ({
      ...entry,
      source: inSource(entry.source, map),
    })),
    plugins: mapValues(setup.plugins, (entry) => ({
      ...entry,
      source: inSource(entry.source, map),
      options: entry.options && mapValues(entry.options, (value) => map(value)),
      rights: inRights(entry.rights),
    })),
    servers: mapValues(setup.servers, (entry) => ({
      ...entry,
      ...mapSettings(entry, (text) => map(text, true)),
      cwd: entry.cwd && map(entry.cwd, true),
      rights: inRights(entry.rights),
    })),
  }
}

/** A `file:` URL spells its path in its own way. */
function inSource(source: string, map: MapText): string {
  const scheme = 'file://'
  if (!source.startsWith(scheme)) return map(source)
  const rest = source.slice(scheme.length)
  const path =
    rest.startsWith('/') && URL.canParse(source) && !/%(?![\da-f]{2})|%2f/i.test(rest)
      ? fileURLToPath(source)
      : rest
  const mapped = map(path)
  if (mapped === path) return source
  return mapped.startsWith('$') ? scheme + mapped : pathToFileURL(mapped).href
}
