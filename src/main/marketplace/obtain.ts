import { realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { attempt, GatehouseError, rewrittenError, toProblem, unwrap } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Provenance } from '#shared/plugins.ts'
import type { Variables } from '../config/variables.ts'
import type { Declarations } from '../manifest/manifest.ts'
import { type PluginContent, readPlugin } from '../manifest/read-plugin.ts'
import { relativePath } from '../manifest/relative-path.ts'
import type { Task } from '../storage/task.ts'
import { checkOut } from './git.ts'
import { folderInside, type Supply } from './offer.ts'
import { copyWithSharedFiles } from './shared-files.ts'
import { findUnfetched } from './submodules.ts'

type LocalSupply = Extract<Supply, { kind: 'here' }>

export interface Obtained {
  content: PluginContent
  origin: Omit<Provenance, 'digest'>
  /** Its folders that are git submodules, and are empty. */
  unfetched: string[]
}

/** Reads a plugin that is not installed, fetching it into `scratch` if it is elsewhere. */
export async function obtain(supply: Supply, scratch: string, env: Variables, task: Task): Promise<Obtained> {
  if (supply.kind === 'here') {
    const { root, marketplace, origin } = supply
    const content = await readLocal(supply, (work) => work(scratch))
    const unfetched = await (marketplace ? findUnfetched(marketplace, origin.subdir) : findUnfetched(root))
    return { content, origin, unfetched }
  }
  const { url, ref, subdir } = supply.location
  const checkout = join(scratch, 'checkout')
  const commit = await checkOut(supply.location, checkout, env, task)
  const content = await reportAs(url, checkout, async () =>
    readOffered(await folderInside(checkout, subdir ?? relativePath(''), url), supply.declared),
  )
  const origin = { source: url, ref, commit, subdir }
  return { content, origin, unfetched: await findUnfetched(checkout, subdir) }
}

/** One that links to other files of its marketplace is read from a copy, in a folder that `withFolder` lends. */
export async function readLocal(
  { root, marketplace, declared }: LocalSupply,
  withFolder: (work: (folder: string) => Promise<PluginContent>) => Promise<PluginContent>,
): Promise<PluginContent> {
  const inPlace = await attempt(() => readOffered(root, declared))
  if (inPlace.ok || inPlace.problem.code !== 'unsafe-path' || !marketplace) return unwrap(inPlace)
  return withFolder(async (folder) => {
    const copy = join(await realpath(folder), 'whole')
    await copyWithSharedFiles(root, marketplace, copy)
    return reportAs(root, copy, () => readOffered(copy, declared))
  })
}

export function unfetchedWarnings(folders: readonly string[] = []): Translatable[] {
  return folders.map((folder) =>
    msg('Its folder {folder} is a git submodule that could not be fetched, and is empty.', { folder }),
  )
}

/** A temporary folder means nothing to the user, so an error names where the files came from. */
async function reportAs<T>(source: string, folder: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read()
  } catch (error) {
    throw rewrittenError(toProblem(error), (text) => text.replaceAll(folder, source))
  }
}

async function readOffered(root: string, declared: Declarations): Promise<PluginContent> {
  const content = await readPlugin(root, { declared })
  if (
    content.manifest ||
    content.warnings.length + content.dependencies.length > 0 ||
    content.parts.some(({ component }) => component.kind !== 'scripts')
  )
    return content
  throw new GatehouseError(
    'invalid-file',
    msg('{root} holds no plugin: it has no manifest, and no skills, commands, agents, hooks or servers.', {
      root,
    }),
  )
}
