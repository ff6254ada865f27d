import { createWriteStream } from 'node:fs'
import { mkdir, symlink } from 'node:fs/promises'
import { dirname, join, posix } from 'node:path'
import type { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { promisify } from 'node:util'
import yauzl from 'yauzl'
import { GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { invalidFile, mebibyte } from '../storage/files.ts'
import { throwIfCancelled } from '../storage/task.ts'
import { type RelativePath, relativePath, unsafePath } from './relative-path.ts'
import { overLimit, staysInside, treeLimits } from './tree.ts'

export const bundleLimits = { ...treeLimits, subject: msg('a bundle') }
const longestText = mebibyte
const [typeBits, linkType] = [0o170000, 0o120000]

interface Member {
  path: RelativePath
  kind: 'file' | 'folder' | 'link'
  size: number
  executable: boolean
  open: () => Promise<Readable>
}

/** A zip archive whose paths and sizes have been checked, before a byte of it is written anywhere. */
export class Zip {
  readonly #label: string
  readonly #members: Map<string, Member>

  private constructor(label: string, members: Map<string, Member>) {
    this.#label = label
    this.#members = members
  }

  /** `label` is what messages call it. */
  static open(bytes: Buffer, label: string): Promise<Zip> {
    return reported(label, async () => {
      // yauzl fails a member that holds more than it declares, so the declared sizes can be believed.
      const options = { lazyEntries: true, decodeStrings: false, validateEntrySizes: true }
      const file = await promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer)(bytes, options)
      if (file.entryCount > bundleLimits.entries) throw overLimit(label, bundleLimits, 'entries')
      const entries: yauzl.Entry[] = []
      await new Promise((resolve, reject) => {
        file.on('entry', (entry: yauzl.Entry) => (entries.push(entry), file.readEntry()))
        file.on('end', resolve).on('error', reject).readEntry()
      })
      return new Zip(
        label,
        checked(
          entries.map((entry) => toMember(file, entry)),
          label,
        ),
      )
    })
  }

  async text(path: string): Promise<string | undefined> {
    const member = this.#members.get(path)
    if (!member || member.kind === 'folder') return undefined
    if (member.size > longestText)
      throw invalidFile(
        `${this.#label}: ${path}`,
        msg('it is larger than the limit of {limit} MiB', { limit: 1 }),
      )
    return reported(this.#label, async () => new TextDecoder().decode(await buffer(await member.open())))
  }

  /** `programs` are made executable, since an archive from Windows marks none. */
  async extract(root: string, programs: readonly string[], signal?: AbortSignal): Promise<void> {
    const members = [...this.#members.values()]
    // Links come last, so that nothing is written through one.
    for (const { path, kind, executable, open } of [...members.filter(isNoLink), ...members.filter(isLink)]) {
      if (signal) throwIfCancelled(signal)
      const file = join(root, path)
      await mkdir(kind === 'folder' ? file : dirname(file), { recursive: true })
      if (kind === 'link') {
        const target = (await this.text(path)) ?? ''
        if (!staysInside(path, target)) throw unsafePath(path, msg('is a link that leads outside its folder'))
        await symlink(target, file)
      } else if (kind === 'file') {
        const mode = executable || programs.includes(path) ? 0o755 : 0o644
        await reported(this.#label, async () =>
          pipeline(await open(), createWriteStream(file, { flags: 'wx', mode })),
        )
      }
    }
  }
}

const isLink = ({ kind }: Member): boolean => kind === 'link'
const isNoLink = (member: Member): boolean => !isLink(member)

function toMember(file: yauzl.ZipFile, entry: yauzl.Entry): Member {
  // Left undecoded, so that our own rules judge the path. Bundles are written in UTF-8.
  const name = (entry.fileName as unknown as Buffer).toString()
  const mode = entry.externalFileAttributes >>> 16
  return {
    path: relativePath(name),
    kind: /[\\/]$/.test(name) ? 'folder' : (mode & typeBits) === linkType ? 'link' : 'file',
    size: entry.uncompressedSize,
    executable: (mode & 0o111) !== 0,
    open: () => promisify<yauzl.Entry, Readable>(file.openReadStream.bind(file))(entry),
  }
}

function checked(list: readonly Member[], label: string): Map<string, Member> {
  if (list.reduce((sum, { size }) => sum + size, 0) > bundleLimits.bytes)
    throw overLimit(label, bundleLimits, 'bytes')
  const members = new Map<string, Member>()
  const folders = new Set<string>()
  for (const member of list) {
    const { path, kind } = member
    if (path.split('/').length > bundleLimits.depth + 1) throw overLimit(label, bundleLimits, 'depth')
    if (members.has(path) && kind !== 'folder') throw unsafePath(path, msg('is in the archive twice'))
    for (
      let above = kind === 'folder' ? path : posix.dirname(path);
      above && above !== '.';
      above = posix.dirname(above)
    )
      folders.add(above)
    if (kind !== 'folder') members.set(path, member)
  }
  if (members.size + folders.size > bundleLimits.entries) throw overLimit(label, bundleLimits, 'entries')
  // Many file systems ignore case, and would follow a link under another spelling.
  const spellings = new Set([...folders].map((path) => path.normalize().toLowerCase()))
  const clash = [...members.values()].find(
    ({ path, kind }) =>
      folders.has(path) || (kind === 'link' && spellings.has(path.normalize().toLowerCase())),
  )
  if (clash) throw unsafePath(clash.path, msg('is in the archive twice'))
  for (const member of list) if (member.kind === 'folder') members.set(member.path, member)
  return members
}

/** A fault of the system, such as a full disk, is not the archive's. */
async function reported<T>(label: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof GatehouseError || (error instanceof Error && 'syscall' in error)) throw error
    throw invalidFile(
      label,
      msg('it is not a whole zip archive ({cause})', { cause: messageOf(toProblem(error)) }),
    )
  }
}
