import { isDeepStrictEqual } from 'node:util'
import { createScanner, findNodeAtLocation, type Node, parseTree, stripComments } from 'jsonc-parser'
import { msg } from '#shared/i18n/translatable.ts'
import { isTable, parseJson, type Table } from './documents.ts'
import { invalidFile, unsafeLayout } from './files.ts'

type Change = [path: string[], value: unknown]

/** Editors create an empty file before there is anything to put in it. */
export function parseJsonObject(text: string, file: string): Table {
  const document = isBlank(text) ? {} : parseJson(text, file)
  if (!isTable(document)) throw invalidFile(file, msg('it should hold a JSON object'))
  return document
}

/** Rewrites only the members that `change` touched. A formatter would also reflow their neighbours. */
export function editJson(text: string, file: string, change: (document: Table) => void): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : ''
  const source = text.slice(bom.length)
  const wanted = parseJsonObject(source, file)
  change(wanted)
  const changes = differences([], parseJsonObject(source, file), wanted)
  if (changes.length === 0) return text

  const newline = newlineOf(source)
  const start = isBlank(source) ? `${source}${/[^\n]$/.test(source) ? newline : ''}{}${newline}` : source
  const edited = changes.reduce((current, [path, value]) => setMember(current, path, value), start)
  if (differences([], parseJsonObject(edited, file), wanted).length > 0) throw unsafeLayout(file)
  return bom + edited
}

/** Additions come last and in reverse, since each goes to the front of its object. */
function differences(path: string[], before: unknown, after: unknown): Change[] {
  if (!isTable(before) || !isTable(after)) return isDeepStrictEqual(before, after) ? [] : [[path, after]]
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))]
  return [...new Set([...was.keys(), ...[...is.keys()].toReversed()])].flatMap((key) =>
    differences([...path, key], was.get(key), is.get(key)),
  )
}

function setMember(text: string, path: string[], value: unknown): string {
  const tree = parseTree(text)
  const holder = tree && findNodeAtLocation(tree, path.slice(0, -1))
  if (holder?.type !== 'object') return text
  const node = findNodeAtLocation(holder, path.slice(-1))
  if (value === undefined) return node?.parent ? removeMember(text, holder, node.parent) : text
  if (node) return splice(text, node.offset, endOf(node), format(text, value, indentAt(text, node.offset)))

  // At the front, a member needs no comma on anyone else's line.
  const [first] = holder.children ?? []
  const inside = holder.offset + 1
  const key = JSON.stringify(path.at(-1))
  if (first && !text.slice(inside, first.offset).includes('\n'))
    return splice(text, inside, inside, `${key}:${JSON.stringify(value)},`)
  const outer = indentAt(text, holder.offset)
  const indent = first ? indentAt(text, first.offset) : outer + indentUnit(text)
  const closing = text.slice(inside, endOf(holder)).includes('\n') ? '' : newlineOf(text) + outer
  const member = `${newlineOf(text)}${indent}${key}: ${format(text, value, indent)}`
  return splice(text, inside, inside, member + (first ? ',' : closing))
}

function removeMember(text: string, holder: Node, member: Node): string {
  const members = holder.children ?? []
  const previous = members[members.indexOf(member) - 1]
  const comma = commaAfter(text, member)
  const spaced = text.slice(0, member.offset).trimEnd().length
  const rest = comma === undefined ? text : splice(text, comma, comma + 1, '')
  // What follows on the same line must not be pulled up into a comment.
  const endsLine = /^[ \t]*\r?\n/.test(rest.slice(endOf(member)))
  const removed = splice(rest, endsLine ? spaced : member.offset, endOf(member), '')

  const dangling = previous && comma === undefined ? commaAfter(removed, previous) : undefined
  if (dangling !== undefined) return splice(removed, dangling, dangling + 1, '')
  const inside = holder.offset + 1
  return removed.slice(0, inside) + removed.slice(inside).replace(/^\s+(?=\})/, '')
}

function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(member))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

function format(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', newlineOf(text) + indent)
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? ''
}

export function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
}

export function newlineOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

function isBlank(text: string): boolean {
  return !text.trimStart().startsWith('{') && stripComments(text).trim() === ''
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function splice(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end)
}
