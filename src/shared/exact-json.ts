/**
 * JSON whose numbers keep their digits. A number that JavaScript would write differently, such as
 * 1234567890123456789 or 1.0, is held as a string: a mark, then its digits. A string that itself begins with the mark
 * gets a second one. Unlike `JSON.rawJSON` or a number class, a string survives the SDK's own parsing and writing,
 * Electron's IPC and our stores, and works on Node 20.
 */

/** A lone surrogate, which no real text begins with. `JSON.stringify` always writes it in this way. */
const mark = String.raw`\udc00`
/** Most messages have nothing to mark, which this shows several times faster than reading them. */
const suspect = /(?:^|[\s:,[])(?:-0|-?\d{16}|-?\d{1,15}[.e])|\\udc00|\udc00/i
const numberHere = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y
const colonHere = /\s*:/y
const markHere = /\\udc00|\udc00/iy
const marked = /(?<!\\)"\\udc00(?:(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)"(?!:)|(?=\\udc00))/g

export function parseExact(text: string): unknown {
  return JSON.parse(markNumbers(text))
}

export function stringifyExact(value: unknown, indent?: number): string {
  return unmarkNumbers(JSON.stringify(value, null, indent) ?? 'null')
}

/** The value with JavaScript's nearest numbers, for code that reads it instead of passing it on. */
export function approximate<T>(value: T): T {
  const text = JSON.stringify(value)
  if (!text?.includes(mark)) return value
  return JSON.parse(text.replace(marked, (whole, digits?: string) => digits ?? whole)) as T
}

/** Takes JSON from outside. Text that is not JSON stays invalid. */
export function markNumbers(text: string): string {
  if (!suspect.test(text)) return text
  let done = ''
  let from = 0
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string
    if (character === '"') {
      if (matchAt(markHere, text, at + 1)) {
        done += text.slice(from, at + 1) + mark
        from = at + 1
      }
      at = endOfString(text, at + 1, '"')
    } else if (character === '-' || (character >= '0' && character <= '9')) {
      const digits = matchAt(numberHere, text, at)
      if (!digits) continue
      const end = at + digits.length
      if (String(Number(digits)) !== digits && !matchAt(colonHere, text, end)) {
        done += `${text.slice(from, at)}"${mark}${digits}"`
        from = end
      }
      at = end - 1
    }
  }
  return done + text.slice(from)
}

/** Takes text that `JSON.stringify` wrote. */
export function unmarkNumbers(text: string): string {
  return text.includes(mark) ? text.replace(marked, (_whole, digits?: string) => digits ?? '"') : text
}

/** Where the first `quote` that no backslash escapes begins, or the end of the text. */
export function endOfString(text: string, from: number, quote: string): number {
  for (let at = text.indexOf(quote, from); at >= 0; at = text.indexOf(quote, at + 1)) {
    let backslashes = 0
    while (text[at - backslashes - 1] === '\\') backslashes++
    if (backslashes % 2 === 0) return at
  }
  return text.length
}

function matchAt(sticky: RegExp, text: string, at: number): string | undefined {
  sticky.lastIndex = at
  return sticky.exec(text)?.[0]
}
