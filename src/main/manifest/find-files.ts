import { readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { isFolder } from '../storage/files.ts'
import { type FolderKind, loadTable } from './load-table.ts'
import { childPath, type RelativePath, resolveInside } from './relative-path.ts'

/** A file that an agent loads. The three paths differ only where there are links. */
export interface LoadedFile {
  /** Where the agent would look for it. */
  path: RelativePath
  /** The file or link whose removal keeps the agent from finding it. */
  entry: RelativePath
  /** The file that holds its bytes. */
  real: RelativePath
}

interface Search {
  /** Also looks where an agent is not known to: a view must hold nothing there either. */
  everywhere?: boolean
  /** Hears of each folder that is listed. */
  onFolder?: (real: RelativePath) => void
}

const deepestListed = 6
const notListed = ['.git', 'node_modules']

/** The files of one kind that an agent would load from `paths`, each of which names such a file or a folder. */
export async function findLoadedFiles(
  root: string,
  kind: FolderKind,
  paths: readonly RelativePath[],
  { everywhere = false, onFolder }: Search = {},
): Promise<LoadedFile[]> {
  const { fileName, inSubfolders } = loadTable[kind]
  const deepest = !inSubfolders ? 0 : everywhere ? Infinity : deepestListed
  const found: LoadedFile[] = []
  const visited = new Map<string, number>()

  async function follow(path: RelativePath, entry: RelativePath, depth: number): Promise<void> {
    const folder = await isFolder(join(root, entry))
    const real = folder || fileName.test(posix.basename(path)) ? await resolveInside(root, entry) : undefined
    if (real === undefined) return
    if (folder) await list(path, real, depth)
    else found.push({ path, entry, real })
  }

  async function list(folder: RelativePath, real: RelativePath, depth: number): Promise<void> {
    if (depth > deepest || (visited.get(real) ?? Infinity) <= depth) return
    visited.set(real, depth)
    onFolder?.(real)
    const children = await readdir(join(root, real), { withFileTypes: true })
    for (const child of children.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      if (!everywhere && notListed.includes(child.name)) continue
      const [path, entry] = [childPath(folder, child.name), childPath(real, child.name)]
      if (child.isSymbolicLink()) await follow(path, entry, depth + 1)
      else if (child.isDirectory()) await list(path, entry, depth + 1)
      else if (fileName.test(child.name)) found.push({ path, entry, real: entry })
    }
  }

  for (const path of paths) await follow(path, path, 0)
  return found
}
