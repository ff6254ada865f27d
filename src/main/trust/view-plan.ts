import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { connectEntry } from '../config/launcher.ts'
import { serverId } from '../config/names.ts'
import { readCodexSettings } from '../manifest/codex-settings.ts'
import { configFormats } from '../manifest/config-entries.ts'
import { signature } from '../manifest/digest.ts'
import { findLoadedFiles, type LoadedFile } from '../manifest/find-files.ts'
import { joinDocument, splitDocument } from '../manifest/header.ts'
import { type Hook, hookEventsOf, hooksFileOf } from '../manifest/hooks.ts'
import {
  claudeManifest,
  type ConfigKind,
  configKinds,
  controlPaths,
  defaultPaths,
  type FolderKind,
  folderKinds,
  isDocumentKind,
  knownHeaderKeys,
  loadTable,
} from '../manifest/load-table.ts'
import { slug } from '../manifest/manifest.ts'
import type { Part } from '../manifest/part.ts'
import { isAtOrUnder, type RelativePath, relativePath } from '../manifest/relative-path.ts'
import type { TreeFile } from '../manifest/tree.ts'
import type { Table } from '../storage/documents.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'
import { withReferenceFiles } from './reference-files.ts'

export interface ViewPlan {
  copied: TreeFile[]
  generated: Map<RelativePath, string>
}

export const stampFile = relativePath('.gatehouse-view.json')
const viewFormat = 3

/** A permit never changes, and each reload asks for the id of every one several times. */
const planIds = new WeakMap<Permit, string>()

/** Changes whenever the view would. */
export function planId(permit: Permit): string {
  const { files, allowed, plugin, scriptsOff } = permit
  const id =
    planIds.get(permit) ??
    fingerprint([
      viewFormat,
      files.seal?.digest,
      plugin.name,
      scriptsOff,
      allowed.map(({ component }) => component.id),
    ])
  planIds.set(permit, id)
  return id
}

export function changedSinceTrusted({ plugin }: Permit, path: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('{path} of `{name}` changed after it was trusted.', { path, name: plugin.name }),
    'Review it again.',
  )
}

/** Every file in `root`, the plugin's own or a view of it, that an agent could load, and whether it may. */
export async function findLoadable(
  root: string,
  { files, allowed }: Permit,
): Promise<(LoadedFile & { kind: FolderKind; allowed: boolean })[]> {
  const approved = new Set(allowed.map(({ component: { kind, file } }) => `${kind} ${file}`))
  const lists = folderKinds.map(async (kind) => {
    const paths = [...new Set([...files.folders[kind], ...defaultPaths(kind)])]
    return (await findLoadedFiles(root, kind, paths, { everywhere: true })).map((file) => ({
      ...file,
      kind,
      allowed: approved.has(`${kind} ${isDocumentKind(kind) ? file.real : file.path}`),
    }))
  })
  return (await Promise.all(lists)).flat()
}

/** Decides what a view holds: the allowed components, the files they may need, and nothing else that loads. */
export async function planView(homes: Homes, permit: Permit): Promise<ViewPlan> {
  const files = await filesOfView(permit)
  const documents = await writeDocuments(permit, new Map(files.map((file) => [file.path, file])))
  const configs = Object.entries({
    ...configFiles(homes, permit),
    [stampFile]: { version: viewFormat, id: planId(permit) },
  })
  return {
    copied: files.filter(({ path }) => !documents.has(path)),
    generated: new Map([
      ...documents,
      ...configs.map(([path, value]) => [relativePath(path), asJson(value)] as const),
    ]),
  }
}

/**
 * With scripts on, a plugin's code may need any of its files, so only what would load is left out. With scripts
 * off, a file must be needed by something allowed, which keeps out whatever agents learn to load later.
 */
