import { lstat, mkdir, readFile, realpath, rename, writeFile } from 'node:fs/promises'
import { dirname, join, sep } from 'node:path'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { copyFiles } from '../manifest/copy-tree.ts'
import { changesBetween, Hasher, signature } from '../manifest/digest.ts'
import { controlPaths } from '../manifest/load-table.ts'
import { slug } from '../manifest/manifest.ts'
import { type RelativePath, resolveInside } from '../manifest/relative-path.ts'
import { describeFile, readTree } from '../manifest/tree.ts'
import type { Plugin } from '../plugins/plugin.ts'
import type { FileCache } from '../storage/file-cache.ts'
import {
  canonicalOrResolved,
  ifMissing,
  listFolder,
  makeFolder,
  readText,
  removeTree,
} from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import { withLock, withLockIfRoom } from '../storage/lock.ts'
import { withScratch } from '../storage/scratch.ts'
import type { Permit, Verdict } from './gates.ts'
import { changedSinceTrusted } from './view-documents.ts'
import { companionsOf, findLoadable } from './view-loadable.ts'
import { type CommandsAsSkills, planView, stampFile, type ViewPlan } from './view-plan.ts'

/** Where a plugin runs from, and where it may keep data that outlives a view. */
export interface Place {
  root: string
  data: string
}

function foundViewsFolder(homes: Homes): string {
  return join(homes.gatehouse, 'found-views')
}

/** A view's path is the same across updates, since agents derive a plugin's identity from it. */
export function viewOf(homes: Homes, { key, install }: Plugin): string {
  return join(install ? viewsFolder(homes) : foundViewsFolder(homes), key)
}

export function placeOf(homes: Homes, plugin: Plugin): Place {
  const { id, key, root, install, ownWork } = plugin
  const view = viewOf(homes, plugin)
  // Grok keeps data by scope, path and name. It knows our installs only by their views.
  const dataId = install
    ? `config/${sha256(view).slice(0, 8)}/${key.replace(/-\w+$/, '')}`
    : id.replace(/^(\w+\/\w+\/)(.*)/s, (_id, head: string, name: string) => head + slug(name))
  return { root: ownWork ? root : view, data: join(homes.grok, 'plugin-data', dataId) }
}

/** A sandbox has none of the links that may lead to the data folder, so there it goes by its real path. */
export async function placeInUse(homes: Homes, { plugin, rights }: Permit): Promise<Place> {
  const place = placeOf(homes, plugin)
  return rights ? { ...place, data: await canonicalOrResolved(place.data) } : place
}

/**
 * Makes sure that the plugin's view holds what was approved, rebuilding it if it has drifted. The user's own
 * work has no approved state to keep, and runs where it is.
 */
export async function openView(homes: Homes, permit: Permit): Promise<Place> {
  const place = await placeInUse(homes, permit)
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
  asSkills?: CommandsAsSkills,
): Promise<void> {
  await refuseIfChanged(permit)
  const plan = await planView(homes, permit, asSkills)
  const intact = await attempt(() => isIntact(view, plan, permit))
  if (!intact.ok || !intact.value) await rebuild(scratchParent, view, plan, permit)
}

/** The copy in a view would still be the approved one, but a plugin that has changed may not run at all. */
async function refuseIfChanged(permit: Permit): Promise<void> {
  const { plugin, files } = permit
  if (plugin.stamps?.verify()) return
  const contents = await new Hasher().contentsOf(await readTree(plugin.root))
  const [change] = changesBetween(files.contentDigest?.contents ?? {}, contents)
  if (change) throw changedSinceTrusted(permit, change.path)
}

/** Whether `view` has been built for this plan. It may have drifted since. */
export async function isBuiltFor(view: string, plan: string, cache: FileCache): Promise<boolean> {
  const file = view + sep + stampFile
  const stamp = await attempt(() => cache.read(file, (text) => text))
  return stamp.ok && stamp.value?.includes(plan) === true
}

/** The views of plugins without a permit. A view of some other project's plugin may be in use, and is not one. */
export async function viewsToWithdraw(homes: Homes, verdicts: readonly Verdict[]): Promise<string[]> {
  const kept = new Set(verdicts.filter(({ viewPermit }) => viewPermit).map(({ plugin }) => plugin.key))
  const ofInstalls = (await listFolder(viewsFolder(homes)))
    .filter((name) => !kept.has(name) && !name.endsWith('.lock') && name !== '.claude-plugin')
    .map((name) => join(viewsFolder(homes), name))
  const found = new Set(await listFolder(foundViewsFolder(homes)))
  const ofOthers = verdicts
    .filter(({ plugin, viewPermit }) => !viewPermit && !plugin.install && found.has(plugin.key))
    .map(({ plugin }) => viewOf(homes, plugin))
  return [...ofInstalls, ...ofOthers]
}

/** Leaves an empty folder in the view's place, for an agent that looks for it before it starts a hook. */
export async function emptyView(view: string): Promise<void> {
  if ((await lstat(view).catch(ifMissing))?.isDirectory() && (await listFolder(view)).length === 0) return
  await removeView(view)
  await attempt(() => makeFolder(view))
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
    if (signature(file, bytes) !== permit.files.contentDigest?.contents[path]) return false
  }
  return (await findUnapproved(view, plan, permit)) === undefined
}

/** Looks at a view as an agent would, through any links, for something that loads and was not allowed. */
async function findUnapproved(
  view: string,
  { generated, relocated }: ViewPlan,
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
  return loadable.find(({ kind, real, allowed }) => !allowed && !relocated.has(`${kind} ${real}`))?.path
}

function rebuild(scratchParent: string, view: string, plan: ViewPlan, permit: Permit): Promise<void> {
  const { plugin, files } = permit
  return withScratch(scratchParent, async (scratch) => {
    const fresh = join(await realpath(scratch), 'view')
    const contents = await copyFiles(plugin.root, plan.copied, fresh)
    const changed = plan.copied.find(({ path }) => contents[path] !== files.contentDigest?.contents[path])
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
