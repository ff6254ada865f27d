import { realpath, rename } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { relativePath } from '../../manifest/relative-path.ts'
import { marketplaceLimits } from '../../marketplace/git-limits.ts'
import { gitLocation, repositoryKey } from '../../marketplace/git-location.ts'
import { checkOut } from '../../marketplace/git.ts'
import { checkSourceAllowed } from '../../marketplace/marketplace.ts'
import { folderInside, type Supply } from '../../marketplace/offer.ts'
import { addressOf, type Source } from '../../marketplace/source.ts'
import { isFolder, makeFolder, removeTree } from '../../storage/files.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import { withScratch } from '../../storage/scratch.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import type { MarketplaceEntry, PluginEntry, Setup } from './format.ts'

/** It outlasts the review, for the apply that follows in this process. Its name has it swept up after a kill. */
function checkoutsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'scratch', `${process.pid}-setup`)
}

export function discardCheckouts(homes: Homes): Promise<void> {
  return removeTree(checkoutsFolder(homes))
}

export function sourceOf({ source, ref }: MarketplaceEntry): Source {
  return isAbsolute(source)
    ? { kind: 'folder', path: source }
    : { kind: 'git', location: gitLocation({ url: source, ref }) }
}

function keyOf({ source, commit }: MarketplaceEntry): string {
  return `${repositoryKey(source)} ${commit}`
}

/** The commits that a set-up file names. Each is fetched once, however many plugins it holds. */
export class Checkouts {
  readonly #context: Uses<'homes' | 'workspace' | 'environment'>
  readonly #task: Task
  /** The commits that more than one entry is in. Of any other, only the plugin's folder is fetched. */
  readonly #shared = new Set<string>()
  /** A failure is kept too, or each plugin of an unreachable marketplace would wait for it again. */
  readonly #roots = new Map<string, Promise<string>>()

  constructor(
    context: Uses<'homes' | 'workspace' | 'environment'>,
    { marketplaces, plugins }: Setup,
    task: Task,
  ) {
    this.#context = context
    this.#task = task
    const catalogs = new Set(Object.values(marketplaces).map(({ source }) => repositoryKey(source)))
    const seen = new Set<string>()
    for (const entry of [...Object.values(marketplaces), ...Object.values(plugins)]) {
      // A marketplace's plugins may link to its other files.
      if (seen.has(keyOf(entry)) || catalogs.has(repositoryKey(entry.source))) this.#shared.add(keyOf(entry))
      seen.add(keyOf(entry))
    }
    for (const { subscription, copy } of context.workspace.marketplaces)
      if (copy.ok && copy.value.commit !== undefined)
        this.#roots.set(
          keyOf({ source: addressOf(subscription.source), commit: copy.value.commit }),
          Promise.resolve(copy.value.root),
        )
  }

  async supplyOf(entry: PluginEntry): Promise<Supply> {
    const { source, commit, path: subdir, declared = {} } = entry
    const root = await this.rootOf(entry)
    // A plugin that was installed by its commit has that in place of a ref.
    const ref = entry.ref === commit ? undefined : entry.ref
    return {
      kind: 'here',
      root: await folderInside(root, relativePath(subdir ?? ''), source),
      marketplace: root,
      origin: { source, ref, commit, subdir },
      declared,
    }
  }

  /** A file vouches for nothing, so the administrator's policy judges each source in it. */
  async rootOf(entry: MarketplaceEntry & { path?: string }): Promise<string> {
    const source = sourceOf(entry)
    checkSourceAllowed(this.#context.workspace.policy, source)
    if (source.kind === 'folder') {
      if (await isFolder(source.path)) return source.path
      throw new GatehouseError('not-found', msg('The folder {path} does not exist.', { path: source.path }))
    }
    const key = keyOf(entry)
    const root = this.#roots.get(key) ?? this.#fetch(entry, this.#shared.has(key) ? undefined : entry.path)
    this.#roots.set(key, root)
    return realpath(await root)
  }

  async #fetch(entry: MarketplaceEntry, path: string | undefined): Promise<string> {
    const { homes, environment } = this.#context
    const folder = join(checkoutsFolder(homes), fingerprint([keyOf(entry), path]).slice(0, 16))
    if (await isFolder(folder)) return folder
    const location = gitLocation({ url: entry.source, sha: entry.commit, subdir: relativePath(path ?? '') })
    await withScratch(homes.gatehouse, async (scratch) => {
      const checkout = join(scratch, 'checkout')
      const limits = this.#shared.has(keyOf(entry)) ? marketplaceLimits : undefined
      await checkOut(location, checkout, await environment(), this.#task, limits)
      await makeFolder(checkoutsFolder(homes))
      await rename(checkout, folder)
    })
    return folder
  }
}
