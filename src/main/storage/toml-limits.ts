import { endOfString } from '#shared/exact-json.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { maxDepth, tooDeep } from './nesting.ts'

const maxContainers = 500_000

/**
 * Names the limit that a TOML text is over, before it is parsed. The parser makes a table for each part of a dotted
 * key or header, which turns two bytes into hundreds, and sets no limit on them.
 */
export function tomlExcess(text: string): Translatable | undefined {
  let [brackets, dots, containers] = [0, 0, 0]
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at)
    if (character === '"' || character === "'") at = lastOfString(text, at)
    else if (character === '#') at = indexOrEnd(text, '\n', at) - 1
    else if (character === '\n' || character === '=' || character === ',') dots = 0
    else if (character === ']' || character === '}') brackets--
    else if (character === '.' || character === '[' || character === '{') {
      if (character === '.') dots++
      else brackets++
      if (dots > maxDepth || brackets > maxDepth) return tooDeep
      if (++containers > maxContainers)
        return msg('over the limit of {limit} tables and lists', {
          limit: maxContainers.toLocaleString('en'),
        })
    }
  }
  return undefined
}

function lastOfString(text: string, start: number): number {
  const mark = text.charAt(start)
  const quote = text.startsWith(mark.repeat(3), start) ? mark.repeat(3) : mark
  const from = start + quote.length
  let last =
    (mark === '"' ? endOfString(text, from, quote) : indexOrEnd(text, quote, from)) + quote.length - 1
  // A string of several lines may end in quotes of its own, just before the closing three.
  while (quote !== mark && text[last + 1] === mark) last++
  return last
}

function indexOrEnd(text: string, wanted: string, from: number): number {
  const at = text.indexOf(wanted, from)
  return at < 0 ? text.length : at
}
