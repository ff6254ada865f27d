import { join, resolve } from 'node:path'
import { unescape } from 'node:querystring'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Keychain } from '../auth/keychain.ts'
import type { Login } from '../auth/login.ts'
import { secretsOf, secretValues } from '../config/masking.ts'
import { describeEndpoint, type HttpEndpoint, mapEndpoint } from '../config/server-definition.ts'
import { expand, folderVariable, type Variables, variablesIn } from '../config/variables.ts'
import { workFolder } from '../registry/installs.ts'
import { openInstall } from '../registry/open-install.ts'
import { inheritedInSandbox, type Lease } from '../sandbox/confinement.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import type { LaunchSpec, RunLocation } from '../scope/server-spec.ts'
import { makeFolder } from '../storage/files.ts'
import { expandTilde, type Homes } from '../storage/homes.ts'
import { pluginVariables } from '../trust/plugin-variables.ts'
import { openView, type Place } from '../trust/views.ts'
import { confinementOf } from './confine.ts'

export interface StdioTarget {
  transport: 'stdio'
  command: string
  args: string[]
  env: Variables
  cwd: string
  /** Set if it may run only in a sandbox. Each process takes one of its own. */
  leaseSandbox?: () => Promise<Lease>
}

export interface HttpTarget {
  transport: 'http'
  url: URL
  headers: Record<string, string>
  /** Absent where the config brings its own Authorization header. */
  login: Login | undefined
}

/** A launch spec with its variables filled in. It holds secrets, so it stays in this folder. */
export interface Launch {
  name: string
  target: StdioTarget | HttpTarget
  /** The process to start first, where the target is an address that it listens at. */
  listener?: StdioTarget
  /** The sealed folder that it runs from. */
  install?: string
  secrets: string[]
  unset: string[]
}

export interface LaunchParts {
  homes: Homes
  keychain: Keychain
  sandbox: Sandbox
  environment: () => Promise<Variables>
}

export async function prepareLaunch(name: string, spec: LaunchSpec, parts: LaunchParts): Promise<Launch> {
  const { permit, endpoint: written } = spec
  const place = permit && (await openView(parts.homes, permit))
  const install = spec.install && (await openInstall(parts.homes, name, spec.install, permit))
  const kept: Record<string, string> = {}
  for (const owner of spec.secretOwners) Object.assign(kept, await parts.keychain.read(owner))
  const environment = { ...(await parts.environment()), ...spec.callerEnv }
  const own = { ...kept, ...(place && pluginVariables(place)) }
  const variables: Variables = {
    ...environment,
    ...spec.options,
    ...own,
    ...(install && { [folderVariable]: install }),
  }

  const unset = new Set<string>()
  const endpoint = mapEndpoint(written, (text) => expand(text, variables, unset))
  if (endpoint.transport === 'stdio') endpoint.command = expandTilde(endpoint.command, parts.homes)
  const refusal = spec.refusal(endpoint)
  if (refusal)
    throw new GatehouseError('refused', msg('`{name}` was not started. {refusal}', { name, refusal }))
  const secrets = [...secretsOf(endpoint), ...Object.values(kept), ...secretValues(environment)]
  if (endpoint.transport === 'http') {
    const target = httpTarget(name, endpoint, variables, unset)
    const named = [endpoint.bearerTokenVariable, endpoint.oauth.clientSecretVariable]
    secrets.push(...named.flatMap((variable) => (variable && variables[variable]) || []))
    return { name, target, secrets, unset: [...unset] }
  }
  const folder = await openFolder(spec.location, place, parts.homes)
  const exported = Object.entries(own).filter(([variable]) => !variable.includes('.'))
  const cwd = resolve(folder, expandTilde(endpoint.cwd ?? '', parts.homes))
  const inherited = spec.sandbox
    ? inheritedInSandbox(environment, variablesIn(describeEndpoint(written)))
    : environment
  const target: StdioTarget = {
    transport: 'stdio',
    command: endpoint.command,
    args: endpoint.args,
    env: {
      ...inherited,
      PWD: cwd,
      ...(install && (await keepingClean(install, endpoint.command))),
      ...Object.fromEntries(exported),
      ...endpoint.env,
    },
    cwd,
  }
  const launch = { name, install, secrets }
  if (endpoint.listens) {
    if (spec.sandbox) throw unreachableInSandbox(name)
    secrets.push(...secretsOf(endpoint.listens))
    const address = httpTarget(name, endpoint.listens, variables, unset)
    return { ...launch, target: address, listener: target, unset: [...unset] }
  }
  if (spec.sandbox) {
    const surroundings = { homes: parts.homes, place, install, folder, path: environment.PATH ?? '' }
    const confinement = confinementOf(spec, spec.sandbox, target, surroundings)
    target.leaseSandbox = () => parts.sandbox.lease(confinement, name)
  }
  return { ...launch, target, unset: [...unset] }
}

