import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { z } from 'zod'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg, verbatim } from '#shared/i18n/translatable.ts'
import type { InstallScript, LockedPackage } from '#shared/packages.ts'
import { mask } from '../config/masking.ts'
import { folderVariable, type Variables } from '../config/variables.ts'
import { check, parseJson, readJson } from '../storage/documents.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withScratch } from '../storage/scratch.ts'
import { progressOf, type Task, throwIfCancelled } from '../storage/task.ts'
import type { Revision } from './installs.ts'
import { keepFolder } from './package-folder.ts'
import { requireProgram } from './programs.ts'
import { npmName } from './runners.ts'

const lockFile = 'package-lock.json'
const longestRunMs = 15 * 60_000
const installEvents = ['preinstall', 'install', 'postinstall']
/** On the command line, since they must outrank whatever the user's own config says. */
const settings =
  `--global=false --location=project --package-lock=true --lockfile-version=3 --omit=dev --bin-links=true
  --dry-run=false --omit-lockfile-registry-resolved --audit=false --fund=false --update-notifier=false --color=false
  --fetch-retries=1 --fetch-retry-mintimeout=500 --loglevel=error`.split(/\s+/)

const person = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])
const releaseSchema = z.object({
  version: z.string(),
  _npmUser: person.optional().catch(undefined),
  maintainers: z.array(person).optional().catch(undefined),
  author: person.optional().catch(undefined),
})
const lockSchema = z.object({
  packages: z.record(
    z.string(),
    z.object({
      name: z.string().optional(),
      version: z.string().optional(),
      integrity: z.string().optional(),
      resolved: z.string().optional(),
      link: z.boolean().optional(),
    }),
  ),
})
type Lock = z.infer<typeof lockSchema>
const manifestSchema = z.object({
  bin: z
    .union([z.string(), z.record(z.string(), z.string())])
    .optional()
    .catch(undefined),
  scripts: z.record(z.string(), z.unknown()).optional().catch(undefined),
})

export interface NpmParts {
  homes: Homes
  /** The user's, which says where their npm, their registry and their credentials are. */
  env: Variables
  task: Task
}

interface Release {
  version: string
  publisher: string | undefined
}

/**
 * The release that a version, a tag or a range stands for now.
 * Where its registry is down npm answers from its cache, unless the answer has to be `fresh`.
 */
export function findRelease(
  parts: NpmParts,
  name: string,
  wanted: string,
  { fresh = false } = {},
): Promise<Release> {
  checkName(name, wanted)
  parts.task.progress(progressOf(msg('Looking up {name}', { name })))
  return withScratch(parts.homes.gatehouse, async (folder) => {
    const caching = fresh ? `--cache=${join(folder, 'cache')}` : '--prefer-online'
    const output = await npm(parts, folder, ['view', `${name}@${wanted}`, '--json', caching])
    const releases = check(
      z.array(releaseSchema),
      output ? [parseJson(output, 'npm view')].flat() : [],
      'npm view',
    )
    const newest = releases.toSorted((a, b) => compareVersions(a.version, b.version)).at(-1)
    if (!newest)
      throw new GatehouseError('not-found', msg('npm has no version {wanted} of `{name}`.', { name, wanted }))
    const publisher = newest._npmUser ?? newest.maintainers?.join(', ') ?? newest.author
    return { version: newest.version, publisher }
  })
}

export function compareVersions(a: string, b: string): number {
  const [[coreA = '', ...labelA], [coreB = '', ...labelB]] = [a.split('-'), b.split('-')]
  const compare = (x: string, y: string): number => x.localeCompare(y, 'en', { numeric: true })
  // A prerelease comes before its release.
  const byLabel = labelA.length > 0 && labelB.length > 0 ? compare(a, b) : labelB.length - labelA.length
  return compare(coreA, coreB) || byLabel
}

/** Installs one exact version into a sealed folder of its own. No record names that folder yet. */
export function installPackage(
  parts: NpmParts,
  server: string,
  wanted: LockedPackage & { publisher?: string },
  allowScripts: boolean,
): Promise<Revision> {
  const { homes, task } = parts
  const { name, version, bin, publisher } = wanted
  checkName(name, version)
  return withScratch(homes.gatehouse, async (scratch) => {
    const manifest = { name: 'gatehouse-server', private: true, dependencies: { [name]: version } }
    await writeFile(join(scratch, 'package.json'), JSON.stringify(manifest))
    task.progress(progressOf(msg('Resolving the dependencies of {name}', { name })))
    if (wanted.lock) await writeFile(join(scratch, lockFile), JSON.stringify(wanted.lock))
    else await npm(parts, scratch, ['install', '--package-lock-only', '--ignore-scripts', '--prefer-online'])
    const written = await readLock(scratch)
    const lock = check(lockSchema, written, lockFile)
    const integrity = checkLock(lock, wanted, allowScripts)
    task.progress(progressOf(msg('Fetching {name}', { name })))
    await npm(parts, scratch, ['ci', '--ignore-scripts', '--package-lock-only=false'])

    const program = await chooseProgram(scratch, name, bin)
    const scripts = await findScripts(scratch, lock)
    const scriptsRan = allowScripts && scripts.length > 0
    const digest = fingerprint(written)
    // In their final place, since a script may write down where it ran.
    const runScripts = async (root: string): Promise<void> => {
      task.progress(progressOf(msg('Running install scripts')))
      await npm(parts, root, ['rebuild', '--ignore-scripts=false'])
    }
    const folder = await keepFolder(
      homes,
      scratch,
      [server, digest, scriptsRan],
      scriptsRan ? runScripts : undefined,
    )
    return {
      name,
      version,
      integrity,
      digest: `sha256:${digest}`,
      publisher,
      folder,
      bin,
      dependencies: [...new Set(dependenciesIn(lock, name))].toSorted(),
      scripts,
      scriptsRan,
      storedAt: Date.now(),
      runs: { command: `\${${folderVariable}}/node_modules/.bin/${program}`, args: [], env: {} },
    }
  })
}

