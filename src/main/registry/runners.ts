import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { type Argument, constantOf, type Template, type Way } from './way.ts'

/** A package, and the arguments that its entry has for the program that runs it and for itself. */
export interface Runnable {
  name: string
  version: string
  forRunner: Argument[]
  forServer: Argument[]
  env: Record<string, Template>
  /** The port that it listens on, if it is reached over HTTP. */
  port: Template | undefined
}

type Run = Pick<Way, 'command' | 'args' | 'reference' | 'package'> & Partial<Pick<Way, 'notes' | 'problem'>>

interface Flags {
  /** Those that we give ourselves, or that would undo the exact version. */
  dropped: string[]
  switches: string[]
  valued: string[]
}

const words = (list: string): string[] => list.split(/\s+/)
const word = (text: string): Argument => ({ value: [text] })

const npxFlags: Flags = { dropped: words('-y --yes -q --quiet'), switches: [], valued: words('-p --package') }
const uvxFlags: Flags = {
  dropped: words('-U --upgrade'),
  switches: words('-q --quiet -n --no-cache --isolated --refresh --native-tls'),
  valued: words(`--from -w --with -p --python --index --index-url --default-index --extra-index-url
    --index-strategy --prerelease --torch-backend`),
}
const dnxFlags: Flags = {
  dropped: words('-y --yes --prerelease'),
  switches: words('--allow-roll-forward'),
  valued: words('--source --add-source'),
}
const dockerFlags: Flags = {
  dropped: words('-i --interactive --rm -t --tty -it -d --detach'),
  switches: words('--init --privileged --read-only -P --publish-all'),
  valued:
    words(`-e --env --env-file -v --volume --volumes-from --mount --tmpfs -p --publish --expose --network
    --net --add-host --dns -h --hostname -u --user --group-add -w --workdir --entrypoint --name -l --label
    --platform --pull -m --memory --cpus --gpus --device --shm-size --ulimit --cap-add --cap-drop --security-opt
    --ipc --pid --pids-limit --runtime --log-driver`),
}

