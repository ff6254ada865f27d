import { dirname, isAbsolute, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { findNodeAtLocation, type JSONPath, parseTree, visit } from 'jsonc-parser'
import { z } from 'zod'
import { attempt, descriptionOf, GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim, withFullStop } from '#shared/i18n/translatable.ts'
import { toolPatternsOf } from '#shared/profiles.ts'
import { projectWord, type Rights } from '#shared/rights.ts'
import { locateProject } from '../../config/project.ts'
import { checkDraft } from '../../config/server-edits.ts'
import { setupFileName } from '../../config/setup-location.ts'
import { relativePath, unsafePath } from '../../manifest/relative-path.ts'
import { gitLocation, looksLikeGit } from '../../marketplace/git-location.ts'
import { describeIssues, isTable, parseJson } from '../../storage/documents.ts'
import { canonicalOrResolved, isFolder, isWithin, readText } from '../../storage/files.ts'
import { checkPattern } from '../../tools/policy.ts'
import type { Uses } from '../call.ts'
import { checkProfileName } from '../workflows/profiles.ts'
import { checkAgent } from '../workflows/tool-rules.ts'
import {
  everyAgent,
  type ServerEntry,
  type Setup,
  setupSchema,
  settingsSchema,
  setupVersion,
} from './format.ts'
import { type Folders, toLocal } from './paths.ts'

export interface SetupPlace {
  file: string
  folders: Folders
  /** The top of the checkout that holds the file, or else its folder. No relative source leaves it. */
  top: string
}

export async function locateSetup(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  given: string | undefined,
): Promise<SetupPlace> {
  const project = workspace.project?.chain.at(-1)
  const folders = { HOME: homes.user, PROJECT: project ?? homes.user }
  const placeOf = async (file: string): Promise<SetupPlace> => {
    const { chain, folder } = await locateProject(dirname(file), homes)
    return { file, folders, top: chain.at(-1) ?? folder }
  }
  if (given !== undefined) {
    const file = await canonicalOrResolved(given)
    if (await isFolder(dirname(file))) return placeOf(file)
    throw new GatehouseError('not-found', msg('The folder {path} does not exist.', { path: dirname(file) }))
  }
  if (project === undefined) throw new GatehouseError('not-found', 'No project is open.')
  const found = workspace.status.setupFile?.file ?? join(project, setupFileName)
  const file = await canonicalOrResolved(found)
  // A link that leads nowhere resolves to itself, and is then replaced, not followed.
  if (!isWithin(project, file)) throw unsafePath(found, msg('is a link that leads outside its folder'))
  return placeOf(file)
}

/** The file as it is meant on this computer. It is refused as a whole if any part of it is wrong. */
export async function readSetup(place: SetupPlace): Promise<Setup> {
  const { file, folders } = place
  const text = await readText(file)
  if (text === undefined)
    throw new GatehouseError(
      'not-found',
      msg('There is no file {file}.', { file }),
      'Save a set-up there first, or name another file.',
    )
  const written = parseSetup(text, file)
  const setup = toLocal(written, folders)
  const at = async <T>(path: JSONPath, check: () => T | Promise<T>): Promise<T> => {
    const outcome = await attempt(check)
    if (outcome.ok) return outcome.value
    throw faultAt(text, file, path, descriptionOf(outcome.problem))
  }

  for (const section of ['marketplaces', 'plugins'] as const)
    for (const [name, entry] of Object.entries(setup[section])) {
      const isConfined = /^(?:file:\/\/)?\$\{PROJECT\}/.test(written[section][name]?.source ?? '')
      entry.source = await at([section, name, 'source'], () => resolveSource(entry, isConfined, place))
    }
  for (const [id, entry] of Object.entries(setup.plugins)) {
    await at(['plugins', id], () => checkPlugin(id, entry))
    entry.path = (await at(['plugins', id, 'path'], () => relativePath(entry.path ?? ''))) || undefined
    entry.rights = await at(['plugins', id, 'rights'], () => canonicalRights(entry.rights))
  }
  for (const [name, entry] of Object.entries(setup.servers)) {
    await at(['servers', name], () => checkServer(name, entry))
    entry.rights = await at(['servers', name, 'rights'], () => canonicalRights(entry.rights))
  }
  for (const [agent, rules] of Object.entries(setup.toolPolicy)) {
    await at(['toolPolicy', agent], () => agent === everyAgent || checkAgent(agent))
    for (const pattern of Object.keys(rules))
      await at(['toolPolicy', agent, pattern], () => checkPattern(pattern))
  }
  for (const [name, items] of Object.entries(setup.profiles))
    await at(['profiles', name], () => {
      checkProfileName(name)
      toolPatternsOf({ name, items }).forEach(checkPattern)
    })
  const places = new Set<string>()
  for (const [index, { profile, agent, here = false }] of setup.use.entries())
    await at(['use', index], () => {
      checkAgent(agent)
      if (!Object.hasOwn(setup.profiles, profile))
        throw invalid(msg('There is no profile `{name}`.', { name: profile }))
      if (places.size === places.add(`${agent} ${here}`).size)
        throw invalid(msg('That place already has a profile.'))
    })
  return setup
}

/** Checks the version and the shape. */
export function parseSetup(text: string, file: string): Setup {
  const document = parseJson(text, file)
  const version = isTable(document) ? document.version : undefined
  if (typeof version === 'number' && version > setupVersion)
    throw faultAt(
      text,
      file,
      ['version'],
      msg('it has format version {version}, which needs a newer Gatehouse', { version }),
    )
  checkKeys(text, file)
  const { data, error } = setupSchema.safeParse(document)
  if (data) return data
  const [issue] = error.issues as [z.core.$ZodIssue]
  const path = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])]
  throw faultAt(text, file, path as JSONPath, verbatim(describeIssues(new z.ZodError([issue]))))
}

