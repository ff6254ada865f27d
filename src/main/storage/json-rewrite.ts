import { createScanner, getNodeValue, type Node, parseTree } from 'jsonc-parser'
import { isTable } from './documents.ts'
import { indentUnit, newlineOf } from './json-edit.ts'

/** The comments around one member or element: on the lines above it, at the end of its line, and before its closing bracket. */
type Comments = Record<'above' | 'beside' | 'last', string[]>

const widestLine = 100

/**
 * Writes `value` in its own order, in the manner of `earlier`: with its byte order mark, line ends, indent and
 * comments. A comment follows its member, and one whose member has gone stays in what held that.
 */
export function rewriteJson(earlier: string, value: unknown): string {
  const bom = earlier.startsWith('\uFEFF') ? '\uFEFF' : ''
  const text = earlier.slice(bom.length)
  const comments = commentsIn(text, value)
  const unit = indentUnit(text)

  function linesOf(item: unknown, place: string, label: string, comma: string): string[] {
    const { above = [], beside = [], last = [] } = comments.get(place) ?? {}
    const children = childrenOf(item, place)
    const inner = children.flatMap(({ key, child, at }, index) =>
      linesOf(
        child,
        at,
        key === undefined ? '' : `${JSON.stringify(key)}: `,
        index < children.length - 1 ? ',' : '',
      ),
    )
    const [open, close] = Array.isArray(item) ? '[]' : '{}'
    const short = Array.isArray(item) ? `[${inner.join(' ')}]` : JSON.stringify(item)
    const isPlain = ({ child, at }: Child): boolean => typeof child !== 'object' && !comments.has(at)
    const fitsLine = isTable(item)
      ? inner.length === 0
      : children.every(isPlain) && short.length <= widestLine
    if (typeof item !== 'object' || item === null)
      return [...above, ...last, [label + short + comma, ...beside].join(' ')]
    if (fitsLine && last.length === 0) return [...above, [label + short + comma, ...beside].join(' ')]
    return [
      ...above,
      [label + open, ...beside].join(' '),
      ...[...inner, ...last].map((line) => unit + line),
      close + comma,
    ]
  }

  const lines = [...linesOf(value, '', '', ''), ...(comments.get(afterAll)?.above ?? []), '']
  return bom + lines.join(newlineOf(text))
}

const afterAll = 'end'

interface Child {
  key: string | undefined
  child: unknown
  at: string
}

/** An element is known by its value, since its position changes with its neighbours. */
function placeIn(parent: string, key: string | undefined, element: unknown): string {
  return `${parent}\0${key ?? JSON.stringify(element)}`
}

function childrenOf(item: unknown, place: string): Child[] {
  const pairs: [string | undefined, unknown][] = Array.isArray(item)
    ? item.map((child) => [undefined, child])
    : Object.entries(isTable(item) ? item : {})
  return pairs.flatMap(([key, child]) =>
    child === undefined ? [] : { key, child, at: placeIn(place, key, child) },
  )
}

function commentsIn(text: string, value: unknown): Map<string, Comments> {
  const places = new Set([afterAll])
  const note = (item: unknown, place: string): void => {
    places.add(place)
    for (const { child, at } of childrenOf(item, place)) note(child, at)
  }
  note(value, '')

  const found = new Map<string, Comments>()
  const root = parseTree(text, [], { allowTrailingComma: true })
  const scanner = createScanner(text)
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const start = scanner.getTokenOffset()
    const token = text.slice(start, start + scanner.getTokenLength())
    if (!token.startsWith('/')) continue
    let [place, slot] = locate(text, root, start)
    while (!places.has(place)) [place, slot] = [place.slice(0, place.lastIndexOf('\0')), 'last']
    const comments = found.get(place) ?? { above: [], beside: [], last: [] }
    // Nothing can follow a line comment on its line.
    comments[slot === 'beside' && comments.beside.length > 0 ? 'above' : slot].push(token)
    found.set(place, comments)
  }
  return found
}

function locate(text: string, root: Node | undefined, offset: number): [place: string, slot: keyof Comments] {
  if (!root || offset < root.offset) return ['', 'above']
  if (offset >= root.offset + root.length) return [afterAll, 'above']
  const isOnLineOf = (earlier: number): boolean => text.lastIndexOf('\n', offset) < earlier
  for (let [holder, place] = [root, '']; ;) {
    const members = holder.children ?? []
    const placeOf = (member: Node): string =>
      placeIn(
        place,
        member.type === 'property' ? member.children?.[0]?.value : undefined,
        getNodeValue(member),
      )
    const before = members.findLast((member) => member.offset < offset)
    const after = members.find((member) => member.offset > offset)
    if (before && offset < before.offset + before.length) {
      const inside = before.type === 'property' ? before.children?.[1] : before
      if (!inside || offset < inside.offset) return [placeOf(before), 'above']
      ;[holder, place] = [inside, placeOf(before)]
    } else if (isOnLineOf(before ? before.offset + before.length : holder.offset))
      return [before ? placeOf(before) : place, 'beside']
    else return after ? [placeOf(after), 'above'] : [place, 'last']
  }
}
