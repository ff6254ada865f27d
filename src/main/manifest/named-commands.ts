import { join } from 'node:path'
import { z } from 'zod'
import { msg } from '#shared/i18n/translatable.ts'
import { check, type Table } from '../storage/documents.ts'
import { invalidFile, isFolder } from '../storage/files.ts'
import { type NamedCommand, readDocument, readDocumentText } from './documents.ts'
import { checkEntryCount, type Config, type Layout, resolveDeclared } from './layout.ts'
import type { Part } from './part.ts'
import { type RelativePath, relativePath } from './relative-path.ts'

const entrySchema = z.object({
  source: z.string().optional(),
  content: z.string().optional(),
  description: z.string().optional(),
  argumentHint: z.string().optional(),
  model: z.string().optional(),
  allowedTools: z.array(z.string()).optional(),
})

export function namedCommandOf({ component, definition }: Part): NamedCommand | undefined {
  return component.kind === 'commands' ? (definition as NamedCommand | undefined) : undefined
}

/** An entry whose `source` is a folder names nothing: the commands in it keep their own names. */
export async function readNamedCommands(
  root: string,
  tables: readonly Config[],
  layout: Layout,
): Promise<{ parts: Part[]; folders: RelativePath[] }> {
  const parts: Part[] = []
  const folders: RelativePath[] = []
  const taken = new Set<string>()

  async function read(name: string, written: unknown, file: RelativePath): Promise<void> {
    const { source, content, ...given } = check(entrySchema, written, `${file} (\`${name}\`)`)
    const { description, model, argumentHint, allowedTools } = given
    const all = { description, model, 'argument-hint': argumentHint, 'allowed-tools': allowedTools }
    const fields = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined))
    const path = relativePath(`${name.replaceAll(':', '/')}.md`)
    // Compared without case, as macOS and Windows would write them.
    if (taken.has(path.toLowerCase())) return
    taken.add(path.toLowerCase())

    const real = source === undefined ? undefined : await resolveDeclared(root, source)
    if (real !== undefined && (await isFolder(join(root, real)))) folders.push(real)
    else if (real !== undefined)
      parts.push(...(await readDocument(root, 'commands', { path, real }, { name, named: { path, fields } })))
    else if (source === undefined && content !== undefined) {
      const named = { path, fields, content }
      parts.push(...(await readDocumentText(content, 'commands', { path, real: file }, { name, named })))
    } else
      throw invalidFile(
        file,
        msg('the command `{name}` has no `content`, and no `source` that exists', { name }),
      )
  }

  for (const { document, file } of tables) {
    const entries = Object.entries(document as Table)
    checkEntryCount(taken.size + entries.length, join(root, file))
    for (const [name, written] of entries) await layout.tolerate(() => read(name, written, file))
  }
  return { parts, folders }
}
