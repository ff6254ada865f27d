import { win32 } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { parsePairs } from '../../config/pairs.ts'
import { escapeDollars, mapValues } from '../../config/variables.ts'
import { isTable, parseJson, type Table } from '../../storage/documents.ts'
import { adapters } from '../known-agents.ts'
import { readAddCommand } from './add-command.ts'
import type { Dialect, VariableSyntax } from './dialect.ts'
import { anyAgent, anyAgentInJson, forVsCode } from './pasted-dialects.ts'
import { readCommands, spell, splitCommand, type Word } from './shell-words.ts'
import { anyVariables, editorVariables, ourVariables } from './variable-syntax.ts'

/** One server in pasted text. Its name is empty unless the text gives one. */
export interface PastedEntry {
  name: string
  written: unknown
  dialect: Dialect
  /** The setting outside it that switches it off. */
  switchedOffBy?: string
  notes?: Translatable[]
}

/** A command, with what the lines before it have set. */
interface Command {
  words: Word[]
  /** Each variable as its word `NAME=value`. */
  set: ReadonlyMap<string, Word>
  folder: Word | undefined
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
    (words): Command[] => {
      const [first, second, third] = words
      if (first && spell(first) === 'cd' && second && !third) {
        folder = changeFolder(folder, substitute(second, set))
        return []
      }
      const rest = takeAssignments(words, set).map((word) => substitute(word, set))
      return rest.length > 0 ? [{ words: rest, set: new Map(set), folder }] : []
    },
  )
  const added = commands.map((command) => fromAgentCommand(command, home, text))
  if (added.every((entry) => entry !== undefined)) return added
  const words = commands[0]?.words ?? []
  if (commands.length > 1)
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

function changeFolder(from: Word | undefined, to: Word): Word {
  return from && !/^([/\\$]|[A-Za-z]:)/.test(spell(to)) ? [...from, { text: '/' }, ...to] : to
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

function fromAgentCommand(command: Command, home: string, text: string): PastedEntry | undefined {
  const { words } = command
  const plain = words.map((word) => spell(word))
  const program = win32.parse(plain[0] ?? '').name
  const verb = plain.findIndex((word, at) => /^(add|add-json)$/.test(word) && plain[at - 1] === 'mcp')
  const json = plain.findIndex((word) => word.trimStart().startsWith('{'))
  if (json > 0 && (plain[json - 1] === '--add-mcp' || plain[verb] === 'add-json')) {
    const [name] = verb < 0 ? [''] : readAddCommand(plain.toSpliced(json, 1).slice(verb + 1), program)
    const written = parseJson(plain[json] ?? '', msg('The pasted text'))
    return inShell({ name, written, dialect: verb < 0 ? forVsCode : anyAgentInJson }, command, spell, text)
  }
  if (verb < 2) return undefined

  const agent = adapters.find(({ id }) => id === program)
  const variables = program === 'gatehouse' ? ourVariables : agent ? agent.dialect?.variables : anyVariables
  const ours = (word: Word): string => spell(word, variables ? literalsFor(variables, home) : undefined)
  const [name, entry] = readAddCommand(words.slice(verb + 1).map(ours), program)
  const { timeout } = agent?.dialect?.fields ?? {}
  const fields = { ...anyAgent.fields, ...(timeout && { timeout }) }
  const dialect = spelledOut({ ...anyAgent, fields, complete: agent?.dialect?.complete })
  return inShell({ name, written: { ...entry, ...wholeCommand(entry) }, dialect }, command, ours, text)
}

/** The agent would be started from the same shell, and so have its variables and its folder. So would its server. */
function inShell(
  entry: PastedEntry,
  { set, folder }: Command,
  ours: (word: Word) => string,
  text: string,
): PastedEntry {
  const inherited = environmentOf(set, ours) ?? {}
  const written = fillIn(entry.written, inherited)
  if (!isTable(written)) return entry
  const cwd = folder && ours(folder)
  const notes = cwd
    ? [msg('The command adds it in {project}. Here it serves every folder.', { project: cwd })]
    : []
  if (written.command) {
    const env = set.size > 0 ? { ...inherited, ...(isTable(written.env) && written.env) } : written.env
    return { ...entry, written: { ...written, env, cwd: written.cwd ?? cwd }, notes }
  }
  const used = new Set([...text.toLowerCase().matchAll(/[$%]\{?(?:env:)?(\w+)/g)].map(([, name]) => name))
  const unused = [...set.keys()].filter((name) => !used.has(name.toLowerCase()))
  if (unused.length > 0)
    notes.push(msg('Nothing in it uses {list}, which is left out.', { list: unused.join(', ') }))
  return { ...entry, written, notes }
}

/** Writes out the variables that the agent itself would fill in, in every text of an entry. */
function fillIn(value: unknown, variables: Table): unknown {
  if (Array.isArray(value)) return value.map((item) => fillIn(item, variables))
  if (isTable(value)) return mapValues(value, (item) => fillIn(item, variables))
  if (typeof value !== 'string') return value
  return value.replace(/\$\$|\$\{(?:env:)?(\w+)(?::-[^{}]*)?\}/g, (found, name = '') =>
    Object.hasOwn(variables, name) ? String(variables[name]) : found,
  )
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
  const pairs = [...set.values()].map((word) => ours(word))
  return pairs.length > 0 ? parsePairs(pairs, '=') : undefined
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
