import { type FSWatcher, lstatSync, type Stats, watch } from 'node:fs'
import { readdir, readFile, readlink } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { ifMissing, writeAtomically } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import { isSameStamp, isSettled, type Stamp, stampOf } from '../storage/stamp.ts'
import { sealFile } from './installs.ts'

const version = 1
const recheckAfterMs = 500
/** Many servers keep a log or a database beside their code. No runtime loads such a file as a program. */
const dataFile = /(?<!(?:^|\/)package)\.(?:jsonl?|log|txt|csv|lock|pid|db|sqlite3?)(?:-wal|-shm|-journal)?$/i

/** A path, what it holds, and the stamp under which that was last seen. */
type Sealed = [path: string, signature: string, stamp: Stamp]

/** Records every file of an install, beside it. */
export async function seal(root: string): Promise<void> {
  const since = Date.now()
  const entries: Sealed[] = []
  async function visit(path: string): Promise<void> {
    const stats = lstatSync(join(root, path))
    entries.push([path, await signatureOf(join(root, path), stats), trusted(stats, since)])
    if (stats.isDirectory())
      for (const name of await readdir(join(root, path))) await visit(posix.join(path, name))
  }
  await visit('')
  await save(root, entries)
}

/** Fails if an install is not as it was sealed. It reads only the files whose stamps have changed. */
export async function checkSeal(root: string, name: string): Promise<void> {
  const change = await findChange(root)
  if (change)
    throw new GatehouseError(
      'refused',
      msg('`{name}` may not run, since its install has changed: {change}.', { name, change }),
      'Install it again.',
    )
}

/** Until `signal` aborts, calls `onChange` a moment after anything in the install may have changed. */
export function watchSeal(root: string, signal: AbortSignal, onChange: () => void): void {
  const watchers: FSWatcher[] = []
  let timer: NodeJS.Timeout | undefined
  const later = (work: () => unknown): void => {
    if (!signal.aborted) timer ??= setTimeout(() => ((timer = undefined), work()), recheckAfterMs).unref()
  }
  signal.addEventListener('abort', () => {
    clearTimeout(timer)
    for (const watcher of watchers) watcher.close()
  })
  // Not at once, since the first call is waiting. The check that follows covers the time between.
  later(async () => {
    const folders = (await load(root))?.filter(([, signature]) => signature === 'folder') ?? []
    // A system that has no watchers left still has the check at each start.
    await attempt(() => {
      for (const [path] of signal.aborted ? [] : folders)
        watchers.push(
          watch(join(root, path), { persistent: false }, () => later(onChange)).on('error', onChange),
        )
    })
    onChange()
  })
}

async function findChange(root: string): Promise<Translatable | undefined> {
  const since = Date.now()
  const entries = await load(root)
  if (!entries) return msg('the record of its files is missing or damaged')
  let known: Set<string> | undefined
  let restamped = false
  for (const entry of entries) {
    const [path, signature, stamp] = entry
    const file = `${root}/${path}`
    // Synchronous, since for thousands of files a trip to the thread pool costs more than the `stat`.
    const stats = lstatSync(file, { throwIfNoEntry: false })
    if (!stats) return msg('{file} is missing', { file })
    if (isSameStamp(stamp, stampOf(stats))) continue
    if ((await signatureOf(file, stats)) !== signature) return msg('{file} was changed', { file })
    if (stats.isDirectory()) {
      known ??= new Set(entries.map(([each]) => each))
      const added = await addedIn(root, path, known)
      const code = added.find((each) => !dataFile.test(each) && !each.endsWith('/'))
      if (code) return msg('{file} was added', { file: join(root, code) })
      // What is added inside a new folder does not change this one's stamp.
      if (added.length > 0) continue
    }
    entry[2] = trusted(stats, since)
    restamped ||= entry[2] !== null
  }
  // The stamps only save time, so a full disk must not keep the server from starting.
  if (restamped) await attempt(() => save(root, entries))
  return undefined
}

/** A folder's path ends in a slash. */
async function addedIn(root: string, folder: string, known: ReadonlySet<string>): Promise<string[]> {
  const added: string[] = []
  for (const child of (await readdir(join(root, folder), { withFileTypes: true }).catch(ifMissing)) ?? []) {
    const path = posix.join(folder, child.name)
    if (known.has(path) || child.name === '.DS_Store') continue
    if (child.isDirectory()) added.push(`${path}/`, ...(await addedIn(root, path, known)))
    else added.push(path)
  }
  return added
}

async function signatureOf(file: string, stats: Stats): Promise<string> {
  if (stats.isDirectory()) return 'folder'
  if (stats.isSymbolicLink()) return `link:${await readlink(file)}`
  return stats.isFile() ? `${stats.mode & 0o111 ? 'exec' : 'file'}:${sha256(await readFile(file))}` : 'other'
}

function trusted(stats: Stats, since: number): Stamp {
  const stamp = stampOf(stats)
  return isSettled(stamp, since) ? stamp : null
}

function save(root: string, entries: Sealed[]): Promise<void> {
  return writeAtomically(sealFile(root), JSON.stringify({ version, entries }))
}

async function load(root: string): Promise<Sealed[] | undefined> {
  const read = await attempt(
    async () =>
      JSON.parse(await readFile(sealFile(root), 'utf8')) as { version?: number; entries?: Sealed[] } | null,
  )
  return read.ok && read.value?.version === version && read.value.entries?.length
    ? read.value.entries
    : undefined
}
