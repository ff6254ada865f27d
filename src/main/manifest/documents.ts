import { join, posix } from 'node:path'
import { attempt, messageOf, toProblem } from '#shared/errors.ts'
import type { Label } from '#shared/i18n/translatable.ts'
import type { Table } from '../storage/documents.ts'
import { invalidFile, readText } from '../storage/files.ts'
import { readCodexSettings } from './codex-settings.ts'
import type { LoadedFile } from './find-files.ts'
import { parseHeader, splitDocument } from './header.ts'
import { parseHookEvents } from './hooks.ts'
import type { DocumentKind } from './load-table.ts'
import { commandTraits, createPart, nameTrait, type Part, textTrait } from './part.ts'
import type { RelativePath } from './relative-path.ts'
import { risksOfText } from './risks.ts'

const longestDescription = 1024
const serversForCodex: Label = 'Asks Codex to install servers for it, which a view leaves out'
const placeholder = /\$(?:\w+(?:\[\d+\])?|\{(?:CLAUDE_|user_config\.)\w+\})/g
const executingKey = /^(?:hooks|mcp[-_]?servers)$/i
const executingLine = /^[ \t]*["']?(?:hooks|mcp[-_]?servers)["']?[ \t]*:/im

/** The definition of a command that a manifest names itself, where `commands` is an object. */
export interface NamedCommand {
  /** Of a file that would load under that name, inside a folder of commands. */
  path: RelativePath
  /** Outranks the header of its text. */
  fields: Table
  /** Absent where the text is in the component's file. */
  content?: string
}

type DocumentFile = Pick<LoadedFile, 'path' | 'real'>

interface Naming {
  /** For a skill at the plugin's root that does not name itself. */
  pluginName?: string
  /** Where the manifest names the document, and not its path. */
  name?: string
  named?: NamedCommand
}

/** Reads a skill, command, agent or output style. The hooks in its header follow it as parts of their own. */
export async function readDocument(
  root: string,
  kind: DocumentKind,
  file: DocumentFile,
  naming: Naming,
): Promise<Part[]> {
  const parts = await readDocumentText((await readText(join(root, file.real))) ?? '', kind, file, naming)
  const forCodex = kind === 'skills' ? await readCodexSettings(root, file.path).catch(blame(file)) : undefined
  if (forCodex?.namesServers) parts[0]?.component.risks.push(serversForCodex)
  return parts
}

function blame({ real }: DocumentFile): (error: unknown) => never {
  return (error) => {
    throw invalidFile(real, messageOf(toProblem(error)))
  }
}

export async function readDocumentText(
  text: string,
  kind: DocumentKind,
  { path, real }: DocumentFile,
  { pluginName = 'skill', name: given, named }: Naming,
): Promise<Part[]> {
  const { written, body } = splitDocument(text)
  const header = await parseHeader(written).catch(blame({ path, real }))
  const fields = { ...header.fields, ...named?.fields }
  const name = given ?? nameOf(kind, path, fields, pluginName)
  const description = typeof fields.description === 'string' ? fields.description : firstParagraph(body)
  // The whole text is searched, since Claude Code may take a part of the header for the body.
  const runs = [
    ...inlineShell([text, ...Object.values(named?.fields ?? {}).flat()].join('\n')),
    ...((await executesFromHeader(written, fields)) ? [written.trim()] : []),
  ]
  const document = createPart({
    kind,
    name,
    description: description?.trim().slice(0, longestDescription),
    file: real,
    header: Object.fromEntries(Object.entries(fields).filter(([key]) => !executingKey.test(key))),
    preApproves: preApprovedTools(fields),
    runs: runs.length > 0 ? runs.join('\n') : undefined,
    needsScripts: runs.length > 0,
    risks: risksOfText(text),
    definition: named,
    traits: [
      nameTrait(name),
      // Commands whose text is in the manifest would all resemble each other.
      ...(named?.content === undefined ? [`file:${real}`] : []),
      textTrait(body),
      ...(runs.length > 0 ? commandTraits(runs.join('\n')) : []),
    ],
  })
  if (fields.hooks === undefined) return [document]
  const hooks = await attempt(() => parseHookEvents(fields.hooks, real, document.component))
  if (hooks.ok) return [document, ...hooks.value]
  document.component.risks.push('The hooks in its header cannot be read, so a view leaves them out')
  return [document]
}

function nameOf(kind: DocumentKind, path: string, fields: Table, pluginName: string): string {
  const declared = typeof fields.name === 'string' ? fields.name : undefined
  const fileName = posix.basename(path).slice(0, -'.md'.length)
  if (kind === 'commands') return fileName
  if (kind !== 'skills') return declared ?? fileName
  // Not the root's own name, which in the store differs for each version.
  return path.includes('/') ? posix.basename(posix.dirname(path)) : (declared ?? pluginName)
}

function preApprovedTools({ 'allowed-tools': tools }: Table): string | undefined {
  const names = [tools ?? []].flat().map((tool) => (typeof tool === 'string' ? tool : JSON.stringify(tool)))
  return names.join(', ') || undefined
}

/** Claude Code runs !`command` and ```! blocks before the model sees the text. Other code is only an example. */
export function inlineShell(text: string): string[] {
  const commands = shellMarkersIn(text)
  if (commands.length > 0) return commands
  // A placeholder that is replaced by nothing can join the halves of a marker, and one that ends in a space can start one.
  const filled = ['', ' '].map((beforeMark) =>
    text.replace(placeholder, (found, at: number) => (text[at + found.length] === '!' ? beforeMark : '')),
  )
  return [...new Set(filled.flatMap(shellMarkersIn))]
}

/** An inline marker counts after white space, and at the start of the body, which may follow the header's dashes. */
function shellMarkersIn(text: string): string[] {
  const inline = [...text.matchAll(/(?<=^|\s|---)!(?=`([^`]+)`)/g)].map(([, command = '']) => command)
  const [, ...afterFences] = text.split('```!')
  const blocks = afterFences.map((rest) => rest.split('```', 1)[0] ?? '')
  return [...new Set([...inline, ...blocks])].map((command) => command.replaceAll('\r\n', '\n').trim())
}

/** Errs towards yes, for an agent that loads the plugin by itself and reads the header in its own way. */
async function executesFromHeader(written: string, fields: Table): Promise<boolean> {
  const [beforeDashes = written] = written.split('---', 1)
  const asClaudeReads = beforeDashes === written ? {} : (await parseHeader(beforeDashes)).fields
  return (
    executingLine.test(written) ||
    Object.keys({ ...fields, ...asClaudeReads }).some((key) => executingKey.test(key))
  )
}

function firstParagraph(body: string): string | undefined {
  const lines = body.slice(0, 16 * longestDescription).split('\n')
  return lines
    .map((line) => line.trim())
    .join('\n')
    .split('\n\n')
    .map((paragraph) => paragraph.trim())
    .find((paragraph) => /^[^#]/.test(paragraph))
    ?.replace(/\s+/g, ' ')
}
