import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser'
import { isTable } from './documents.ts'
import { dottedKey, inlineValue, isTableList, sections } from './toml-format.ts'
import { TomlText } from './toml-text.ts'

export type KeyPath = readonly (string | number)[]

/** Anything that holds a value under a path: a `key = value` pair, a list item or a `[section]`. */
interface Slot {
  path: KeyPath
  node: AST.TOMLKeyValue | AST.TOMLContentNode | AST.TOMLTable
  value: AST.TOMLContentNode | AST.TOMLTable
}

/** Sets, adds or (given `undefined`) removes one value, touching no other text. */
export function setTomlValue(source: string, path: KeyPath, value: unknown): string {
  const { text, slots } = open(source)
  const occupied = slots.filter((slot) => startsWith(slot.path, path))
  const [first] = occupied
  if (!first) return value === undefined ? source : insert(text, slots, path, value)

  if (value !== undefined && first.path.length === path.length && first.value.type !== 'TOMLTable') {
    return text.replace(first.value.range, inlineValue(value))
  }
  // A table may be spread over several places. Removing one item of a list renumbers the rest.
  if (typeof path.at(-1) === 'number') {
    const outermost = occupied.filter(({ node }) => node === first.node || node.type === 'TOMLTable')
    return outermost.length > 1
      ? setTomlValue(remove(text, outermost.at(-1) ?? first), path, value)
      : remove(text, first)
  }
  return setTomlValue(remove(text, first), path, value)
}

/** Adds an item to a list, before the one that now has its place. */
export function insertTomlItem(source: string, path: KeyPath, value: unknown): string {
  const { text, slots } = open(source)
  const next = slots.find((slot) => slot.path.length === path.length && startsWith(slot.path, path))
  return next ? text.insertItemBefore(next.node.range, inlineValue(value)) : insert(text, slots, path, value)
}

/** The `[section]` at `path` and those of its children that follow it, as written. */
export function sectionText(source: string, path: KeyPath): string | undefined {
  const range = sectionRange(source, path)
  return range && source.slice(...range)
}

/**
 * Puts back what `sectionText` gave, for the sake of its comments and layout. Comments that were written into the
 * section since then follow it. Where the text would not fit, the source stays as it is.
 */
export function restoreSection(source: string, path: KeyPath, saved: string): string {
  const range = sectionRange(source, path)
  const { text, slots, comments } = open(source)
  const scattered =
    range && slots.some((slot) => startsWith(slot.path, path) && !isInside(slot.node.range, range))
  if (!range || scattered) return source
  const known = new Set(open(saved).comments.map(({ value }) => value))
  const newer = comments.filter((comment) => isInside(comment.range, range) && !known.has(comment.value))
  // Comments stay where a key is taken out, so those of the section's last keys now stand behind it.
  let end = range[1]
  for (const { value, range: place } of comments)
    if (place[0] >= end && known.has(value) && source.slice(end, place[0]).trim() === '') end = place[1]
  return text.replaceLines(
    [range[0], end],
    [...saved.split(/\r?\n/), ...newer.map(({ value }) => `#${value}`)],
  )
}

function sectionRange(source: string, path: KeyPath): [number, number] | undefined {
  const { text, slots } = open(source)
  const tables = slots.filter(({ node }) => node.type === 'TOMLTable')
  const from = tables.findIndex((slot) => startsWith(slot.path, path))
  const to = tables.findIndex((slot, at) => at > from && !startsWith(slot.path, path))
  const [first, last] = [tables[from], tables.at(to < 0 ? -1 : to - 1)]
  return first && last && [first.node.range[0], text.lineEnd(last.node.range[1])]
}

function isInside([start, end]: readonly [number, number], [from, to]: readonly [number, number]): boolean {
  return start >= from && end <= to
}

function open(source: string): { text: TomlText; slots: Slot[]; comments: AST.Comment[] } {
  const { tokens, comments, body } = parseTOML(source, { tomlVersion: '1.1' })
  const slots = body[0].body.flatMap((node) => slotsOf([], node))
  return { text: new TomlText(source, tokens), slots, comments }
}

function slotsOf(parent: KeyPath, node: AST.TOMLKeyValue | AST.TOMLTable): Slot[] {
  if (node.type === 'TOMLTable') {
    const path = node.resolvedKey
    return [{ path, node, value: node }, ...node.body.flatMap((pair) => slotsOf(path, pair))]
  }
  const path = [...parent, ...getStaticTOMLValue(node.key)]
  return [{ path, node, value: node.value }, ...slotsWithin(path, node.value)]
}

function slotsWithin(path: KeyPath, value: AST.TOMLContentNode): Slot[] {
  if (value.type === 'TOMLInlineTable') return value.body.flatMap((pair) => slotsOf(path, pair))
  if (value.type !== 'TOMLArray') return []
  return value.elements.flatMap((item, index) => [
    { path: [...path, index], node: item, value: item },
    ...slotsWithin([...path, index], item),
  ])
}

function remove(text: TomlText, { node }: Slot): string {
  if (node.type === 'TOMLTable') return text.removeSection(node.range)
  const inline = node.parent.type === 'TOMLArray' || node.parent.type === 'TOMLInlineTable'
  return inline ? text.removeItem(node.range) : text.removeLines(node.range)
}

function insert(text: TomlText, slots: Slot[], path: KeyPath, value: unknown): string {
  const container = slots
    .filter((slot) => startsWith(path, slot.path))
    .toSorted((a, b) => b.path.length - a.path.length)[0]
  const rest = path.slice(container?.path.length ?? 0)
  const holder = container?.value
  const pair = `${dottedKey(rest)} = ${inlineValue(value)}`
  if (holder?.type === 'TOMLArray')
    return text.appendItem(holder.range, holder.elements.at(-1)?.range, inlineValue(value))
  if (holder?.type === 'TOMLInlineTable')
    return text.appendItem(holder.range, holder.body.at(-1)?.range, pair)

  const pairs = slots.filter(
    ({ node }) =>
      node.type === 'TOMLKeyValue' &&
      (holder ? node.parent === holder : node.parent.type === 'TOMLTopLevelTable'),
  )
  const parent = path.slice(0, -1)
  const sibling = pairs.findLast((slot) => startsWith(slot.path, parent))
  // The parent is then written with dotted keys, which a [section] for it would contradict.
  if (rest.length > 1 && sibling) return text.insertLineAfter(sibling.node.range, pair)

  if (isTableList(value) || (isTable(value) && path.length <= 2 + Number(typeof path.at(-1) === 'number'))) {
    return text.appendSections(sections(path, value))
  }
  if (rest.length > 1) return text.appendSections(sections(parent, { [String(path.at(-1))]: value }))
  const previous = pairs.at(-1)?.node ?? holder
  return previous ? text.insertLineAfter(previous.range, pair) : text.insertFirstLine(pair)
}

function startsWith(path: KeyPath, prefix: KeyPath): boolean {
  return prefix.every((key, index) => key === path[index])
}
