import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { attempt, GatehouseError, type Problem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type Registry, type ServerListing, vias } from '#shared/packages.ts'
import { isTable } from '../storage/documents.ts'
import { statIfPresent, writeAtomically } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { isSameStamp, type Stamp, stampOf } from '../storage/stamp.ts'
import { type Entry, entrySchema } from './entry.ts'

const header = '{"version":1}'
const longestText = 1000
const rowsPerTurn = 2000
const keptForMs = 5 * 60_000
/** Most ids begin with it, which must not bury the entries that are about GitHub. */
const commonNamespace = 'io.github.'

/** One line of a copy: what a list shows, a tab, and the item as the registry sent it. */
export interface Row {
  listing: Omit<ServerListing, 'registry'>
  /** Parsed only for a server's page, so that a search reads a tenth of the file. */
  item: Buffer
}

interface SearchableRow extends Row {
  registry: string
  foldedName: string
  foldedText: string
}

export function toRow(entry: Entry, item: unknown): Row {
  const { name: id, title, version, description = '', status = 'active', remotes, packages } = entry
  const offered = packages.map((each) => isTable(each) && each.registryType)
  return {
    listing: {
      id,
      title: title?.slice(0, longestText),
      version: version.slice(0, longestText),
      description: description.slice(0, longestText),
      status,
      vias: vias.filter((via) => (via === 'remote' ? remotes.length > 0 : offered.includes(via))),
    },
    item: Buffer.from(JSON.stringify(item)),
  }
}

export function entryOf({ item }: Row): Entry {
  return entrySchema.parse(JSON.parse(item.toString()))
}

export function copyFile(homes: Homes, { name, url }: Pick<Registry, 'name' | 'url'>): string {
  return join(homes.gatehouse, 'registries', `${name}-${sha256(url).slice(0, 8)}.jsonl`)
}

export function writeCopy(file: string, rows: readonly Row[]): Promise<void> {
  const lines = rows.map(({ listing, item }) => `${JSON.stringify(listing)}\t${item.toString()}\n`)
  return writeAtomically(file, `${header}\n${lines.join('')}`)
}

/** Nothing if the file is missing or damaged. A copy can always be fetched again. */
export async function readCopy(file: string): Promise<Row[] | undefined> {
  const rows: Row[] = []
  try {
    const bytes = await readFile(file)
    if (bytes.toString('utf8', 0, header.length) !== header) return undefined
    for (let start = header.length + 1; start < bytes.length;) {
      const [tab, end] = [bytes.indexOf('\t', start), bytes.indexOf('\n', start)]
      if (tab < 0 || end < tab) return undefined
      const listing = JSON.parse(bytes.toString('utf8', start, tab)) as Row['listing']
      // The host goes on serving calls meanwhile.
      if (rows.push({ listing, item: bytes.subarray(tab + 1, end) }) % rowsPerTurn === 0) await nextTurn()
      start = end + 1
    }
    return rows
  } catch {
    return undefined
  }
}

/** The copies that have been searched lately. They leave memory again once nobody searches. */
export class Copies {
  readonly #homes: Homes
  readonly #open = new Map<string, { stamp: Stamp; rows: Promise<SearchableRow[]> }>()
  readonly #expiry = setTimeout(() => this.#open.clear(), keptForMs).unref()

  constructor(homes: Homes) {
    this.#homes = homes
  }

  /** By name before by anything else, and those that their publishers have withdrawn last. Fails only if no copy can be read. */
  async search(
    registries: readonly Registry[],
    query: string,
  ): Promise<{ rows: SearchableRow[]; problem?: Problem }> {
    const copies = await Promise.all(registries.map((each) => attempt(() => this.#rowsOf(each))))
    const problem = copies.find((copy) => !copy.ok)?.problem
    if (problem && !copies.some(({ ok }) => ok)) throw GatehouseError.from(problem)
    const words = query.toLowerCase().split(/\s+/).filter(Boolean)
    const whole = words.join(' ')
    const ranks: SearchableRow[][] = [[], [], [], [], []]
    for (const copy of copies) {
      for (const row of copy.ok ? copy.value : []) {
        const { foldedName, foldedText, listing } = row
        if (!words.every((word) => foldedText.includes(word))) continue
        const isExact = foldedText.startsWith(`${whole} `) || foldedName.startsWith(`${whole}\n`)
        const isNamed = words.every((word) => foldedName.includes(word))
        const start = foldedText.startsWith(commonNamespace) ? commonNamespace.length : 0
        const isMentioned = words.every((word) => foldedText.includes(word, start))
        const rank = isExact ? 0 : isNamed ? 1 : isMentioned ? 2 : 3
        ranks[listing.status === 'active' ? rank : 4]?.push(row)
      }
    }
    return { rows: ranks.flat(), problem }
  }

  /** Takes an id, or `id@registry`. */
  async find(registries: readonly Registry[], wanted: string): Promise<SearchableRow> {
    const [id, from] = wanted.split('@')
    const copies = await Promise.all(
      registries.filter(({ name }) => from === undefined || name === from).map((each) => this.#rowsOf(each)),
    )
    const [found, ...others] = copies.flatMap((rows) => rows.find(({ listing }) => listing.id === id) ?? [])
    if (!found)
      throw new GatehouseError(
        'not-found',
        msg('No registry lists a server `{id}`.', { id: wanted }),
        registries.length > 0 ? 'Search for its full id, or update the registry.' : 'Add a registry first.',
      )
    if (others.length === 0) return found
    const list = [found, ...others].map(({ registry }) => `\`${id}@${registry}\``).join(', ')
    throw new GatehouseError(
      'ambiguous',
      msg('Several registries list `{id}`.', { id: wanted }),
      msg('Name one of {list}.', { list }),
    )
  }

  async #rowsOf(registry: Registry): Promise<SearchableRow[]> {
    this.#expiry.refresh()
    const file = copyFile(this.#homes, registry)
    const stamp = stampOf(await statIfPresent(file))
    const open = this.#open.get(file)
    if (open && isSameStamp(open.stamp, stamp)) return open.rows
    const rows = readCopy(file).then((read) => {
      if (read) return read.map((row) => searchable(row, registry.name))
      throw new GatehouseError(
        'invalid-file',
        msg('The copy of the registry `{name}` is missing or damaged.', { name: registry.name }),
        'Update that registry to fetch it again.',
      )
    })
    this.#open.set(file, { stamp, rows })
    return rows
  }
}

function searchable(row: Row, registry: string): SearchableRow {
  const { id, title = '', description } = row.listing
  const foldedName = `${id.slice(id.indexOf('/') + 1)}\n${title}`.toLowerCase()
  return { ...row, registry, foldedName, foldedText: `${id} ${title} ${description}`.toLowerCase() }
}
