import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'

/** Text that the shell passes on, or a variable that it fills in, as `${NAME}` or `${NAME:-fallback}`. */
type Piece = { text: string } | { variable: string }

export type Word = Piece[]

const variable = /\$[Ee]nv:\w+|\$\{[^${}]*\}|\$[A-Za-z_]\w*|\$\(pwd\)|`pwd`|%[A-Z][A-Z_]{2}\w*%/y

/**
 * Splits pasted text into commands, and those into words, as a POSIX shell, PowerShell or `cmd` would. What only a
 * running shell could work out is refused.
 */
export function readCommands(pasted: string, home: string): Word[][] {
  const powerShell = /`"|`\r?\n|\$env:/i.test(pasted) && !/\\\r?\n/.test(pasted)
  // In a Windows path, a backslash is not an escape.
  const windows = powerShell || /\b[A-Za-z]:\\|(?<!\S)\.{1,2}\\|%\\/.test(pasted)
  // A prompt, or PowerShell's sign for running a quoted path.
  const text = pasted.replace(/^(?:[$>❯&]|PS(?: [^>\n]{1,200})?>) /gm, '')
  return new ShellReader(text, home, powerShell ? '`' : '\\', windows).commands()
}

/** A word with its variables left as references. `literal` rewrites the text between them. */
export function spell(word: Word, literal = (text: string): string => text): string {
  return word.map((piece) => ('text' in piece ? literal(piece.text) : piece.variable)).join('')
}