/** A merge can leave a key twice, and the later one would win unseen. A schema passes over `__proto__` too. */
function checkKeys(text: string, file: string): void {
  const open: Set<string>[] = []
  visit(
    text,
    {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty: (key, _offset, _length, line) => {
        if (key === '__proto__') throw faultOn(file, line + 1, msg('`{key}` cannot be a key', { key }))
        if (open.at(-1)?.has(key)) throw faultOn(file, line + 1, msg('`{key}` is given twice', { key }))
        open.at(-1)?.add(key)
      },
    },
    { allowTrailingComma: true },
  )
}

function faultAt(text: string, file: string, path: JSONPath, cause: Translatable): GatehouseError {
  const tree = parseTree(text, [], { allowTrailingComma: true })
  // What is missing has no line, so it is reported at the entry that lacks it.
  const nodes = path.map((_step, at) => tree && findNodeAtLocation(tree, path.slice(0, at + 1)))
  const node = nodes.findLast(Boolean) ?? tree
  return faultOn(file, text.slice(0, node?.offset ?? 0).split('\n').length, cause)
}

function faultOn(file: string, line: number, cause: Translatable): GatehouseError {
  return invalid(msg('{file}, line {line}: {cause}', { file, line, cause: withFullStop(cause) }))
}

function invalid(cause: Translatable): GatehouseError {
  return new GatehouseError('invalid-file', cause)
}

/** A git URL, or a canonical path. One that is relative or `isConfined` cannot leave the project, even by a link. */
async function resolveSource(
  { source, ref }: { source: string; ref?: string },
  isConfined: boolean,
  { file, folders, top }: SetupPlace,
): Promise<string> {
  const url = !isAbsolute(source) && looksLikeGit(source) ? gitLocation({ url: source, ref }).url : undefined
  if (url !== undefined && !isConfined) return url
  const written = url === undefined ? source : fileURLToPath(url)
  const path = await canonicalPath(resolve(dirname(file), written))
  if ((isConfined || !isAbsolute(written)) && !isWithin(isConfined ? folders.PROJECT : top, path))
    throw unsafePath(source, msg('leads outside the project'))
  return url ?? path
}

/** On Windows, even looking at a network path sends the user's credentials there. */
function canonicalPath(path: string): Promise<string> {
  if (/^[\\/]{2}/.test(path)) throw unsafePath(path, msg('is on the network'))
  return canonicalOrResolved(path)
}

async function canonicalRights(rights: Rights | undefined): Promise<Rights | undefined> {
  const canonical = (paths: string[]): Promise<string[]> =>
    Promise.all(
      paths.map(async (path) => {
        if (path === projectWord) return path
        if (isAbsolute(path)) return canonicalPath(path)
        throw invalid(msg('`{written}` is not an absolute path.', { written: path }))
      }),
    )
  return (
    rights && {
      read: await canonical(rights.read),
      write: await canonical(rights.write),
      hosts: rights.hosts.map((host) => host.toLowerCase()),
      steer: rights.steer,
    }
  )
}

function checkPlugin(id: string, { source, commit }: Setup['plugins'][string]): void {
  if (!/^[^./\\:@\p{Cc}][^/\\:@\p{Cc}]*@\P{Cc}+$/u.test(id))
    throw invalid(msg('A plugin is named NAME@MARKETPLACE, or NAME@direct.'))
  if (commit === undefined && !isAbsolute(source))
    throw invalid(msg('A plugin from git needs its `commit`. A folder starts with `./`.'))
}

function checkServer(name: string, entry: ServerEntry): void {
  const settings = settingsSchema.parse(entry)
  if (entry.plugin !== undefined) {
    if (Object.values({ ...settings, package: entry.package, rights: entry.rights }).some(Boolean))
      throw invalid(msg("The entry of a plugin's server holds only its switches."))
  } else if (entry.package && (settings.command ?? settings.url) !== undefined) {
    throw invalid(msg('A server with a `package` has no `command` or `url`.'))
  } else if (entry.package && entry.here) {
    throw invalid(msg('A locked package cannot be set up for one project.'))
  } else checkDraft({ name, settings: entry.package ? { ...settings, command: 'node' } : settings })
}
