import { isUtf8 } from 'node:buffer'
import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import type { FileView, PluginFile } from '#shared/plugins.ts'
import { mebibyte } from '../storage/files.ts'
import type { Tree, TreeFile } from './tree.ts'

const longestText = mebibyte
const largestPicture = 8 * mebibyte
const mostAtOnce = 32 * mebibyte

// No SVG: it is text, and a reviewer should see what it says.
const pictureTypes: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.bmp': 'image/bmp',
  '.ico': 'image/x-icon',
}

export function toPluginFile({ path, size, executable, target }: TreeFile): PluginFile {
  return { path, size, executable, target }
}

/** Text is shown as text whatever the file is called, so that no script can pass for a picture. */
export async function viewFile({ root }: Tree, { path, size, target }: TreeFile): Promise<FileView> {
  if (target !== undefined) return { kind: 'link', target }
  const mimeType = pictureTypes[extname(path).toLowerCase()]
  if (size > (mimeType ? largestPicture : longestText)) return { kind: 'too-large' }
  const bytes = await readFile(join(root, path))
  if (isUtf8(bytes))
    return size > longestText ? { kind: 'too-large' } : { kind: 'text', text: bytes.toString() }
  return mimeType ? { kind: 'picture', mimeType, data: bytes.toString('base64') } : { kind: 'binary' }
}

/** Where there is too much for one answer, the largest files are left out. */
export async function viewFiles(tree: Tree): Promise<(PluginFile & { view: FileView })[]> {
  const views = new Map<TreeFile, FileView>()
  let total = 0
  for (const file of tree.files.toSorted((a, b) => a.size - b.size)) {
    total += file.size
    if (total > mostAtOnce) break
    views.set(file, await viewFile(tree, file))
  }
  return tree.files.map((file) => ({ ...toPluginFile(file), view: views.get(file) ?? { kind: 'too-large' } }))
}
