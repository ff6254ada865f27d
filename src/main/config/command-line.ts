import { parseArgs } from 'node:util'
import shellQuote from 'shell-quote'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerDraft } from '#shared/servers.ts'
import { parseJson } from '../storage/documents.ts'
import { withClaudeCallback } from './oauth-settings.ts'

const assignment = /^[A-Za-z_]\w*=/
const isUrl = /^https?:\/\/\S+$/i

/** The options of agents' `mcp add` that take a value, which would otherwise pass for a name or a command. */
const addOptions = {
  env: { type: 'string', short: 'e' },
  header: { type: 'string', short: 'H' },
  transport: { type: 'string', short: 't' },
  scope: { type: 'string', short: 's' },
  ...Object.fromEntries(
    [
      'url',
      'cwd',
      'bearer-token-env-var',
      'client-id',
      'callback-port',
      'oauth-client-id',
      'oauth-client-secret-env-var',
      'oauth-scopes',
      'oauth-callback-host',
      'oauth-callback-port',
      'timeout',
      'description',
      'include-tools',
      'exclude-tools',
    ].map((name) => [name, { type: 'string' } as const]),
  ),
} as const

interface PastedServer {
  name: string
  /** Not checked yet. */
  settings: unknown
}

/** Reads a URL, a command, or another agent's `… mcp add …` line. The name is empty unless the line gives one. */
export function parseCommandLine(line: string): PastedServer {
  if (isUrl.test(line)) return { name: '', settings: { url: line } }
  const words = splitWords(oneCommand(line))
  const { name, settings } = fromCommand(words)
  return { name, settings: words[0] === 'claude' ? withClaudeCallback(settings) : settings }
}

function fromCommand(words: string[]): PastedServer {
  if (words[1] === 'mcp' && words[2] === 'add') return fromAddCommand(words.slice(3))
  const json = words.find((word) => word.trimStart().startsWith('{'))
  if (json && (words[1] === '--add-mcp' || (words[1] === 'mcp' && words[2] === 'add-json'))) {
    const [name = ''] = parseArgs({ args: words.slice(3), strict: false, options: addOptions }).positionals
    return { name, settings: parseJson(json, 'The pasted text') }
  }
  return { name: '', settings: fromWords(words) }
}

/** Turns `K=V` or `K: V` options into a map. */
export function parsePairs(pairs: readonly string[], separator: '=' | ':'): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf(separator)
      if (at > 0)
        return [pair.slice(0, at).trim(), separator === ':' ? pair.slice(at + 1).trim() : pair.slice(at + 1)]
      const form =
        separator === '=' ? 'A variable is written NAME=VALUE.' : 'A header is written "Name: value".'
      throw new GatehouseError('usage', form)
    }),
  )
}

/** Joins continued lines, drops comments, and takes `export` lines as the command's variables. */
function oneCommand(text: string): string {
  const joined = text.replace(/\\\r?\n| [`^]\r?\n/g, ' ')
  const written = ['']
  // A quote that is never closed runs to the end, as in a shell.
  for (const [token, comment] of joined.matchAll(/((?<!\S)#.*)|'[^']*'?|"(?:\\.?|[^"\\])*"?|[^]/g)) {
    if (token === '\n' || token === '\r') written.push('')
    else if (!comment) written.push(`${written.pop()}${token}`)
  }
  const lines = written.map((line) => line.trim().replace(/^\$ /, '')).filter(Boolean)
  if (lines.slice(0, -1).every((line) => line.startsWith('export ')))
    return lines.map((line) => line.replace(/^export /, '')).join(' ')
  throw new GatehouseError(
    'usage',
    'The pasted text holds several commands.',
    'Paste only the one that starts or adds the server.',
  )
}

function splitWords(line: string): string[] {
  // In a Windows path, a backslash is not an escape.
  const options = /\b[A-Za-z]:\\|(^|\s)\.{1,2}\\/.test(line) ? { escape: '^' } : {}
  return shellQuote
    .parse(line, (name) => (name ? `\${${name}}` : '$'), options)
    .flatMap((word) => {
      if (typeof word === 'string') return word
      if ('comment' in word) return []
      if (word.op === 'glob') return word.pattern
      throw new GatehouseError(
        'usage',
        msg('The command holds `{op}`, but a server is started without a shell.', { op: word.op }),
        "Replace any <placeholder>, or wrap the command in sh -c '…'.",
      )
    })
}

function fromWords(words: string[]): ServerDraft['settings'] {
  const start = words.findIndex((word) => !assignment.test(word) && word !== 'env')
  const [command, ...args] = start < 0 ? [] : words.slice(start)
  if (command && isUrl.test(command)) return { url: command }
  return {
    command,
    args,
    env: parsePairs(
      words.slice(0, start).filter((word) => word !== 'env'),
      '=',
    ),
  }
}

function fromAddCommand(words: string[]): PastedServer {
  const { tokens } = parseArgs({ args: words, strict: false, tokens: true, options: addOptions })
  const positionals = tokens.filter((token) => token.kind === 'positional')
  // One `-e` may be followed by several variables.
  const [first, target] = positionals.filter(({ value }) => !assignment.test(value))
  const name = first?.value ?? ''
  const remote = target === undefined || isUrl.test(target.value)
  // Whatever follows a command is that command's own.
  const ours = tokens.filter(({ index }) => remote || index < target.index)
  const values = (...options: string[]): string[] =>
    ours.flatMap((token) =>
      token.kind === 'option' && options.includes(token.name) ? (token.value ?? []) : [],
    )
  if (remote) {
    const [port] = values('callback-port', 'oauth-callback-port')
    const scopes = values('oauth-scopes').flatMap((list) => list.split(/[\s,]+/))
    const oauth = {
      clientId: values('client-id', 'oauth-client-id')[0],
      clientSecretEnvVar: values('oauth-client-secret-env-var')[0],
      scopes: scopes.length > 0 ? scopes : undefined,
      callbackHost: values('oauth-callback-host')[0],
      callbackPort: port ? Number(port) : undefined,
    }
    const settings = {
      url: target?.value ?? values('url')[0],
      headers: parsePairs(values('header'), ':'),
      bearer_token_env_var: values('bearer-token-env-var')[0],
      oauth: Object.values(oauth).some(Boolean) ? oauth : undefined,
    }
    return { name, settings }
  }
  const separator = tokens.find(({ kind }) => kind === 'option-terminator')?.index
  const settings = fromWords(words.filter((_word, index) => index >= target.index && index !== separator))
  const loose = positionals.filter((token) => token !== first && token.index < target.index)
  const env = parsePairs([...values('env'), ...loose.map(({ value }) => value)], '=')
  return { name, settings: { ...settings, env: { ...env, ...settings.env }, cwd: values('cwd')[0] } }
}
