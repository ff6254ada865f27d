import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerDraft } from '#shared/servers.ts'
import { isTable, parseJson, parseToml, type Table } from '../storage/documents.ts'
import { parseCommandLine } from './command-line.ts'
import { mapSettings, settingsOf } from './masked-settings.ts'
import { plainName } from './names.ts'
import { withClaudeCallback } from './oauth-settings.ts'
import { parseServerDefinition } from './server-definition.ts'

const origin = msg('The pasted text')
const longestSnippet = 100_000
const wrappers = ['mcpServers', 'mcp_servers', 'servers', 'context_servers', 'mcp']

/** Reads whatever a server's README says to paste: JSON, TOML, a URL or a command line. */
export function parseServerSnippet(pasted: string): ServerDraft[] {
  if (pasted.length > longestSnippet) {
    throw new GatehouseError(
      'too-large',
      msg('{origin} is longer than {limit} characters.', {
        origin,
        limit: longestSnippet.toLocaleString('en'),
      }),
    )
  }
  const text = pasted
    .trim()
    .replace(/^[ \t]*```.*$/gm, '')
    .trim()
  const drafts = readServers(text).map(([name, written]) => {
    parseServerDefinition(name || 'server', written, origin)
    const settings = mapSettings(settingsOf(written), withOurVariables)
    return { name: plainName(name) || suggestName(settings), settings }
  })
  if (drafts.length > 0) return drafts
  throw new GatehouseError(
    'usage',
    msg('{origin} describes no server.', { origin }),
    'It needs a `command` or a `url`.',
  )
}

function readServers(text: string): [string, Table][] {
  const code = text.replace(/^(\s*(\/\/.*|#.*|\/\*[^]*?\*\/))*\s*/, '')
  if (code.startsWith('{')) return serversInJson(text.replace(/,$/, ''))
  if (/^"[^"\n]*"\s*:/.test(code)) return serversInJson(`{${text}\n}`)
  if (/^(\[|[\w.-]+\s+=|(command|url)\s*=)/.test(code)) return serversIn(parseToml(text, origin), '')
  if (code === '') return []
  const { name, settings } = parseCommandLine(code)
  return serversIn({ [name]: settings }, '')
}

function serversInJson(text: string): [string, Table][] {
  return serversIn(parseJson(text, origin), '').map(([name, entry]) => [name, withClaudeCallback(entry)])
}

function serversIn(value: unknown, name: string): [string, Table][] {
  if (!isTable(value)) return []
  // The other spellings are those of Windsurf, Gemini CLI and Codex.
  const url = value.url ?? value.serverUrl ?? value.httpUrl ?? value.urlTemplate ?? value.url_template
  if (value.command !== undefined || url !== undefined) {
    const label = name || (typeof value.name === 'string' ? value.name : '')
    return [[label, { ...value, ...commandOf(value), url, headers: value.headers ?? value.http_headers }]]
  }
  const wrapper = wrappers.find((key) => isTable(value[key]))
  const entries = wrapper ? [[wrapper, value[wrapper]] as const] : Object.entries(value)
  return entries.flatMap(([key, item]) => serversIn(item, wrappers.includes(key) ? '' : key))
}

/** OpenCode writes a command and its arguments as one list. */
function commandOf({ command, env, environment }: Table): Table {
  if (!Array.isArray(command)) return {}
  return { command: command[0], args: command.slice(1), env: env ?? environment }
}

/** VS Code's `${env:NAME}` and `${input:name}` would reach the server as they stand, with no word of warning. */
function withOurVariables(text: string): string {
  return text
    .replace(/\$\{env:(?=[A-Za-z_]\w*\})/g, '${')
    .replace(
      /\$\{input:([A-Za-z_][\w.-]*)\}/g,
      (_written, id: string) => `\${${id.replace(/\W/g, '_').toUpperCase()}}`,
    )
}

const launchers =
  /^(npx|bunx|uvx|uv|pipx|pnpm|yarn|dlx|node|deno|bun|python3?|docker|podman|run|tool|exec|cmd|\/c)$/
const filler = /^(mcp|server|api|www|index|main|dist|build|src)$/i

function suggestName({ url, command = '', args = [] }: ServerDraft['settings']): string {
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
