import { open } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { createPart, type Part } from './part.ts'
import type { Tree, TreeFile } from './tree.ts'

const programs =
  /^\.(sh|bash|zsh|fish|ps1|psm1|bat|cmd|vbs|[cm]?[jt]sx?|pyc?|rb|pl|php|lua|r|go|rs|swift|jar|class|exe|dll|so|dylib|node|wasm|applescript|scpt|mcpb|dxt)$/i
// Some repositories mark every file executable.
const inert = /^\.(mdx?|txt|json|ya?ml|toml|csv|html|css|xml|xsd|svg|png|jpe?g|gif|webp|pdf|ttf|otf|woff2?)$/i

/** The plugin's program files: by extension, by executable bit, or by a `#!` line. */
export async function findScripts({ root, files }: Tree): Promise<Part[]> {
  const scripts: Part[] = []
  for (const file of files) {
    if (await isProgram(root, file))
      scripts.push(createPart({ kind: 'scripts', name: file.path, file: file.path, needsScripts: true }))
  }
  return scripts
}

async function isProgram(root: string, { path, executable, target }: TreeFile): Promise<boolean> {
  const extension = posix.extname(path)
  if (target !== undefined) return false
  if (programs.test(extension)) return true
  if (inert.test(extension)) return executable && startsWithShebang(join(root, path))
  return executable || startsWithShebang(join(root, path))
}

async function startsWithShebang(file: string): Promise<boolean> {
  const handle = await open(file)
  try {
    return (await handle.read(Buffer.alloc(2), 0, 2, 0)).buffer.toString() === '#!'
  } finally {
    await handle.close()
  }
}
