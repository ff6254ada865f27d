import { ownValue } from '#shared/collections.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { parsePairs } from '../../config/pairs.ts'
import type { Table } from '../../storage/documents.ts'

/** The options of agents' `mcp add` that take a value, and the key that each has in an entry. */
const optionKeys: Record<string, string> = {
  '-e': 'env',
  '--env': 'env',
  '-H': 'headers',
  '--header': 'headers',
  '--headers': 'headers',
  '-t': 'type',
  '--transport': 'type',
  '--type': 'type',
  '--name': 'name',
  '--command': 'command',
  '--url': 'url',
  '--cwd': 'cwd',
  '--timeout': 'timeout',
  '--bearer-token-env-var': 'bearer_token_env_var',
  '--client-id': 'oauth.clientId',
  '--oauth-client-id': 'oauth.clientId',
  '--oauth-client-secret-env-var': 'oauth.clientSecretEnvVar',
  '--oauth-scopes': 'oauth.scopes',
  '--oauth-callback-host': 'oauth.callbackHost',
  '--callback-port': 'oauth.callbackPort',
  '--oauth-callback-port': 'oauth.callbackPort',
  '--oauth-resource': 'oauth_resource',
  '--include-tools': 'includeTools',
  '--exclude-tools': 'excludeTools',
  '--tools': 'tools',
  '-s': '--scope',
  '--scope': '--scope',
  '--description': '--description',
}
const flags = new Set([
  '--trust',
  '--web',
  '--client-secret',
  '--keychain',
  '--global',
  '-g',
  '--force',
  '--yes',
])
/** By agent, the options that it takes for itself even after the server's command. */
const takenAfterCommand: Record<string, RegExp> = {
  claude: /^(-[estH]|--(env|scope|transport|header|client-id|client-secret|callback-port))$/,
  gemini: /^(-[estH]|--(env|scope|transport|type|header|timeout|trust|description|(in|ex)clude-tools))$/,
  grok: /^(-[estH]|--(env|scope|transport|header))$/,
}
const takenByMostAgents = /^(-[es]|--(env|scope))$/
const listKeys = /^(includeTools|excludeTools|tools|oauth\.scopes)$/
const assignment = /^[A-Za-z_]\w*=/
const header = /^[\w-]+(?::(?!\/\/|\d+(?:\/|$))|=)/
const address = /^(?:[a-z]+:\/\/|\$\{\w+\}\/)/i

interface Parsed {
  /** By key. An option that we do not know is its own key. */
  options: Map<string, string[]>
  /** The name, and then the URL or the command line. */
  positionals: string[]
}

/** Turns the words after `mcp add` into a name and an entry, as the agent `program` would. */
export function readAddCommand(words: readonly string[], program: string): [string, Table] {
  const taken = ownValue(takenAfterCommand, program) ?? takenByMostAgents
  const { options, positionals } = parse(words, taken)
  const name = options.get('name')?.[0] ?? positionals.shift() ?? ''
  options.delete('name')
  const entry = Object.fromEntries([...options].map(([key, values]) => [key, valueOf(key, values)]))
  const [target, ...rest] = positionals
  if (target === undefined) return address.test(name) ? ['', { url: name, ...entry }] : [name, entry]
  if (entry.command) return [name, { ...entry, args: positionals }]
  const remote = address.test(target) || /^(http|sse|streamable)/i.test(options.get('type')?.[0] ?? '')
  const stray = entry.url ? target : remote ? rest[0] : undefined
  if (stray !== undefined) throw unclear(stray)
  return [name, remote ? { url: target, ...entry } : { command: target, args: rest, ...entry }]
}

function parse(words: readonly string[], taken: RegExp): Parsed {
  const parsed: Parsed = { options: new Map(), positionals: [] }
  const { options, positionals } = parsed
  const note = (key: string, value: string): void =>
    void options.set(key, [...(options.get(key) ?? []), value])
  const separator = words.indexOf('--')
  const own = separator < 0 ? words : words.slice(0, separator)
  let lastKey: string | undefined
  for (let at = 0; at < own.length; at++) {
    const word = own[at] ?? ''
    const [option = '', attached] = word.startsWith('--') ? word.split(/=(.*)/s) : [word]
    const key = ownValue(optionKeys, option)
    const next = own[at + 1]
    const value = attached ?? next
    // One `-e` or `-H` may be followed by several values.
    if ((lastKey === 'env' && assignment.test(word)) || (lastKey === 'headers' && header.test(word))) {
      note(lastKey, word)
      continue
    }
    lastKey = undefined
    const isAgents =
      separator < 0 ? taken.test(option) && suits(key, value, positionals[1]) : key !== undefined
    const isAfterCommand = positionals[1] !== undefined && !address.test(positionals[1])
    if (!word.startsWith('-') || (isAfterCommand && !isAgents)) positionals.push(word)
    else if (key) {
      if (value === undefined) throw unclear(word)
      note((lastKey = key), value)
      if (attached === undefined) at++
    } else {
      // Agents differ in how they split these, and no server would work without them.
      if (/^--args?$/.test(option)) throw unclear(option)
      note(option, '')
      if (attached !== undefined || flags.has(option) || next === undefined || next.startsWith('-')) continue
      // The next word is this option's value only if the name and the server are to be found elsewhere.
      const hasTarget =
        separator >= 0 || positionals.length > 1 || own.some((each) => /^--url(=|$)/.test(each))
      if (positionals.length === 0 || !hasTarget) throw unclear(word)
      at++
    }
  }
  if (separator >= 0) positionals.push(...words.slice(separator + 1))
  return parsed
}

/** With any other value the agent would refuse the line, so its author meant the option for the server. */
function suits(key: string | undefined, value = '', command = ''): boolean {
  if (key === '--scope') return /^(user|local|project)$/.test(value)
  if (key === 'type') return /^(stdio|http|sse)$/.test(value)
  if (key === 'headers') return header.test(value)
  return key !== 'env' || (assignment.test(value) && !/(docker|podman)(\.exe)?$/.test(command))
}

function valueOf(key: string, values: string[]): unknown {
  if (key === 'env') return parsePairs(values, '=')
  // Amp and Copilot CLI write a header as `Name=value`.
  if (key === 'headers')
    return parsePairs(
      values.map((each) => each.replace(/^([\w-]+)=/, '$1:')),
      ':',
    )
  if (listKeys.test(key)) return values.flatMap((list) => list.match(/[^\s,]+/g) ?? [])
  return key === 'oauth.callbackPort' ? Number(values.at(-1)) : values.at(-1)
}

function unclear(word: string): GatehouseError {
  return new GatehouseError(
    'usage',
    msg('Gatehouse cannot tell what `{word}` means in this command.', { word }),
    'Take it out, or use the form.',
  )
}