export const npmName = /^(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/i
const plainName = /^[a-z\d][\w.-]*$/i
const plainVersion = /^[a-z\d][\w.+!-]*$/i

/** How each kind of package is run. A bundle says that itself. */
export const runners = { npm: viaNpm, pypi: viaUvx, oci: viaDocker, nuget: viaDnx }

/** Its command is the package's own program, which is known once it has been fetched. */
function viaNpm({ name, version, forRunner, forServer }: Runnable): Run {
  const { own, others } = sortArguments(forRunner, npxFlags, (text) => bareName(text) === name)
  const bin = takeProgram(others, name, own.length > 0)
  const problem = forRunner.some(({ flag }) => flag === '--rm')
    ? msg('Its arguments are for Docker, but its package is for npm.')
    : whyUnnamed(name, npmName, version)
  return { args: [...others, ...forServer], package: { name, version, bin }, problem }
}

function viaUvx({ name, version, forRunner, forServer }: Runnable): Run {
  const isSelf = (text: string): boolean => bareName(text).toLowerCase() === name.toLowerCase()
  const self = forRunner.map(({ value }) => constantOf(value) ?? '').find(isSelf)
  const extras = /\[[\w,.-]+\]/.exec(self ?? '')?.[0] ?? ''
  // After `python -m` comes a module, which is often named like its package.
  const isModule = (forRunner[0]?.flag ?? constantOf(forRunner[0]?.value)) === '-m'
  const { own, others } = sortArguments(forRunner, uvxFlags, (text) => !isModule && isSelf(text))
  const flags = own.filter(({ flag }) => flag !== '--from')
  const program = isModule ? 'python' : takeProgram(others, name, flags.length < own.length)
  const reference = `${name}${extras}${program && version !== 'latest' ? '==' : '@'}${version}`
  const head = program ? ['--from', reference, program] : [reference]
  return {
    command: ['uvx'],
    args: [...flags, ...head.map(word), ...others, ...forServer],
    reference,
    package: { name, version },
    problem: whyUnnamed(name, plainName, version),
  }
}

function viaDnx({ name, version, forRunner, forServer }: Runnable): Run {
  const { own, others } = sortArguments(forRunner, dnxFlags, (text) => bareName(text) === name)
  const rest = [...others, ...forServer]
  const reference = `${name}@${version}`
  return {
    command: ['dnx'],
    args: [word(reference), word('--yes'), ...own, ...(rest.length > 0 ? [word('--'), ...rest] : [])],
    reference,
    package: { name, version },
    problem: whyUnnamed(name, plainName, version),
  }
}

function viaDocker({ name: image, version, forRunner, forServer, env, port }: Runnable): Run {
  const [, name = image, tag = version] = /^(.+?)(?::([\w.-]+))?(?:@sha256:\w+)?$/.exec(image) ?? []
  const reference = image === name ? `${name}:${tag}` : image
  const isSelf = (text: string): boolean =>
    text === 'run' || text === 'docker' || `/${name}`.endsWith(`/${text.replace(/[:@][^/:@]*$/, '')}`)
  const { own, others } = sortArguments(forRunner, dockerFlags, isSelf)
  const has = (flags: string[], isIt: (value: Template) => boolean): boolean =>
    own.some(({ flag = '', value = [] }) => flags.includes(flag) && isIt(value))
  // Docker takes each value from its own environment, which keeps secrets off its command line.
  const passed = Object.entries(env)
    .filter(([variable]) => !has(['-e', '--env'], (value) => constantOf(value) === variable))
    .map(([variable, needs]): Argument => ({ flag: '-e', value: [variable], needs }))
  const isReachable =
    has(['-p', '--publish'], () => true) ||
    has(['--network', '--net'], (value) => constantOf(value) === 'host')
  const published = port && !isReachable ? [{ flag: '-p', value: ['127.0.0.1:', ...port, ':', ...port] }] : []
  return {
    command: ['docker'],
    args: [
      ...words('run -i --rm').map(word),
      ...passed,
      ...own,
      ...published,
      word(reference),
      ...others,
      ...forServer,
    ],
    reference,
    package: { name, version: /@(sha256:\w+)$/.exec(image)?.[1] ?? tag },
    problem: whyUnnamed(image, /^[a-z\d][\w./:@-]*$/i, tag),
  }
}

/**
 * Publishers put more among a runner's arguments than its own flags: the package again, often at `latest`, and
 * flags of the server. The first is dropped, and the others go to the server.
 */
function sortArguments(
  list: readonly Argument[],
  { dropped, switches, valued }: Flags,
  isSelf: (text: string) => boolean,
): { own: Argument[]; others: Argument[] } {
  const own: Argument[] = []
  const others: Argument[] = []
  const waiting = list.map((each): Argument => {
    const text = each.flag === undefined ? constantOf(each.value) : undefined
    if (!text?.startsWith('-')) return each
    const [flag = '', ...value] = text.split('=')
    return valued.includes(flag) && value.length > 0 ? { flag, value: [value.join('=')] } : { flag: text }
  })
  for (let next = waiting.shift(); next; next = waiting.shift()) {
    const { flag, value } = next
    if (flag === undefined) {
      if (!isSelf(constantOf(value) ?? '')) others.push(next)
    } else if (valued.includes(flag)) {
      const operand = value ?? (waiting[0]?.flag === undefined ? waiting.shift()?.value : undefined)
      if (operand) own.push({ flag, value: operand })
    } else if (switches.includes(flag)) own.push(constantOf(value) === 'true' ? { flag } : next)
    else if (!dropped.includes(flag)) others.push(next)
  }
  return { own, others }
}

/** Removes a first argument that names one of the package's programs, as opposed to a verb such as `serve`. */
function takeProgram(others: Argument[], name: string, isExpected: boolean): string | undefined {
  const [first] = others
  const text = (first?.flag === undefined && constantOf(first?.value)) || ''
  if (!plainName.test(text) || !(isExpected || text.startsWith(name) || /-mcp|mcp-/.test(text)))
    return undefined
  others.shift()
  return text
}

function bareName(spec: string): string {
  return spec.replace(/(?<=.)[@[=].*/s, '')
}

/** Anything else would be read as a flag, a path or an address. */
function whyUnnamed(name: string, form: RegExp, version: string): Translatable | undefined {
  if (!form.test(name)) return msg('`{name}` is not the name of a package.', { name })
  return plainVersion.test(version) ? undefined : msg('`{version}` is not one version.', { version })
}
