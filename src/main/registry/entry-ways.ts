import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import { type Via, vias } from '#shared/packages.ts'
import { isLoopback } from '../config/server-definition.ts'
import { describeIssues, isTable } from '../storage/documents.ts'
import { type Entry, type Package, packageSchema, type Remote, remoteSchema } from './entry.ts'
import { Form } from './form.ts'
import { runners } from './runners.ts'
import { constantOf, type Template, type Way } from './way.ts'

const usualSources = /^https:\/\/(?:registry\.npmjs\.org|pypi\.org|api\.nuget\.org)(?:\/|$)/
const systems = { darwin: /darwin|macos|osx/, win32: /windows|win(?:32|64)/, linux: /linux/ }
const processors = { arm64: /arm64|aarch64/, x64: /amd64|x64|x86_64/ }

/** In the entry's order, remotes first. A package of a kind that we do not know is no way. */
export function waysOf({ remotes, packages, version }: Entry): Way[] {
  return [
    ...remotes.map((written) => {
      const { data, error } = remoteSchema.safeParse(written)
      return data ? remoteWay(data) : unreadable('remote', describeIssues(error))
    }),
    ...packages.flatMap((written) => {
      const via = vias.find((each) => each !== 'remote' && isTable(written) && each === written.registryType)
      if (via === undefined || via === 'remote') return []
      const { data, error } = packageSchema.safeParse(written)
      return data ? packageWay(via, data, version) : unreadable(via, describeIssues(error))
    }),
  ]
}

/** Takes a kind of way or a way's number, and gives the index of the best that fits. */
export function chooseWay(id: string, ways: readonly Way[], wanted: string | undefined): number {
  const fitting = ways.filter(
    ({ via }, at) => wanted === undefined || wanted === via || wanted === `${at + 1}`,
  )
  const usable = fitting.filter(({ problem }) => !problem)
  const chosen = usable.find(isForThisComputer) ?? usable[0]
  if (chosen) return ways.indexOf(chosen)
  const cause = fitting[0]?.problem
  if (cause) throw new GatehouseError('refused', msg('`{id}` cannot be installed. {cause}', { id, cause }))
  if (ways.length === 0)
    throw new GatehouseError('refused', msg('`{id}` lists no package and no address to install.', { id }))
  throw new GatehouseError(
    'not-found',
    msg('`{id}` has no way `{wanted}`.', { id, wanted: wanted ?? '' }),
    msg('Name one of {list}.', { list: [...new Set(ways.map(({ via }) => `\`${via}\``))].join(', ') }),
  )
}

/** An entry with a bundle for each platform tells them apart only by their names. */
function isForThisComputer({ package: found }: Way): boolean {
  const fits = (kinds: Record<string, RegExp>, ours: string): boolean =>
    Object.entries(kinds).every(([kind, pattern]) => kind === ours || !pattern.test(found?.platform ?? ''))
  return fits(systems, process.platform) && fits(processors, process.arch)
}

function unreadable(via: Via, issues: string): Way {
  const problem = msg('Its entry is not valid: {cause}.', { cause: verbatim(issues) })
  return { via, target: '', transport: '', problem, notes: [], inputs: [], args: [], env: {}, headers: {} }
}

function remoteWay(remote: Remote): Way {
  const form = new Form(remote.type)
  const { url, headers, problem } = addressOf(remote, form)
  return {
    via: 'remote',
    target: remote.url ?? '',
    transport: remote.type,
    problem,
    notes: [],
    inputs: form.inputsOf([url, ...Object.values(headers)]),
    args: [],
    env: {},
    url,
    headers,
  }
}

