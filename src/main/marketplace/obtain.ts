import { join } from 'node:path'
import { GatehouseError, hintOf, messageOf, toProblem } from '#shared/errors.ts'
import { msg, rewrite } from '#shared/i18n/translatable.ts'
import type { Provenance } from '#shared/plugins.ts'
import type { Variables } from '../config/variables.ts'
import type { Declarations } from '../manifest/manifest.ts'
import { type PluginContent, readPlugin } from '../manifest/read-plugin.ts'
import { relativePath } from '../manifest/relative-path.ts'
import type { Task } from '../storage/task.ts'
import { checkOut } from './git.ts'
import { folderInside, type Supply } from './offer.ts'

interface Obtained {
  content: PluginContent
  origin: Omit<Provenance, 'digest'>
}

/** Reads a plugin that is not installed, fetching it into `scratch` if it is elsewhere. */
export async function obtain(supply: Supply, scratch: string, env: Variables, task: Task): Promise<Obtained> {
  if (supply.kind === 'here')
    return { content: await readOffered(supply.root, supply.declared), origin: supply.origin }
  const { url, ref, subdir } = supply.location
  const checkout = join(scratch, 'checkout')
  const commit = await checkOut(supply.location, checkout, env, task)
  try {
    const root = await folderInside(checkout, subdir ?? relativePath(''), url)
    return { content: await readOffered(root, supply.declared), origin: { source: url, ref, commit, subdir } }
  } catch (error) {
    const problem = toProblem(error)
    const message = rewrite(messageOf(problem), (text) => text.replaceAll(checkout, url))
    throw new GatehouseError(problem.code, message, hintOf(problem))
  }
}

export async function readOffered(root: string, declared: Declarations): Promise<PluginContent> {
  const content = await readPlugin(root, { declared })
  if (
    content.manifest ||
    content.warnings.length > 0 ||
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