async function filesOfView(permit: Permit): Promise<TreeFile[]> {
  const { files, allowed, scriptsOff } = permit
  const loadable = await findLoadable(files.tree.root, permit)
  const isAllowed = new Set(allowed)
  const blocked = new Set<string>([
    ...loadable.filter((file) => !file.allowed).map(({ entry }) => entry),
    ...files.parts
      .filter(
        (part) =>
          !isAllowed.has(part) && (part.component.kind === 'scripts' || isDocumentKind(part.component.kind)),
      )
      .map(({ component }) => component.file),
  ])
  // Compared without case, as macOS and Windows would open them.
  const reserved = [...controlPaths, stampFile, ...files.configFiles].map((path) => path.toLowerCase())
  const candidates = files.tree.files.filter(
    ({ path }) => !blocked.has(path) && !reserved.some((place) => isAtOrUnder(path.toLowerCase(), place)),
  )
  if (!scriptsOff) return candidates
  const wanted = loadable.filter((file) => file.allowed).map(({ path }) => path)
  const needed = await withReferenceFiles({ ...files.tree, files: candidates }, wanted)
  return candidates.filter(({ path }) => needed.has(path))
}

/** Each document gets a header written from what was reviewed, so that no other parser can find more in it. */
async function writeDocuments(
  permit: Permit,
  inView: ReadonlyMap<string, TreeFile>,
): Promise<Map<RelativePath, string>> {
  const { root } = permit.files.tree
  const documents = new Map<RelativePath, string>()
  const inHeaders = groupBy(permit.allowed, ({ component }) => component.within ?? [])
  for (const { component } of permit.allowed) {
    const file = inView.get(component.file)
    if (!file || !isDocumentKind(component.kind)) continue
    const bytes = await readFile(join(root, file.path))
    if (signature(file, bytes) !== permit.files.seal?.contents[file.path])
      throw changedSinceTrusted(permit, file.path)
    const hooks = hooksOf(inHeaders.get(component.id) ?? [])
    const fields = Object.entries(component.header ?? {}).filter(
      ([key]) => !permit.scriptsOff || knownHeaderKeys.has(key),
    )
    const header = { ...Object.fromEntries(fields), ...(hooks.length > 0 && { hooks: hookEventsOf(hooks) }) }
    documents.set(file.path, joinDocument(header, splitDocument(new TextDecoder().decode(bytes)).body))
  }
  for (const { kind, path, allowed } of await findLoadable(root, permit)) {
    const settings = kind === 'skills' && allowed ? await readCodexSettings(root, path) : undefined
    const file = settings && inView.get(settings.file)
    if (settings && file) documents.set(file.path, asJson(settings.kept))
  }
  return documents
}

function hooksOf(parts: readonly Part[]): Hook[] {
  return parts.map(({ definition }) => definition as Hook)
}

function configFiles(homes: Homes, permit: Permit): Table {
  const { plugin, files } = permit
  const moved = folderKinds.filter((kind) => files.folders[kind].join('\n') !== loadTable[kind].path)
  const manifest = {
    name: slug(plugin.name),
    version: plugin.version,
    description: plugin.description,
    ...Object.fromEntries(moved.map((kind) => [kind, files.folders[kind].map((path) => `./${path}`)])),
  }
  const configs = configKinds.map((kind) => [loadTable[kind].path, configOf(homes, kind, permit)])
  return { [claudeManifest]: manifest, ...Object.fromEntries(configs.filter(([, config]) => config)) }
}

/** Nothing where no component of the kind is allowed. */
function configOf(homes: Homes, kind: ConfigKind, { plugin, allowed }: Permit): unknown {
  const parts = allowed.filter(({ component }) => component.kind === kind && !component.within)
  if (parts.length === 0) return undefined
  if (kind === 'hooks') return hooksFileOf(hooksOf(parts))
  return configFormats[kind].write(
    parts.map(({ component: { name }, definition }) => [
      name,
      // The supervisor owns the processes of MCP servers, so an agent is given only the way to the gateway.
      kind === 'mcpServers'
        ? connectEntry(homes, '--server', serverId(name), '--plugin', plugin.key)
        : definition,
    ]),
  )
}

function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}
