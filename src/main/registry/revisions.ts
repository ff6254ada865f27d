import { msg } from '#shared/i18n/translatable.ts'
import { escapeDollars } from '../config/variables.ts'
import type { Bundle, OpenBundle } from '../manifest/bundle.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withScratch } from '../storage/scratch.ts'
import { progressOf, type Task } from '../storage/task.ts'
import type { Revision } from './installs.ts'
import { keepFolder } from './package-folder.ts'
import { constantOf, type Filled, type Way } from './way.ts'

export function storeBundle(
  homes: Homes,
  server: string,
  { bundle, unpack }: OpenBundle,
  { settings: { command = '', args, env } }: Filled,
  task: Task,
): Promise<Revision> {
  task.progress(progressOf(msg('Copying files')))
  return withScratch(homes.gatehouse, async (scratch) => {
    await unpack(scratch, task.signal)
    const folder = await keepFolder(homes, scratch, bundleIdentity(server, bundle))
    const { name, version, author: publisher } = bundle
    const digest = `sha256:${bundle.sha256}`
    return {
      ...withoutScripts(),
      name,
      version,
      integrity: digest,
      digest,
      publisher,
      folder,
      runs: { command, args, env },
    }
  })
}

export function bundleIdentity(server: string, bundle: Bundle): [string, string] {
  return [server, bundle.sha256]
}

/** A package that uvx, Docker or dnx fetches. All that we have of it is the word that names its version. */
export function referenceTo({ package: found, command = [], reference = '' }: Way): Revision {
  return {
    ...withoutScripts(),
    name: found?.name ?? '',
    version: found?.version ?? '',
    digest: `sha256:${sha256(reference)}`,
    runs: { command: constantOf(command) ?? '', args: [escapeDollars(reference)], env: {} },
  }
}

function withoutScripts(): Pick<Revision, 'dependencies' | 'scripts' | 'scriptsRan' | 'storedAt'> {
  return { dependencies: [], scripts: [], scriptsRan: false, storedAt: Date.now() }
}
