import { existsSync } from 'node:fs'
import { basename, delimiter, join } from 'node:path'
import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError, SseError } from '@modelcontextprotocol/client'
import { GatehouseError, toProblem } from '#shared/errors.ts'
import { msg, type Translatable, type Wording } from '#shared/i18n/translatable.ts'
import { programSources } from '../registry/programs.ts'
import { errorCode, mebibyte } from '../storage/files.ts'
import { whyUnwritable } from '../storage/unwritable.ts'
import type { Launch, StdioTarget } from './launch.ts'
import { type Ending, maxMessageLength } from './stdio-transport.ts'
import { streamEnded } from './tolerant-transport.ts'

const networkCauses: [RegExp, Translatable, Wording][] = [
  [/^ECONNREFUSED$/, msg('refused the connection'), 'Check that it is running, and the port.'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, msg('could not be looked up'), 'Check the address and your connection.'],
  [/TIMEOUT$|^ETIMEDOUT$/, msg('did not answer'), 'Check your connection, VPN and proxy.'],
  [
    /^E(NET|HOST)(UNREACH|DOWN)$/,
    msg('cannot be reached from this network'),
    'Check your connection or VPN.',
  ],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, msg('dropped the connection'), 'It may be restarting.'],
]

/** The SDK wraps what our own fetch throws, and the system's code lies deeper still. */
function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return []
  return [error, ...causesOf(error instanceof AggregateError ? error.errors[0] : error.cause)]
}

export function httpStatusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status
  return error instanceof SseError ? error.code : undefined
}

export function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout
}

/** Whether the server itself answered, if only with an error. */
export function isAnswer(error: unknown): boolean {
  return error instanceof ProtocolError && !error.message.includes(streamEnded)
}

export function explainEnding(
  name: string,
  target: StdioTarget,
  ending: Ending,
  lastOutput?: string,
): GatehouseError {
  if (ending.kind === 'oversized') {
    const limit = `${maxMessageLength / mebibyte} MiB`
    return new GatehouseError(
      'too-large',
      msg('`{name}` sent a message over the limit of {limit}.', { name, limit }),
      'Ask it for less at a time.',
    )
  }
  if (ending.kind === 'unprotected')
    return new GatehouseError(
      'exited',
      msg('`{name}` was stopped. {reason}', { name, reason: ending.reason }),
    )
  if (ending.kind === 'not-started') {
    const [cause, hint] = whyNotStarted(target, ending.code)
    return new GatehouseError(
      'missing-command',
      msg('`{name}` could not start: {cause}.', { name, cause }),
      hint,
    )
  }
  const how = ending.signal
    ? msg('was ended by {signal}', { signal: ending.signal })
    : msg('exited with code {code}', { code: String(ending.exitCode) })
  const said = lastOutput?.replace(/(?<![.\s])[.\s]*$/, '.')
  return new GatehouseError(
    'exited',
    said ? msg('`{name}` {how}: {said}', { name, how, said }) : msg('`{name}` {how}.', { name, how }),
    'Read its log, or run its command in a terminal.',
  )
}

function whyNotStarted(
  { command, cwd, env }: StdioTarget,
  code: string | undefined,
): [Translatable, Wording] {
  if (!existsSync(cwd))
    return [msg('its working folder {cwd} does not exist', { cwd }), 'Create it, or correct `cwd`.']
  // A folder on the PATH that may not be entered turns "not found" into "not allowed".
  const absent =
    basename(command) === command &&
    !env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, command)))
  if (code === 'EACCES' && !absent)
    return [
      msg('`{command}` is not executable', { command }),
      'Run chmod +x on it, or name its interpreter as the command.',
    ]
  if (code !== 'ENOENT' && code !== 'EACCES')
    return [
      msg('the system refused to run `{command}` ({code})', { command, code: String(code) }),
      'Check its command and arguments.',
    ]
  if (/\s/.test(command) && !existsSync(command))
    return [
      msg('there is no program `{command}`', { command }),
      'Put its arguments in `args`, apart from the command.',
    ]
  if (basename(command) !== command)
    return [msg('{command}, or its interpreter, does not exist', { command }), 'Correct the path.']
  const provider = programSources.get(command)?.product
  return [
    msg('`{command}` is not on your PATH', { command }),
    provider
      ? msg("Install {provider}, or give the command's full path.", { provider })
      : "Install it, or give the command's full path.",
  ]
}

