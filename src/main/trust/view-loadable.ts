import type { Kind } from '#shared/components.ts'
import { codexSettingsPath } from '../manifest/codex-settings.ts'
import { findLoadedFiles, type LoadedFile } from '../manifest/find-files.ts'
import { type FolderKind, folderKinds, isDocumentKind, placesInView } from '../manifest/load-table.ts'
import { namedCommandOf } from '../manifest/named-commands.ts'
import type { RelativePath } from '../manifest/relative-path.ts'
import type { Permit } from './gates.ts'

export type Loadable = LoadedFile & { kind: FolderKind; allowed: boolean }

/** Every file in `root`, the plugin's own or a view of it, that an agent could load, and whether it may. */
export async function findLoadable(root: string, { files, allowed }: Permit): Promise<Loadable[]> {
  const approved = new Set(
    allowed.filter((part) => !namedCommandOf(part)).map(({ component: { kind, file } }) => `${kind} ${file}`),
  )
  const lists = folderKinds.map(async (kind) => {
    const paths = placesInView(kind, files.folders[kind])
    return (await findLoadedFiles(root, kind, paths, { everywhere: true })).map((file) => ({
      ...file,
      kind,
      allowed: approved.has(`${kind} ${isDocumentKind(kind) ? file.real : file.path}`),
    }))
  })
  return (await Promise.all(lists)).flat()
}

/** Where an agent looks for more beside these documents. In a view, each such file is written by us or absent. */
export function companionsOf(documents: readonly { kind: Kind; path: string }[]): RelativePath[] {
  return documents.filter(({ kind }) => kind === 'skills').map(({ path }) => codexSettingsPath(path))
}