export async function readLock(root: string): Promise<Record<string, unknown>> {
  const file = join(root, lockFile)
  return check(z.record(z.string(), z.unknown()), parseJson(await readFile(file, 'utf8'), file), file)
}

function checkName(name: string, version: string): void {
  if (!npmName.test(name))
    throw new GatehouseError('usage', msg('`{name}` is not the name of a package.', { name }))
  // With a colon or a slash it would be an address, a path or another package.
  if (!/^[\w*^~<>=][\w.+*^~<>=| -]*$/.test(version) || /\.(?:tgz|tar(?:\.gz)?)$/i.test(version))
    throw new GatehouseError('usage', msg('`{version}` is not one version.', { version }))
}

/** Returns the package's integrity. The lock may be from a repository that anyone has written. */
function checkLock(
  { packages }: Lock,
  { name, version, integrity }: LockedPackage,
  allowScripts: boolean,
): string | undefined {
  const own = packages[`node_modules/${name}`]
  const isOther = own?.version !== version || (own.name ?? name) !== name || own.link
  if (isOther || (integrity !== undefined && own.integrity !== integrity))
    throw new GatehouseError(
      'refused',
      msg('`{name}` {version} is not the package that was locked: its version or its integrity differs.', {
        name,
        version,
      }),
      'Nothing was installed.',
    )
  // The lock leaves out the address of all that comes from a registry.
  const foreign = Object.entries(packages).filter(
    ([path, { resolved }]) => path !== '' && resolved !== undefined,
  )
  const [path, { resolved = '' } = {}] = foreign[0] ?? []
  if (path !== undefined && (!allowScripts || own.resolved !== undefined))
    throw new GatehouseError(
      'refused',
      msg(
        '`{name}` takes `{dependency}` from {source}, outside your registry. Fetching that can run its scripts.',
        {
          name,
          dependency: nameAt(path),
          source: mask(resolved),
        },
      ),
      'Allow its install scripts if you trust it.',
    )
  return own.integrity
}

/** As npx chooses: the only program, or the one that is named like the package. */
async function chooseProgram(root: string, name: string, wanted: string | undefined): Promise<string> {
  const bare = name.replace(/^@.*\//, '')
  const { bin = {} } =
    (await readJson(join(root, 'node_modules', name, 'package.json'), manifestSchema)) ?? {}
  const programs = typeof bin === 'string' ? { [bare]: bin } : bin
  const names = Object.keys(programs).filter((each) => /^\w[\w.-]*$/.test(each))
  const forMcp = names.filter((each) => each.includes('mcp'))
  const only = new Set(Object.values(programs)).size === 1 ? names[0] : undefined
  const chosen = wanted ?? only ?? (names.includes(bare) ? bare : forMcp.length === 1 ? forMcp[0] : undefined)
  if (chosen !== undefined && names.includes(chosen)) return chosen
  throw new GatehouseError(
    'invalid-file',
    names.length === 0
      ? msg('The package `{name}` has no program to run.', { name })
      : msg('It is not clear which program of `{name}` is the server. It has {list}.', {
          name,
          list: names.join(', '),
        }),
  )
}

/** From the files themselves, whatever the registry says of them. */
async function findScripts(root: string, { packages }: Lock): Promise<InstallScript[]> {
  const found: InstallScript[] = []
  for (const path of Object.keys(packages).filter(Boolean)) {
    const read = await attempt(() => readJson(join(root, path, 'package.json'), manifestSchema))
    const scripts = { ...(read.ok && read.value?.scripts) }
    if (!scripts.preinstall && existsSync(join(root, path, 'binding.gyp')))
      scripts.install ??= 'node-gyp rebuild'
    for (const event of installEvents) {
      const command = scripts[event]
      if (typeof command === 'string' && command) found.push({ package: nameAt(path), event, command })
    }
  }
  return found
}

function dependenciesIn({ packages }: Lock, own: string): string[] {
  return Object.entries(packages).flatMap(([path, { name = nameAt(path), version }]) =>
    path === '' || path === `node_modules/${own}` ? [] : `${name}@${version}`,
  )
}

function nameAt(path: string): string {
  return path.split('node_modules/').at(-1) ?? path
}

async function npm({ env, task }: NpmParts, folder: string, args: string[]): Promise<string> {
  requireProgram('npm', env)
  const result = await execa('npm', [...args, ...settings, '--prefix', folder], {
    cwd: folder,
    env,
    extendEnv: false,
    stdin: 'ignore',
    cancelSignal: task.signal,
    timeout: longestRunMs,
    reject: false,
  })
  throwIfCancelled(task.signal)
  if (!result.failed) return result.stdout
  const lines = result.stderr
    .split('\n')
    .map((line) => line.replace(/^npm (?:error|ERR!) ?/, '').trim())
    .filter((line) => line && !/^(?:code|errno|syscall|path|at) |complete log|_logs/.test(line))
  const cause = verbatim(mask(lines.slice(0, 4).join(' ').slice(0, 600) || (result.shortMessage ?? '')))
  throw new GatehouseError('unavailable', msg('npm failed: {cause}', { cause }))
}
