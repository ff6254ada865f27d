import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerSettings } from '#shared/servers.ts'
import { freeName, plainName } from '../../config/names.ts'
import { isTable, parseJson, parseToml, type Table } from '../../storage/documents.ts'
import { notesOnSwitches, projectLists, switchedOffIn } from '../adapters/claude/servers.ts'
import { codex } from '../adapters/codex.ts'
import { excludedBy } from '../adapters/gemini.ts'
import { tableIn } from '../config-file.ts'
import { stringsIn } from '../rules.ts'
import { type PastedEntry, readCommandLines } from './command-line.ts'
import type { Dialect } from './dialect.ts'
import { anyAgent, anyAgentInJson, forVsCode } from './pasted-dialects.ts'
import { type ReadEntry, readEntry } from './read-entry.ts'

const origin = msg('The pasted text')
const longestSnippet = 100_000
const wrapper = /^(?:[\w.]+\.)?(?:mcpServers|mcp_servers|servers|context_servers|mcp)$/
/** What READMEs put into a list of servers to stand for a comment, or for the reader's other servers. */
const remark = /^(?:[/#_$.…]|comment)/
const addressKeys = ['command', 'url', 'serverUrl', 'httpUrl', 'baseUrl', 'urlTemplate', 'url_template']
const codexKeys = /^(env_vars|http_headers|env_http_headers|startup_timeout_ms|disabled_tools|tools)$/

/** An entry of a document, and the key of the list that holds it. */
interface Listed {
  name: string
  written: unknown
  list: string
}

/** Reads whatever a server's README says to paste: JSON, TOML, a URL or a command line. No two get one name. */
export function readSnippet(pasted: string, home: string): (ReadEntry & { name: string })[] {
  if (pasted.length > longestSnippet) {
    throw new GatehouseError(
      'too-large',
      msg('{origin} is longer than {limit} characters.', {
        origin,
        limit: longestSnippet.toLocaleString('en'),
      }),
    )
  }
  const { entries, document = {} } = findEntries(withPlainSpaces(codeIn(pasted)), home)
  if (entries.length === 0)
    throw new GatehouseError(
      'usage',
      msg('{origin} describes no server.', { origin }),
      'It needs a `command` or a `url`.',
    )
  const inputs = document.inputs ?? (isTable(document.mcp) ? document.mcp.inputs : undefined)
  const names = new Set<string>()
  return entries.map(
    ({ name: key, written, dialect, notes, switchedOffBy = switchedOffBeside(document, key) }) => {
      const { name: label, ...unnamed } = isTable(written) ? written : {}
      const given = key || (typeof label === 'string' ? label : '')
      const { env } = unnamed
      const ownVariables = Object.entries(isTable(env) ? env : {}).flatMap(([name, value]) =>
        String(value).includes('$') ? [] : name,
      )
      const toolsOff = stringsIn(tableIn(document, 'disabled_mcp_tools')[key])
      const source = { origin, home, inputs, ownVariables, switchedOffBy, toolsOff, notes }
      const entry = readEntry(given || 'server', key ? written : unnamed, dialect, source)
      checkHeaders(entry.draft.settings)
      const name = freeName(plainName(given) || suggestName(entry.draft.settings), (each) => names.has(each))
      names.add(name)
      return { ...entry, name }
    },
  )
}

/** No agent runs a command to fill in a header, though READMEs written for a shell may say so. */
function checkHeaders({ headers = {} }: ServerSettings): void {
  if (!Object.values(headers).some((value) => value.includes('$('))) return
  throw new GatehouseError(
    'usage',
    'A header holds `$(…)`, which only a shell can fill in.',
    'Write the value out, or name a variable that holds it.',
  )
}

/** Takes off what comes along from a web page: invisible marks, a fence, and the sentences around it. */
function codeIn(pasted: string): string {
  const text = pasted.replace(/[\u200B\uFEFF]/g, '').replace(/\r\n?/g, '\n')
  const parts = text.split(/^[ \t]*(?:```|~~~).*$/m)
  if (parts.length > 3)
    throw new GatehouseError('usage', 'The pasted text holds several blocks of code.', 'Paste one at a time.')
  const code = (parts.length === 3 ? (parts[1] ?? '') : parts.join('')).trim()
  return /^(?:`[^`]+`|<http[^\s<>]+>)$/.test(code) ? code.slice(1, -1) : code
}

function findEntries(text: string, home: string): { entries: PastedEntry[]; document?: Table } {
  const code = text.replace(/^(\s*(\/\/.*|#.*|\/\*[^]*?\*\/))*\s*/, '')
  if (/^(\{|\[\s*\{)/.test(code)) return inDocument(parseJson(asJson(text), origin), jsonDialect)
  if (/^"[^"\n]*"\s*:/.test(code)) return inDocument(parseJson(`{${asJson(text)}\n}`, origin), jsonDialect)
  if (/^(\[|[\w.-]+\s+=|(command|url)\s*=)/.test(code))
    return inDocument(parseToml(text, origin), tomlDialect)
  if (/^[a-z][\w+.-]*:\/\/\S+$/i.test(code)) return inDocument({ url: code }, () => anyAgent)
  if (/^(- )?[a-z][\w-]*:(\s|$)/.test(code))
    throw new GatehouseError(
      'usage',
      'The pasted text looks like YAML, which Gatehouse does not read.',
      'Paste the JSON for another agent, or use the form.',
    )
  return { entries: code === '' ? [] : readCommandLines(code, home) }
}

/** A line that begins with `#` often names the file. It is blanked, so that errors keep their line and column. */
function asJson(text: string): string {
  return text.replace(/^[ \t]*#.*/gm, (line) => ' '.repeat(line.length)).replace(/,$/, '')
}

/** Web pages lay code out with no-break spaces. One inside a string is the author's. */
function withPlainSpaces(text: string): string {
  return text.replace(/"(?:\\.?|[^"\\\n])*"?|'[^'\n]*'?|\u00A0/g, (found) =>
    found === '\u00A0' ? ' ' : found,
  )
}

function jsonDialect({ list }: Listed): Dialect {
  return /^(mcp\.)?servers$/.test(list) ? forVsCode : anyAgentInJson
}

/** Codex and Grok share a layout, but Codex expands no variables. */
function tomlDialect({ written: entry }: Listed): Dialect {
  const isCodex = isTable(entry) && Object.keys(entry).some((key) => codexKeys.test(key))
  return (isCodex && codex.dialect) || anyAgent
}

function inDocument(
  document: unknown,
  dialectOf: (entry: Listed) => Dialect,
): ReturnType<typeof findEntries> {
  const entriesIn = (value: unknown): PastedEntry[] =>
    serversIn(value, '', '').map((each) => ({ ...each, dialect: dialectOf(each) }))
  if (!isTable(document)) return { entries: entriesIn(document) }
  const projects = projectLists(document)
  const { projects: _, ...rest } = document
  const general = entriesIn(projects.length > 0 ? rest : document).map((entry) => ({
    ...entry,
    notes: notesOnSwitches(projects, entry.name),
  }))
  const local = projects.flatMap((list) =>
    entriesIn({ mcpServers: list.servers }).map((entry) => ({
      ...entry,
      switchedOffBy: switchedOffIn(list, entry.name),
      notes: [
        msg(
          'Claude Code has it for {project} alone. Pasted, it serves every folder; importing it from Claude Code keeps it there.',
          {
            project: list.project,
          },
        ),
      ],
    })),
  )
  return { entries: [...general, ...local], document }
}

/** Whatever stands in a list of servers, or beside a server, is one too. So a misspelt entry is reported, not passed over. */
function serversIn(value: unknown, name: string, list: string): Listed[] {
  if (typeof value !== 'object' || value === null) return []
  if (isTable(value) && isServer(value)) return [{ name, written: value, list }]
  const children = Object.entries(value as Table).map(([key, item]) => ({
    key: Array.isArray(value) ? '' : key,
    item,
  }))
  const lists = children.filter(({ key, item }) => wrapper.test(key) && typeof item === 'object')
  if (lists.length > 0 && (list === '' || list === 'mcp'))
    return lists.flatMap(({ key, item }) => serversIn(item, key, key))
  const holdsServer = children.some(({ item }) => isTable(item) && isServer(item))
  // `mcp` also holds settings, and may hold nothing else.
  const isList = list !== '' && (list !== 'mcp' || holdsServer)
  return children.flatMap(({ key, item }) => {
    const isEntry = isTable(item) ? isList || holdsServer : isList && isMeantAsEntry(key, item, list)
    const inside = isList ? [] : serversIn(item, key, '')
    return inside.length === 0 && isEntry ? { name: key, written: item, list } : inside
  })
}

/** Of what is no table. Under `mcp`, lists and numbers are settings. */
function isMeantAsEntry(key: string, item: unknown, list: string): boolean {
  if (typeof item === 'string') return !remark.test(key || item)
  return item !== null && list !== 'mcp' && !remark.test(key)
}

function isServer(entry: Table): boolean {
  const { command, transport } = entry
  if (isTable(command) && typeof command.path === 'string') return true
  return [entry, isTable(transport) ? transport : {}].some((table) =>
    addressKeys.some((key) => table[key] !== undefined && !isTable(table[key])),
  )
}

/** Gemini CLI and Grok keep such lists beside their servers. */
function switchedOffBeside({ mcp, disabled_mcp_servers: disabled }: Table, name: string): string | undefined {
  if (Array.isArray(disabled) && disabled.includes(name)) return 'disabled_mcp_servers'
  return isTable(mcp) ? excludedBy(mcp, name) : undefined
}

const launchers =
  /^(npx|bunx|uvx|uv|pipx|pnpm|yarn|dlx|node|deno|bun|python3?|docker|podman|run|tool|exec|cmd|\/c)$/
const filler = /^(mcp|server|api|www|index|main|dist|build|src)$/i

function suggestName({ url, command = '', args = [] }: ServerSettings): string {
  if (url) {
    const labels = URL.canParse(url) ? new URL(url).hostname.split('.') : []
    return (
      plainName(labels.findLast((label, index) => index < labels.length - 1 && /^[a-z]/.test(label)) ?? '') ||
      'server'
    )
  }
  const words = [command, ...args]
  const program = words.find(
    (word, index) => !/^-|=/.test(word) && !launchers.test(word) && !/^-[ev]$/.test(words[index - 1] ?? ''),
  )
  const names = (program ?? '')
    .replace(/(?<=.)[@:][\w.^~-]+$|\.\w+$/, '')
    .split(/[\\/]/)
    .map((part) =>
      plainName(part)
        .split(/[-_]/)
        .filter((word) => !filler.test(word))
        .join('-'),
    )
  return names.findLast(Boolean) ?? 'server'
}
