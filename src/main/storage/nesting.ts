import { endOfString, parseExact } from '#shared/exact-json.ts'
import { msg } from '#shared/i18n/translatable.ts'

/** Whatever walks a parsed value recurses, so anything much deeper would overflow the stack. */
export const maxDepth = 256
export const tooDeep = msg('nested deeper than the limit of {limit} levels', { limit: maxDepth })

export function isTooDeep(value: unknown): boolean {
  let level = isContainer(value) ? [value] : []
  for (let depth = 1; level.length > 0; depth++) {
    if (depth > maxDepth) return true
    const next: object[] = []
    for (const container of level)
      for (const item of Object.values(container)) if (isContainer(item)) next.push(item)
    level = next
  }
  return false
}

function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !(value instanceof Date)
}

/**
 * Parses JSON without building what lies past the limit, where megabytes of `[` would take gigabytes. A value that
 * was cut is still too deep for `isTooDeep`, and keeps the rest, such as the id that a refusal needs.
 */
export function parseJsonToLimit(text: string): unknown {
  return JSON.parse(cutAtLimit(text))
}

/** The same for what is passed on, whose numbers must keep their digits. */
export function parseExactToLimit(text: string): unknown {
  return parseExact(cutAtLimit(text))
}

/** Empties the lists and objects of a JSON text that are one level past the limit. */
export function cutAtLimit(text: string): string {
  if (text.length <= maxDepth) return text
  let kept = ''
  let from = 0
  for (let at = 0, depth = 0; at < text.length; at++) {
    const character = text[at]
    if (character === '"') at = endOfString(text, at + 1, '"')
    else if ((character === '[' || character === '{') && ++depth === maxDepth + 1) {
      kept += text.slice(from, at + 1)
      from = text.length
    } else if ((character === ']' || character === '}') && depth-- === maxDepth + 1) from = at
  }
  return kept + text.slice(from)
}
