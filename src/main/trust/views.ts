import { lstat, mkdir, readFile, realpath, rename, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { copyFiles } from '../manifest/copy-tree.ts'
import { signature } from '../manifest/digest.ts'
import { controlPaths, defaultPaths, folderKinds } from '../manifest/load-table.ts'
import { slug } from '../manifest/manifest.ts'
import { isAtOrUnder, type RelativePath, resolveInside } from '../manifest/relative-path.ts'
import { describeFile } from '../manifest/tree.ts'
import type { Plugin } from '../plugins/plugin.ts'
import { ifMissing, listFolder, makeFolder, readText, removeTree } from '../storage/files.ts'
import { fingerprint, sha256 } from '../storage/hash.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import { withLock, withLockIfRoom } from '../storage/lock.ts'
import { withScratch } from '../storage/scratch.ts'
import type { Permit, Verdict } from './gates.ts'
import {
  changedSinceTrusted,
  companionsOf,
  findLoadable,
  planId,
  planView,
  stampFile,
  type ViewPlan,
} from './view-plan.ts'

/** Where a plugin runs from, and where it may keep data that outlives a view. */
export interface Place {
  root: string
  data: string
}

/** A view's path is the same across updates, since agents derive a plugin's identity from it. */
export function placeOf(homes: Homes, { id, key, root, install, ownWork }: Plugin): Place {
  const view = join(install ? viewsFolder(homes) : join(homes.gatehouse, 'found-views'), key)
  // Grok keeps data by scope, path and name. It knows our installs only by their views.
  const dataId = install
    ? `config/${sha256(view).slice(0, 8)}/${key.replace(/-\w+$/, '')}`
    : id.replace(/^(\w+\/\w+\/)(.*)/s, (_id, head: string, name: string) => head + slug(name))
  return { root: ownWork ? root : view, data: join(homes.grok, 'plugin-data', dataId) }
}

/**
 * Makes sure that the plugin's view holds what was approved, rebuilding it if it has drifted. The user's own
 * work has no approved state to keep, and runs where it is.
 */
export async function openView(homes: Homes, permit: Permit): Promise<Place> {
  const place = placeOf(homes, permit.plugin)
  await makeFolder(place.data)
  if (permit.plugin.ownWork) return place
  await withLock(place.root, () => copyView(homes, permit, place.root, homes.gatehouse))
  return place
}

/** Makes `view` hold the approved files. It is built under `scratchParent`, which must be on the same disk. */
export async function copyView(
  homes: Homes,
  permit: Permit,
  view: string,
  scratchParent: string,
): Promise<void> {
  const plan = await planView(homes, permit)
  const intact = await attempt(() => isIntact(view, plan, permit))
  if (!intact.ok || !intact.value) await rebuild(scratchParent, view, plan, permit)
}

/** Remembers which views were in order, so that one is read whole only after a change to what agents load. */
export class ViewChecks {
  readonly #stamps = new Map<string, string>()

  /** Runs `repair` unless the view is as it was when `repair` last ended. */
  async unlessUnchanged(view: string, permit: Permit, repair: () => Promise<unknown>): Promise<void> {
    const stamp = await attempt(() => loadedStamp(view, permit))
    if (stamp.ok && stamp.value === this.#stamps.get(view)) return
    await repair()
    this.#stamps.set(view, await loadedStamp(view, permit))
  }
}

/** Changes with the permit, with a new grant, and with any file that an agent would load from the view. */
async function loadedStamp(view: string, permit: Permit): Promise<string> {
  const loadable = await findLoadable(view, permit)
  const loaded = [...loadable.map(({ real }) => real), ...companionsOf(loadable)]
  const stamps = [stampFile, ...controlPaths, ...loaded].map(async (path) => [
    path,
    (await describeFile(view, path).catch(ifMissing))?.stamp,
  ])
  return fingerprint([planId(permit), permit.grantedAt, await Promise.all(stamps)])
}

/** The places in a view at which a change may be drift. Its root is not one, since caches are written there. */
export function placesToWatch(homes: Homes, { plugin, files }: Permit): string[] {
  const places = folderKinds.flatMap((kind) => [...defaultPaths(kind), ...files.folders[kind]])
  const within = files.tree.folders.filter((folder) => places.some((place) => isAtOrUnder(folder, place)))
  const companions = companionsOf(files.parts.map(({ component: { kind, file } }) => ({ kind, path: file })))
  const { root } = placeOf(homes, plugin)
  return [stampFile, ...controlPaths, ...places, ...within, ...companions]
    .filter(Boolean)
    .map((path) => join(root, path))
}

/** Whether a view has been built for this permit. It may have drifted since. */
export async function hasView(homes: Homes, permit: Permit): Promise<boolean> {
  const stamp = await attempt(() => readText(join(placeOf(homes, permit.plugin).root, stampFile)))
  return stamp.ok && stamp.value?.includes(planId(permit)) === true
}

/** Removes the views of plugins without a permit. A view of some other project's plugin may be in use, and stays. */
export async function withdrawViews(homes: Homes, verdicts: readonly Verdict[]): Promise<void> {
  const viewsOf = (permitted: boolean): string[] =>
    verdicts
      .filter(({ plugin, viewPermit }) => !plugin.ownWork && Boolean(viewPermit) === permitted)
      .map(({ plugin }) => placeOf(homes, plugin).root)
  const folder = viewsFolder(homes)
  const present = (await listFolder(folder))
    .filter((name) => !name.endsWith('.lock') && name !== '.claude-plugin')
    .map((name) => join(folder, name))
  const kept = viewsOf(true)
  for (const view of new Set([...present, ...viewsOf(false)]))
    if (!kept.includes(view)) await removeView(view)
}

export async function removeView(view: string): Promise<void> {
  if (await lstat(view).catch(ifMissing)) await withLockIfRoom(view, () => removeTree(view))
}

/** Files that a plugin adds, such as caches, are no drift unless an agent would load them. */
async function isIntact(view: string, plan: ViewPlan, permit: Permit): Promise<boolean> {
  if ((await realpath(view)) !== view) return false
  for (const [path, text] of plan.generated) {
    if ((await readText(join(view, path), { keepBom: true })) !== text) return false
  }
  for (const { path } of plan.copied) {
    const file = await describeFile(view, path)
    const bytes = file.target === undefined ? await readFile(join(view, path)) : ''
    if (signature(file, bytes) !== permit.files.seal?.contents[path]) return false
  }
  return (await findUnapproved(view, plan, permit)) === undefined
}

/** Looks at a view as an agent would, through any links, for something that loads and was not allowed. */
async function findUnapproved(
  view: string,
  { generated, unlinked }: ViewPlan,
  permit: Permit,
): Promise<RelativePath | undefined> {
  for (const path of controlPaths) {
    if (!generated.has(path) && (await resolveInside(view, path)) !== undefined) return path
  }
  const loadable = await findLoadable(view, permit)
  for (const path of companionsOf(loadable)) {
    const real = await resolveInside(view, path)
    if (real !== undefined && !generated.has(real)) return path
  }
  return loadable.find(({ kind, real, allowed }) => !allowed && !unlinked.has(`${kind} ${real}`))?.path
}

function rebuild(scratchParent: string, view: string, plan: ViewPlan, permit: Permit): Promise<void> {
  const { plugin, files } = permit
  return withScratch(scratchParent, async (scratch) => {
    const fresh = join(await realpath(scratch), 'view')
    const contents = await copyFiles(plugin.root, plan.copied, fresh)
    const changed = plan.copied.find(({ path }) => contents[path] !== files.seal?.contents[path])
    if (changed) throw changedSinceTrusted(permit, changed.path)

    const linked = (path: string): GatehouseError =>
      new GatehouseError(
        'unsafe-path',
        msg('In `{name}`, a link makes another file load as {path}.', { name: plugin.name, path }),
      )
    for (const [path, text] of plan.generated) {
      await mkdir(dirname(join(fresh, path)), { recursive: true })
      if (await lstat(join(fresh, path)).catch(ifMissing)) throw linked(path)
      await writeFile(join(fresh, path), text, { flag: 'wx' })
    }
    const unapproved = await findUnapproved(fresh, plan, permit)
    if (unapproved !== undefined) throw linked(unapproved)

    if (await lstat(view).catch(ifMissing)) await rename(view, join(scratch, 'old'))
    await makeFolder(dirname(view))
    await rename(fresh, view)
  })
}
