/** What a `$name` or `${name}` in a hook's line stands for. */
export interface Placeholder {
  variable: string
  /** Whether its braced form counts between single quotes too, as it does for an agent that fills it in as text. */
  filledIn: boolean
}

type Lookup = (name: string) => Placeholder | undefined

/** How the shell reads at some point. A here-document and a sum are `text`: quotes mean nothing there. */
interface Context {
  kind: 'words' | 'single' | 'double' | 'text'
  closer: string
}

const reference = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_][\w.-]*)(:-(?:[\w./$-]|\$\{\w+\})*)?\})/y
const plainText = /[\w ./=-]+/y
const hereDocument = /<<-?[ \t]*(['"\\]?)(\w+)['"]?/y
/** What follows is a line for another shell, which has the same variables. */
const beforeInnerLine = /\b(?:(?:ba|da|z)?sh -[a-z]{0,4}c|eval) $/
const openers: [opener: string, context: Context, within: Context['kind'][]][] = [
  ['$((', { kind: 'text', closer: '))' }, ['words', 'double', 'text']],
  ['$(', { kind: 'words', closer: ')' }, ['words', 'double', 'text']],
  ['`', { kind: 'words', closer: '`' }, ['words', 'double', 'text']],
  ['(', { kind: 'words', closer: ')' }, ['words']],
  ['"', { kind: 'double', closer: '"' }, ['words']],
  ["'", { kind: 'single', closer: "'" }, ['words']],
]

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/**
 * Turns each placeholder of a POSIX shell line into a variable that is quoted for its place, so that it is one piece
 * of text whatever it holds. No value enters the line, so a line that is misread here still cannot run one.
 */
export function quotePlaceholders(line: string, lookup: Lookup, start: Context['kind'] = 'words'): string {
  const open: Context[] = []
  const documents: { end: string; isLiteral: boolean }[] = []
  let result = ''
  let at = 0
  const take = (length: number, written = line.slice(at, at + length)): void => {
    result += written
    at += length
  }

  while (at < line.length) {
    const plain = matchAt(plainText, line, at)
    if (plain) {
      take(plain[0].length)
      continue
    }
    const { kind = start, closer } = open.at(-1) ?? {}
    const [written = '', bare, braced, fallback = ''] = matchAt(reference, line, at) ?? []
    const placeholder = written ? lookup(bare ?? braced ?? '') : undefined
    const opener = openers.find(([text, , within]) => within.includes(kind) && line.startsWith(text, at))
    const document = kind === 'words' && line[at - 1] !== '<' && matchAt(hereDocument, line, at)

    if (placeholder && (kind !== 'single' || (braced && placeholder.filledIn))) {
      const value = `\${${placeholder.variable}${fallback}}`
      take(written.length, kind === 'words' ? `"${value}"` : kind === 'single' ? `'"${value}"'` : value)
    } else if (
      kind === 'words' &&
      line[at] === "'" &&
      beforeInnerLine.test(line.slice(Math.max(at - 20, 0), at))
    ) {
      const end = `${line}'`.indexOf("'", at + 1)
      take(end + 1 - at, `'${quotePlaceholders(line.slice(at + 1, end), lookup)}${line[end] ?? ''}`)
    } else if (closer && line.startsWith(closer, at)) {
      open.pop()
      take(closer.length)
    } else if (kind !== 'single' && (line[at] === '\\' || line.startsWith('$$', at))) take(2)
    else if (opener) {
      open.push(opener[1])
      take(opener[0].length)
    } else if (document) {
      documents.push({ end: document[2] ?? '', isLiteral: document[1] !== '' })
      take(document[0].length)
    } else if (kind === 'words' && line[at] === '#' && /^[\s;]?$/.test(line[at - 1] ?? ''))
      take(`${line}\n`.indexOf('\n', at) - at)
    else if (kind === 'words' && line[at] === '\n' && documents.length > 0) {
      for (const { end, isLiteral } of documents.splice(0)) {
        const lines = line.slice(at).split('\n')
        const last = lines.findIndex((each) => each.trimStart() === end)
        const body = (last < 0 ? lines : lines.slice(0, last + 1)).join('\n')
        take(body.length, isLiteral ? body : quotePlaceholders(body, lookup, 'text'))
      }
    } else take(1)
  }
  return result
}