/** The words of a `command` that is a whole command line. A path with spaces in it is one word. */
export function splitCommand(command: string): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []
  const [first = '', second = ''] = words
  const isOnePath = /[\\/]/.test(first) && !/^["']/.test(first) && !/^([-/~$@]|[A-Za-z]:\\)/.test(second)
  return isOnePath ? [command] : words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

class ShellReader {
  readonly #text: string
  readonly #home: string
  readonly #escape: '`' | '\\'
  readonly #windows: boolean
  #at = 0

  constructor(text: string, home: string, escape: '`' | '\\', windows: boolean) {
    this.#text = text
    this.#home = home
    this.#escape = escape
    this.#windows = windows
  }

  commands(): Word[][] {
    const commands: Word[][] = [[]]
    while (this.#at < this.#text.length) {
      if (this.#take(/[\\`^][ \t]*\r?\n|[^\S\n]|#.*/y)) continue
      if (this.#take(/\n|;|&&/y)) commands.push([])
      else commands.at(-1)?.push(this.#word())
    }
    return commands.filter((words) => words.length > 0)
  }

  #word(): Word {
    const word: Word = []
    const start = this.#at
    while (this.#at < this.#text.length && !this.#sees(/\s|;|&&|[`^][ \t]*\r?\n|\\[ \t]+\r?\n/y)) {
      const afterName = this.#sees(/~/y) && /^[A-Za-z_]\w*=$/.test(this.#text.slice(start, this.#at))
      if ((this.#at === start || afterName) && this.#take(/~(?![^\s/\\])/y)) add(word, this.#home)
      else if (this.#take(/'/y)) add(word, this.#singleQuoted())
      else if (this.#take(/"/y)) this.#doubleQuoted(word)
      else if (!this.#special(word, false)) add(word, this.#unquoted(word, this.#at === start))
    }
    return word
  }

  #unquoted(word: Word, first: boolean): string {
    if (this.#sees(first ? /[“”‘’–—]/y : /[“”]/y)) throw typographic(this.#text.charAt(this.#at))
    // Whoever leaves `a=1&b=2` in a URL unquoted does not mean a background job.
    if (this.#sees(/&\w/y) && spell(word).includes('://')) return this.#text.charAt(this.#at++)
    const expansion = this.#expansion(word, first)
    if (expansion) throw expandsInShell(expansion)
    const operator = this.#take(/[|&<>()]/y)
    if (operator) throw needsShell(operator)
    return this.#text.charAt(this.#at++)
  }

  /** What comes next, if a POSIX shell would put files, several words or another's home in its place. */
  #expansion(word: Word, first: boolean): string | undefined {
    if (this.#windows) return undefined
    // No file matches an option, an assignment or a URL, so there a star stays.
    if (this.#sees(/\*/y) && !/^-|=|:\/\//.test(spell(word))) return '*'
    return (
      this.#take(/\{(?=[^\s{}'"]*?(?:,|\.\.))[^\s{}'"]*\}/y) ??
      (first ? this.#take(/~[A-Za-z_][\w.-]*/y) : undefined)
    )
  }

  #singleQuoted(): string {
    const quoted = this.#take(/[^']*'/y)
    if (!quoted) throw unclosed("'")
    return quoted.slice(0, -1)
  }

  #doubleQuoted(word: Word): void {
    add(word, '')
    while (!this.#take(/"/y)) {
      if (this.#at >= this.#text.length) throw unclosed('"')
      if (!this.#special(word, true)) add(word, this.#text.charAt(this.#at++))
    }
  }

  /** Reads an escape or a variable, if one comes next. */
  #special(word: Word, quoted: boolean): boolean {
    if (this.#take(/\\\r?\n/y)) return true
    const escaped = this.#take(this.#escapePattern(quoted))
    if (escaped) {
      add(word, escaped.slice(1))
      return true
    }
    // In a URL, `%ABC%DE` is two escaped bytes with a letter between them.
    const isEscapedByte = this.#sees(/%[A-F]{2}\w*%[\dA-F]{2}/y) && spell(word).includes('://')
    const reference = isEscapedByte ? undefined : this.#take(variable)
    if (reference) {
      const ours = ourReference(reference)
      if (ours) word.push({ variable: ours })
      else add(word, reference)
      return true
    }
    const substitution = this.#take(/\$\(|`/y) ?? (quoted ? undefined : this.#take(/\$'/y))
    if (substitution) throw needsShell(substitution === '$(' ? '$(…)' : substitution)
    return false
  }

  #escapePattern(quoted: boolean): RegExp {
    if (this.#escape === '`') return /`[^]|\\"(?=\S)/y
    if (this.#windows) return /\\"(?=\S)/y
    return quoted ? /\\["\\$`]/y : /\\[^]/y
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at
    return pattern.test(this.#text)
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at
    const [found] = pattern.exec(this.#text) ?? []
    this.#at += found?.length ?? 0
    return found
  }
}

/** Nothing for an editor's reference, which is meant for the agent and not for the shell. */
function ourReference(reference: string): string | undefined {
  if (/^(\$\(pwd\)|`pwd`)$/.test(reference)) return '${PWD}'
  if (!reference.startsWith('${')) return `\${${reference.replace(/^\$env:|[$%]/gi, '')}}`
  if (/^\$\{(\w+:\w|workspace|userHome)/.test(reference)) return undefined
  if (/^\$\{[A-Za-z_]\w*(:-[^}]*)?\}$/.test(reference)) return reference
  throw needsShell(reference)
}

function add(word: Word, text: string): void {
  const last = word.at(-1)
  if (last && 'text' in last) last.text += text
  else word.push({ text })
}

function needsShell(op: string): GatehouseError {
  return new GatehouseError(
    'usage',
    msg('The command holds `{op}`, but a server is started without a shell.', { op }),
    op === '<' || op === '|' || op === '>'
      ? "Replace any <placeholder>, or wrap the command in sh -c '…'."
      : 'Write the value out, or name a variable that holds it.',
  )
}

function expandsInShell(op: string): GatehouseError {
  return new GatehouseError(
    'usage',
    msg('The command holds `{op}`, but a server is started without a shell.', { op }),
    'Write out what it stands for, or put it in quotes to pass it on as it is.',
  )
}

function unclosed(quote: string): GatehouseError {
  return new GatehouseError('usage', msg('A {quote} in the command is never closed.', { quote }))
}

function typographic(mark: string): GatehouseError {
  return new GatehouseError(
    'usage',
    msg('The command holds the typographic mark {mark}, which a shell takes for a letter.', { mark }),
    'Type plain quotes and hyphens in its place.',
  )
}