export function unreachableInSandbox(name: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('`{name}` listens on a port, which cannot be reached inside a sandbox.', { name }),
    'Give it full rights, or install it in another way.',
  )
}

/** Python and uv write programs beside those that they run, which would count as a change of the install. */
async function keepingClean(install: string, command: string): Promise<Variables> {
  if (command !== 'uv') return { PYTHONDONTWRITEBYTECODE: '1' }
  await makeFolder(workFolder(install))
  return { PYTHONDONTWRITEBYTECODE: '1', UV_PROJECT_ENVIRONMENT: join(workFolder(install), 'venv') }
}

async function openFolder(location: RunLocation, place: Place | undefined, homes: Homes): Promise<string> {
  if (location.kind === 'folder') return location.path
  if (location.kind === 'plugin-view') return (place as Place).root
  const folder = join(homes.gatehouse, 'work', location.name)
  await makeFolder(folder)
  return folder
}

function httpTarget(
  name: string,
  endpoint: HttpEndpoint,
  variables: Variables,
  unset: Set<string>,
): HttpTarget {
  const { url, bearerTokenVariable, oauth } = endpoint
  const missing = [...unset].find(
    (variable) => url.includes(`\${${variable}}`) || url.includes(`$${variable}`),
  )
  if (missing) throw unsetVariables(msg('`{name}` has no complete URL.', { name }), [missing])
  if (!URL.canParse(url) || !/^https?:/i.test(url)) {
    throw new GatehouseError(
      'usage',
      msg('The URL of `{name}` is not an http:// or https:// address.', { name }),
      'Correct it in its settings.',
    )
  }
  const read = (variable: string | undefined): string | undefined => {
    if (variable && !variables[variable]) unset.add(variable)
    return variable && variables[variable]
  }
  const token = read(bearerTokenVariable)
  const address = new URL(url)
  const basic = takeCredentials(address)
  const written = Object.keys(endpoint.headers).find((header) => header.toLowerCase() === 'authorization')
  const authorization = token ? `Bearer ${token}` : written ? endpoint.headers[written] : basic
  // Under a second spelling, the two values would be sent joined by a comma.
  const headers = {
    ...endpoint.headers,
    ...(authorization && { [written ?? 'Authorization']: authorization }),
  }
  checkHeaders(name, headers)
  const { clientSecretVariable, ...settings } = oauth
  const login = { name, url, ...settings, clientSecret: read(clientSecretVariable) }
  return { transport: 'http', url: address, headers, login: authorization === undefined ? login : undefined }
}

/** `fetch` refuses a URL with a user in it, so that becomes an Authorization header, as in curl. */
function takeCredentials(url: URL): string | undefined {
  if (!url.username && !url.password) return undefined
  const pair = unescape(`${url.username}:${url.password}`)
  Object.assign(url, { username: '', password: '' })
  return `Basic ${Buffer.from(pair).toString('base64')}`
}

function checkHeaders(name: string, headers: Record<string, string>): void {
  const [header] = Object.entries(headers).find(([, value]) => /[^\t -~\xA0-\xFF]/.test(value.trim())) ?? []
  if (header === undefined) return
  throw new GatehouseError(
    'usage',
    msg('The header `{header}` of `{name}` holds a character that HTTP cannot carry.', { header, name }),
    'Look for a placeholder, or an invisible character that was copied with the value.',
  )
}

export function unsetVariables(failure: Translatable, unset: readonly string[]): GatehouseError {
  const list = unset.map((variable) => `\`${variable}\``).join(', ')
  const [message, hint] =
    unset.length === 1
      ? [
          msg('{failure} It reads {list}, which is not set.', { failure, list }),
          msg("Keep it in the keychain, or export it in your shell's profile and start Gatehouse again."),
        ]
      : [
          msg('{failure} It reads {list}, which are not set.', { failure, list }),
          msg("Keep them in the keychain, or export them in your shell's profile and start Gatehouse again."),
        ]
  return new GatehouseError('unset-variable', message, hint)
}
