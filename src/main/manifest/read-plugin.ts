import { posix } from 'node:path'
import { msg, type Translatable, warningFields } from '#shared/i18n/translatable.ts'
import { fingerprint } from '../storage/hash.ts'
import { configFormats, entryPart } from './config-entries.ts'
import { type Dependency, parseDependencies } from './dependencies.ts'
import {
  catalogFile,
  findPassedOver,
  type PassedOver,
  placesByDialect,
  placesForClaude,
  placesForGrok,
} from './dialects.ts'
import { readDocument } from './documents.ts'
import { findLoadedFiles, type LoadedFile } from './find-files.ts'
import { parseHooksFile } from './hooks.ts'
import { checkEntryCount, Layout } from './layout.ts'
import {
  claudeManifest,
  configKinds,
  effectOf,
  type FolderKind,
  folderKinds,
  isDocumentKind,
  loadTable,
  manifestFiles,
  manifestFilesOfGrok,
  rootSkill,
} from './load-table.ts'
import { type Declarations, type Manifest, readManifest, readManifests } from './manifest.ts'
import { readNamedCommands } from './named-commands.ts'
import { createPart, type Part } from './part.ts'
import { type RelativePath, resolveInside } from './relative-path.ts'
import { findScripts } from './scripts.ts'
import { readTree, type Tree } from './tree.ts'

export interface PluginContent {
  tree: Tree
  manifest: Manifest | undefined
  options: NonNullable<Manifest['userConfig']>
  dependencies: Dependency[]
  passedOver: PassedOver[]
  parts: Part[]
  folders: Record<FolderKind, RelativePath[]>
  configFiles: RelativePath[]
  /** Those among them that lie in a default place, and that the manifest replaces. */
  replacedFiles: RelativePath[]
  warnings: string[]
  translatableWarnings: Translatable[]
}

export interface ReadOptions {
  /** What the plugin's catalog entry declares. */
  declared?: Declarations
  /** Claude Code loads this folder by itself, so all that it may find there is listed beside what Grok would. */
  loadedByClaude?: boolean
  /** Grok loads this folder by itself, and goes by its own rules whatever the manifest's dialect. */
  loadedByGrok?: boolean
  skipped?: readonly string[]
}

/** Reads the plugin in the canonical folder `root`. Runs nothing, and refuses one that reaches outside it. */
export async function readPlugin(root: string, options: ReadOptions = {}): Promise<PluginContent> {
  const tree = await readTree(root, options.skipped)
  const byAgent = options.loadedByClaude || options.loadedByGrok
  // What a broken manifest would make Claude Code load is not known, even behind one that can be read.
  if (options.loadedByClaude) await readManifest(root, [claudeManifest])
  return readComponents(
    tree,
    await readManifests(root, byAgent ? manifestFilesOfGrok : manifestFiles),
    options,
  )
}

export async function readComponents(
  tree: Tree,
  manifests: readonly Manifest[],
  { declared = {}, loadedByClaude = false, loadedByGrok = false }: ReadOptions = {},
): Promise<PluginContent> {
  const { root } = tree
  const [manifest] = manifests
  const has = (wanted: string): boolean => tree.files.some(({ path }) => path === wanted)
  const declaring = { manifests, entry: declared, has }
  const placesOf = loadedByClaude ? placesForClaude : loadedByGrok ? placesForGrok : placesByDialect
  const layout = new Layout(root, (kind) => placesOf(kind, declaring))

  const folders = {} as PluginContent['folders']
  const inFolders: Part[] = []
  for (const kind of folderKinds) {
    const { paths, tables } = await layout.folders(kind)
    const named = await readNamedCommands(root, tables, layout)
    folders[kind] = [...new Set([...paths, ...named.folders])]
    const flat =
      kind === 'skills' &&
      layout.isDefault(kind) &&
      (await resolveInside(root, loadTable.skills.path)) === undefined
    const taken = new Set(named.parts.map(({ component }) => component.file))
    const found = (await findLoadedFiles(root, kind, flat ? [rootSkill] : folders[kind])).filter(
      ({ real }) => !taken.has(real),
    )
    inFolders.push(...named.parts, ...(await readFiles(root, kind, found, layout, manifest?.name)))
  }
  const inConfigs: Part[] = []
  for (const kind of configKinds) {
    inConfigs.push(
      ...(kind === 'hooks' ? await readHooks(layout) : await readEntries(kind, layout, loadedByClaude)),
    )
  }
  // Hooks are numbered in this order, and those of the hooks file keep their numbers whatever headers hold.
  const parts = [
    ...inFolders.filter(({ component }) => !component.within),
    ...inConfigs,
    ...inFolders.filter(({ component }) => component.within),
    ...(await findScripts(tree)),
  ]

  const dependencies: Dependency[] = []
  for (const source of [...manifests, { ...declared, file: catalogFile }])
    dependencies.push(...((await layout.tolerate(() => parseDependencies(source, source.file))) ?? []))

  const { warnings, configFiles } = layout
  if (
    !parts.some(({ component }) => component.kind === 'hooks') &&
    tree.files.some(({ path }) => /^hooks\/(?!readme).*\.md$/i.test(path))
  ) {
    warnings.push(msg('hooks/ describes its hooks in Markdown, which agents do not load.'))
  }
  return {
    tree,
    manifest,
    // Only Claude Code's manifest has these, and it need not be the first.
    options: { ...layout.bundleOptions, ...manifests.find(({ userConfig }) => userConfig)?.userConfig },
    dependencies,
    passedOver: placesOf === placesByDialect ? findPassedOver(declaring) : [],
    parts: withUniqueNames(parts),
    folders,
    configFiles: [...configFiles],
    replacedFiles: layout.replacedFiles,
    ...warningFields(warnings),
  }
}