function packageWay(via: Exclude<Via, 'remote'>, found: Package, serverVersion: string): Way {
  const { identifier: name, transport, registryBaseUrl: source } = found
  const form = new Form(transport.type)
  const forRunner = found.runtimeArguments.map((each) => form.argument(each, true))
  const forServer = found.packageArguments.map((each) => form.argument(each, false))
  const env = form.pairs(found.environmentVariables, true)
  const address = transport.type === 'stdio' ? undefined : addressOf(transport, form)
  // An image's tag is its version, and Docker has its own default.
  const version = found.version || (via === 'oci' ? 'latest' : serverVersion)
  const run =
    via === 'mcpb'
      ? { ...bundleOf(found, version), args: forServer }
      : runners[via]({ name, version, forRunner, forServer, env, port: address && portOf(address.url) })
  const badVariable = Object.keys(env).find((variable) => /[\s=\0]/.test(variable))
  const headers = address?.headers ?? {}
  const notes = [
    run.package?.version === 'latest' &&
      (via === 'npm'
        ? msg('Its entry names no exact version. The newest is installed, and locked.')
        : msg('Its entry names no exact version, so what runs can change without a review.')),
    via !== 'oci' &&
      via !== 'mcpb' &&
      source !== undefined &&
      !usualSources.test(source) &&
      msg(
        'Its entry says that the package is at {source}. It is fetched from the registry that you have set up.',
        {
          source,
        },
      ),
  ]
  return {
    ...run,
    via,
    target: name,
    transport: transport.type,
    problem:
      run.problem ??
      address?.problem ??
      (address && whyNotLocal(address.url, form)) ??
      (badVariable === undefined
        ? undefined
        : msg('`{name}` cannot name a variable.', { name: badVariable })),
    notes: notes.filter((note) => note !== false),
    inputs: form.inputsOf([
      ...run.args.map(({ value }) => value),
      ...Object.values(env),
      address?.url,
      ...Object.values(headers),
    ]),
    env,
    url: address?.url,
    headers,
  }
}

function bundleOf(
  { identifier: name, fileSha256: sha256, runtimeHint = '' }: Package,
  version: string,
): Pick<Way, 'package' | 'problem'> {
  const file = URL.parse(name)?.pathname.split('/').at(-1) ?? ''
  const isOtherFile =
    /\.(?:exe|tar\.gz|tgz)$/i.test(file) || (runtimeHint === 'binary' && !/\.(?:mcpb|dxt|zip)$/i.test(file))
  const problem = !isWebAddress(name)
    ? msg('`{url}` is not an http:// or https:// address.', { url: name })
    : !/^[\da-f]{64}$/i.test(sha256 ?? '')
      ? msg('Its entry has no SHA-256 hash to check the bundle against.')
      : isOtherFile
        ? msg('Its entry names the file {file}, which is not a bundle.', { file })
        : undefined
  const platform = `${file} ${runtimeHint}`.toLowerCase()
  return { package: { name, version, sha256: sha256?.toLowerCase(), platform }, problem }
}

function addressOf(
  { type, url: written = '', headers: declared, variables }: Remote,
  form: Form,
): { url: Template; headers: Way['headers']; problem: Translatable | undefined } {
  const headers = form.pairs(declared, false)
  const url = form.url(written, variables)
  const badHeader = Object.keys(headers).find((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name))
  // An address that begins with a blank is whatever the user gives.
  const isAddress = typeof url[0] === 'object' || isWebAddress(sampleOf(url, form))
  const problem = !['streamable-http', 'sse'].includes(type)
    ? msg('Its transport `{type}` is not one of MCP.', { type })
    : !isAddress
      ? msg('`{url}` is not an http:// or https:// address.', { url: written })
      : badHeader === undefined
        ? undefined
        : msg('`{badHeader}` is not a valid header.', { badHeader })
  return { url, headers, problem }
}

/** A package that is started here and reached elsewhere would have its headers sent to a stranger. */
function whyNotLocal(url: Template, form: Form): Translatable | undefined {
  const host = /^https?:\/\/(\[[^\]]*\]|[^:/]*)/.exec(typeof url[0] === 'string' ? url[0] : '')?.[1]
  return !host || isLoopback(host)
    ? undefined
    : msg('It would be started on this computer, but its entry has it reached at {url}.', {
        url: sampleOf(url, form),
      })
}

function sampleOf(url: Template, form: Form): string {
  return url.map((piece) => constantOf([piece]) ?? form.inputsOf([[piece]])[0]?.default ?? '1').join('')
}

function portOf(url: Template): Template | undefined {
  for (const [at, piece] of url.entries()) {
    const port = typeof piece === 'string' ? /:(\d+(?=\/|$)|$)/.exec(piece)?.[1] : undefined
    if (port !== undefined) return port ? [port] : url.slice(at + 1, at + 2)
  }
  return undefined
}

function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text)
}
