import { type Command, listCommands } from '../manifest/commands.ts'
import { controlPaths, folderKinds, generatedFolders, isDocumentKind } from '../manifest/load-table.ts'
import { namedCommandOf } from '../manifest/named-commands.ts'
import { isAtOrUnder, type RelativePath, relativePath } from '../manifest/relative-path.ts'
import type { TreeFile } from '../manifest/tree.ts'
import { fingerprint } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'
import { withReferenceFiles } from './reference-files.ts'
import { asJson, configFiles, manifestsOf, writeCodexSettings } from './view-configs.ts'
import { approvedReader, placeDocuments, placeNamedCommands, writeDocuments } from './view-documents.ts'
import { findLoadable, type Loadable } from './view-loadable.ts'

export interface ViewPlan {
  copied: TreeFile[]
  generated: Map<RelativePath, string>
  /** As `KIND PATH`, the documents that are written elsewhere than in their own file, as in place of a link. */
  relocated: Set<string>
}

/** For the copy of an agent that loads no commands: the skills that stand for them. */
export type CommandsAsSkills = (commands: readonly Command[]) => { path: RelativePath; text: string }[]

export const stampFile = relativePath('.gatehouse-view.json')
const viewFormat = 4

/** A permit never changes, and each reload asks for the id of every one several times. */
const planIds = new WeakMap<Permit, string>()

/** Changes whenever the view would. */
export function planId(permit: Permit): string {
  const { files, allowed, plugin, scriptsOff, rights, options } = permit
  const id =
    planIds.get(permit) ??
    fingerprint([
      viewFormat,
      files.contentDigest?.digest,
      plugin.name,
      scriptsOff,
      allowed.map(({ component }) => component.id),
      ...(rights ? ['sandboxed'] : []),
      ...Object.entries(options),
    ])
  planIds.set(permit, id)
  return id
}

/** Decides what a view holds: the allowed components, the files they may need, and nothing else that loads. */
export async function planView(homes: Homes, permit: Permit, asSkills?: CommandsAsSkills): Promise<ViewPlan> {
  const loadable = await findLoadable(permit.files.tree.root, permit)
  const files = await filesOfView(permit, loadable)
  const inView = new Set<string>(files.map(({ path }) => path))
  const placed = [
    ...placeDocuments(permit, loadable).filter(({ path }) => inView.has(path)),
    ...placeNamedCommands(permit),
  ]
  const documents = new Map([
    ...(await writeDocuments(homes, permit, placed)),
    ...(await writeCodexSettings(permit, loadable, inView)),
  ])
  const skills = asSkills?.(await listCommands(permit.files, permit.allowed, approvedReader(permit))) ?? []
  const configs = Object.entries({
    ...manifestsOf(permit, loadable, [...inView, ...documents.keys()]),
    ...configFiles(homes, permit),
    [stampFile]: { version: viewFormat, id: planId(permit) },
  })
  return {
    copied: files.filter(({ path }) => !documents.has(path)),
    generated: new Map([
      ...documents,
      ...skills.map(({ path, text }) => [path, text] as const),
      ...configs.map(([path, value]) => [relativePath(path), asJson(value)] as const),
    ]),
    relocated: new Set([
      ...placed
        .filter(({ component, path }) => path !== component.file)
        .map(({ component, path }) => `${component.kind} ${path}`),
      // Every kind whose folder holds such a skill would find it.
      ...skills.flatMap(({ path }) => folderKinds.map((kind) => `${kind} ${path}`)),
    ]),
  }
}

/**
 * With scripts on, a plugin's code may need any of its files, so only what would load is left out. With scripts
 * off, a file must be needed by something allowed, which keeps out whatever agents learn to load later.
 */
async function filesOfView(permit: Permit, loadable: readonly Loadable[]): Promise<TreeFile[]> {
  const { files, allowed, scriptsOff } = permit
  const isAllowed = new Set(allowed)
  const allowedDocuments = new Set(
    loadable.filter((file) => file.allowed && isDocumentKind(file.kind)).map(({ real }) => real as string),
  )
  const blocked = new Set<string>([
    ...loadable.filter((file) => !file.allowed).map(({ entry }) => entry),
    ...files.parts
      .filter((part) => {
        const { kind, file } = part.component
        return (
          !isAllowed.has(part) &&
          (kind === 'scripts' || (isDocumentKind(kind) && !allowedDocuments.has(file)))
        )
      })
      .map(({ component }) => component.file),
  ])
  // Compared without case, as macOS and Windows would open them.
  const reserved = [...controlPaths, ...Object.values(generatedFolders), stampFile, ...files.configFiles].map(
    (path) => path.toLowerCase(),
  )
  const candidates = files.tree.files.filter(
    ({ path }) => !blocked.has(path) && !reserved.some((place) => isAtOrUnder(path.toLowerCase(), place)),
  )
  if (!scriptsOff) return candidates
  const sources = allowed.flatMap((part) => {
    const named = namedCommandOf(part)
    return named && named.content === undefined ? part.component.file : []
  })
  const wanted = [...loadable.filter((file) => file.allowed).map(({ path }) => path), ...sources]
  // The file of a named command may have to stay out, and still name others that it needs.
  const readable = new Set([...candidates, ...files.tree.files.filter(({ path }) => sources.includes(path))])
  const needed = await withReferenceFiles({ ...files.tree, files: [...readable] }, wanted)
  return candidates.filter(({ path }) => needed.has(path))
}