async function readFiles(
  root: string,
  kind: FolderKind,
  found: readonly LoadedFile[],
  layout: Layout,
  pluginName: string | undefined,
): Promise<Part[]> {
  if (!isDocumentKind(kind)) return found.map((file) => filePart(kind, file))
  const parts: Part[] = []
  for (const file of new Map(found.map((document) => [document.real, document])).values()) {
    parts.push(...((await layout.tolerate(() => readDocument(root, kind, file, { pluginName }))) ?? []))
  }
  return parts
}

/** Known by the path at which it is loaded, since a program that `bin/` links to may have other uses. */
function filePart(kind: FolderKind, { path, real }: LoadedFile): Part {
  const needsScripts = effectOf(kind) === 'runs code'
  const name = kind === 'bin' ? posix.basename(path) : posix.parse(path).name
  return createPart({ kind, name, file: path, runs: needsScripts ? real : undefined, needsScripts })
}

async function readHooks(layout: Layout): Promise<Part[]> {
  let parts: Part[] = []
  for (const { document, file, takesEvents } of await layout.configs('hooks')) {
    await layout.tolerate(() => {
      const more = parseHooksFile(document, file)
      checkEntryCount(parts.length + more.length, file)
      const taken = new Set(takesEvents ? more.map(({ component }) => component.name) : [])
      parts = [
        ...parts.filter(({ component }) => component.file === file || !taken.has(component.name)),
        ...more,
      ]
    })
  }
  return parts
}

/** The first entry of a name is the component. `reportDuplicates` is for an agent that may prefer a later one. */
async function readEntries(
  kind: keyof typeof configFormats,
  layout: Layout,
  reportDuplicates: boolean,
): Promise<Part[]> {
  const parts = new Map<string, Part>()
  for (const { document, file } of await layout.configs(kind)) {
    const entries = await layout.tolerate(() => {
      const listed = configFormats[kind].entries(document, file)
      checkEntryCount(parts.size + listed.length, file)
      return listed
    })
    for (const [name, definition] of entries ?? []) {
      const first = parts.get(name)
      if (first && (!reportDuplicates || fingerprint(first.definition) === fingerprint(definition))) continue
      const part = await layout.tolerate(() => entryPart(kind, name, definition, file))
      if (part && !first) parts.set(name, part)
      if (part && first)
        first.component.risks.push(
          `${file} defines it too, and Claude Code may use that: ${part.component.runs ?? part.component.description}`,
        )
    }
  }
  return [...parts.values()]
}

/** A person names a switch on the command line, so the second hook on an event becomes `Event#2`. */
function withUniqueNames(parts: Part[]): Part[] {
  const taken = new Set<string>()
  const counts = new Map<string, number>()
  return parts.map((part) => {
    const { kind, name: base } = part.component
    let count = counts.get(`${kind}:${base}`) ?? 0
    let name: string
    do name = ++count === 1 ? base : `${base}#${count}`
    while (taken.has(`${kind}:${name}`))
    counts.set(`${kind}:${base}`, count)
    taken.add(`${kind}:${name}`)
    return { ...part, component: { ...part.component, name } }
  })
}