/** Says why a request failed, for any failure but the end of a process. */
export function explainError({ name, target }: Launch, error: unknown): GatehouseError {
  const causes = causesOf(error)
  const ours = causes.find((cause) => cause instanceof GatehouseError)
  if (ours) return ours
  const status = httpStatusOf(error)
  const detail = (causes.at(-1)?.message ?? toProblem(error).message)
    .replace(/\s+/g, ' ')
    .slice(0, 500)
    .replace(/\.?$/, '.')
  if (isAnswer(error))
    return new GatehouseError('protocol', msg('`{name}` answered with an error: {detail}', { name, detail }))
  if (target.transport === 'http' && status !== undefined && status >= 300) return explainStatus(name, status)

  const unwritable = causes.map((cause) => explainUnwritable(name, cause)).find(Boolean)
  if (unwritable) return unwritable

  const place = target.transport === 'http' ? target.url.host : name
  const code = causes.map(errorCode).findLast((found) => typeof found === 'string') ?? ''
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^ERR_(TLS|SSL)_|^EPROTO$/.test(code)) {
    const hint = /^ERR_SSL|^EPROTO/.test(code)
      ? 'Check whether its address should begin with http://.'
      : 'If your organisation has its own authority, name its certificate file in NODE_EXTRA_CA_CERTS.'
    return new GatehouseError(
      'tls',
      msg('No secure connection to {place} could be made ({code}).', { place, code }),
      hint,
    )
  }
  const [, happened, hint] = networkCauses.find(([pattern]) => pattern.test(code)) ?? []
  if (happened && !isTimeout(error))
    return new GatehouseError(
      'unreachable',
      msg('`{name}` is unreachable: {place} {happened}.', { name, place, happened }),
      hint,
    )
  if (
    /fetch failed|Connection closed|SSE error/.test(causes.map(({ message }) => message).join()) ||
    detail.includes(streamEnded)
  ) {
    return new GatehouseError(
      'unreachable',
      msg('The connection to `{name}` failed: {detail}', { name, detail }),
      'Check your connection and proxy.',
    )
  }
  return new GatehouseError(
    'protocol',
    msg('`{name}` did not answer as an MCP server: {detail}', { name, detail }),
    'Check its command or URL.',
  )
}

/** Gatehouse notes each process before it starts it, and gives it a folder. A failure there is not the server's. */
export function explainUnwritable(name: string, error: unknown): GatehouseError | undefined {
  const why = whyUnwritable(error)
  return (
    why &&
    new GatehouseError(
      'refused',
      msg('`{name}` could not start: {cause}.', { name, cause: why.cause }),
      why.hint,
    )
  )
}

function explainStatus(name: string, status: number): GatehouseError {
  const answered = msg('`{name}` answered with HTTP {status}', { name, status })
  if (status === 401 || status === 403) {
    return new GatehouseError(
      'refused',
      msg('{answered}: it does not accept these credentials.', { answered }),
      'Check the key or header in its settings.',
    )
  }
  if (status === 407)
    return new GatehouseError(
      'refused',
      'The proxy asks for a password.',
      'Put it in the URL in HTTPS_PROXY.',
    )
  if (status === 429 || status >= 500)
    return new GatehouseError(
      'unreachable',
      msg('{answered}.', { answered }),
      'It may be down or busy for a while.',
    )
  if (status < 400)
    return new GatehouseError(
      'protocol',
      msg('{answered}, a redirect to another site.', { answered }),
      'Give its present URL.',
    )
  return new GatehouseError(
    'protocol',
    msg('{answered}.', { answered }),
    'Check its URL; the path is often /mcp.',
  )
}

/** Among a process's last lines, the one most likely to say what went wrong. */
export function tellingLine(lines: readonly string[]): string | undefined {
  const plain = lines
    .map((line) => line.trim())
    .filter((line) => /\p{L}/u.test(line) && !/^(at |Node\.js v)/.test(line))
  return plain.findLast((line) => /^(\w*(error|exception)|fatal|panic)\b/i.test(line)) ?? plain.at(-1)
}
