import { win32 } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { parsePairs } from '../../config/pairs.ts'
import { escapeDollars } from '../../config/variables.ts'
import { isTable, parseJson, type Table } from '../../storage/documents.ts'
import { adapters } from '../known-agents.ts'
import { readAddCommand } from './add-command.ts'
import type { Dialect, VariableSyntax } from './dialect.ts'
import { anyAgent, anyAgentInJson } from './pasted-dialects.ts'
import { readCommands, spell, splitCommand, type Word } from './shell-words.ts'
import { anyVariables, editorVariables, ourVariables } from './variable-syntax.ts'

/** One server in pasted text. Its name is empty unless the text gives one. */
export interface PastedEntry {
  name: string
  written: unknown
  dialect: Dialect
}

const assignment = /^[A-Za-z_]\w*=/
const installs =
  /^(sudo )?((npm|pnpm|yarn|bun) (i|install|add)|(pip3?|pipx|uv pip|uv tool|brew|cargo|go|gem|apt|winget) install|git clone|docker (build|pull)|npx (-y )?@smithery\/cli\S* install|\S+ (plugin|extensions?) (install|marketplace)|(claude|codex|gemini|grok) mcp (list|get|remove|login))( |$)/
const proseWord = /^(the|this|that|these|your|you|following|is|are|and|please|then|with|it|an?)$/i

/** Reads a command that starts a server, or other agents' `mcp add` commands, with the variables set before them. */
export function readCommandLines(text: string, home: string): PastedEntry[] {
  if (isProse(text)) throw notACommand()
  const set = new Map<string, Word>()
  let folder: Word | undefined
  const commands = readCommands(text.replace(/^\$env:(\w+)[ \t]*=[ \t]*/gim, 'export $1='), home).flatMap(
    (words) => {
      const [first, second, third] = words
      if (first && spell(first) === 'cd' && second && !third) folder = second
      const rest = folder && folder === second ? [] : takeAssignments(words, set)
      return rest.length > 0 ? [rest.map((word) => substitute(word, set))] : []
    },
  )
  const added = commands.map((words) => fromAgentCommand(words, home, set))
  if (added.every((entry) => entry !== undefined)) return added
  const [words = [], another] = commands
  if (another)
    throw new GatehouseError(
      'usage',
      'The pasted text holds several commands.',
      'Paste only the one that starts or adds the server.',
    )
  if (installs.test(words.map((word) => spell(word)).join(' ')))
    throw new GatehouseError(
      'usage',
      'This command installs or manages something, and starts no server.',
      'Run it in a terminal, and paste the command that starts the server.',
    )
  const ours = (word: Word): string => spell(word, literalsFor(editorVariables, home))
  const [command, ...args] = words.map(ours)
  if (command && args.length === 0 && /^https?:\/\//i.test(command))
    return [{ name: '', written: { url: command }, dialect: spelledOut(anyAgent) }]
  const written = { command, args, env: environmentOf(set, ours), cwd: folder && ours(folder) }
  return [{ name: '', written, dialect: spelledOut(anyAgent) }]
}

/** The text between a shell's variables reaches the agent, which may find variables of its own in it. */
function literalsFor(variables: VariableSyntax, home: string): (text: string) => string {
  // A dollar sign at the end may stand before a variable.
  return (text) => variables(text, { home, note: () => {} }).replace(/(?<!\$)\$$/, escapeDollars)
}

/** For an entry whose texts are in our syntax already. */
function spelledOut(dialect: Dialect): Dialect {
  return { ...dialect, variables: ourVariables, splitsCommand: false }
}

function fromAgentCommand(
  words: Word[],
  home: string,
  set: ReadonlyMap<string, Word>,
): PastedEntry | undefined {
  const plain = words.map((word) => spell(word))
  const verb = plain.findIndex((word, at) => /^(add|add-json)$/.test(word) && plain[at - 1] === 'mcp')
  const json = plain.findIndex((word) => word.trimStart().startsWith('{'))
  if (json > 0 && (plain[json - 1] === '--add-mcp' || plain[verb] === 'add-json')) {
    const [name] = verb < 0 ? [''] : readAddCommand(plain.toSpliced(json, 1).slice(verb + 1))
    const written = parseJson(plain[json] ?? '', msg('The pasted text'))
    return { name, written, dialect: anyAgentInJson }
  }
  if (verb < 2) return undefined

  const program = win32.parse(plain[0] ?? '').name
  const agent = adapters.find(({ id }) => id === program)
  const variables = program === 'gatehouse' ? ourVariables : agent ? agent.dialect?.variables : anyVariables
  const ours = (word: Word): string => spell(word, variables ? literalsFor(variables, home) : undefined)
  const [name, entry] = readAddCommand(words.slice(verb + 1).map(ours))
  const inherited = entry.command ? environmentOf(set, ours) : undefined
  const env = inherited ? { ...inherited, ...(isTable(entry.env) && entry.env) } : entry.env
  const { timeout } = agent?.dialect?.fields ?? {}
  const fields = { ...anyAgent.fields, ...(timeout && { timeout }) }
  const dialect = spelledOut({ ...anyAgent, fields, complete: agent?.dialect?.complete })
  return { name, written: { ...entry, ...wholeCommand(entry), env }, dialect }
}

/** As in `mcp add files "npx -y files"`. */
function wholeCommand({ command, args }: Table): Table {
  if (typeof command !== 'string' || (Array.isArray(args) && args.length > 0)) return {}
  const [program, ...own] = splitCommand(command)
  return { command: program, args: own }
}

/** Records the variables that a command sets, and gives its other words. */
function takeAssignments(words: Word[], set: Map<string, Word>): Word[] {
  for (const [at, word] of words.entries()) {
    const text = spell(word)
    if (at === 0 && /^(export|env|set)$/.test(text) && assignment.test(spell(words[1] ?? []))) continue
    if (!assignment.test(text)) return words.slice(at)
    set.set(text.slice(0, text.indexOf('=')), substitute(word, set))
  }
  return []
}

/** Fills in the variables that the pasted text itself has set. `set` holds each as its word `NAME=value`. */
function substitute(word: Word, set: ReadonlyMap<string, Word>): Word {
  return word.flatMap((piece) => {
    const [first, ...rest] = ('variable' in piece && set.get(piece.variable.slice(2, -1))) || []
    return first && 'text' in first ? [{ text: first.text.replace(assignment, '') }, ...rest] : piece
  })
}

function environmentOf(set: ReadonlyMap<string, Word>, ours: (word: Word) => string): Table | undefined {
  return set.size > 0 ? parsePairs([...set.values()].map(ours), '=') : undefined
}

/** A command has an option, a path or a package in it, or is a few words in lower case. */
function isProse(text: string): boolean {
  const [line = ''] = text.split(/[\r\n]/)
  const words = line.trim().split(/\s+/)
  const [first = ''] = words
  if (!/^\p{L}[\p{L},.:!?'’，。：]*$/u.test(first) || words.includes('mcp') || first === 'PS') return false
  if (/^\p{Lu}\p{Ll}*[,.:!?]?$|[^ -~]/u.test(first)) return true
  return words.some((word) => proseWord.test(word)) && !/[-/\\=@"#|<>$]/.test(line)
}

function notACommand(): GatehouseError {
  return new GatehouseError(
    'usage',
    'The pasted text reads like a sentence, not like a command.',
    'Paste only the JSON, TOML, URL or command that describes the server.',
  )
}
