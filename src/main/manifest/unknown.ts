import { isTable, type Table } from '../storage/documents.ts'
import { agentPluginsServers } from './dialects.ts'
import { controlPaths, defaultPaths, folderKinds, loadedKinds, referenceFolders } from './load-table.ts'
import type { PluginContent } from './read-plugin.ts'

/** Manifest keys that only describe the plugin, or that Gatehouse acts on by itself. */
const descriptiveKeys = new Set(
  `$schema name displayName version description author homepage repository license keywords category tags icon
  logo interface metadata privacyPolicyUrl userConfig dependencies extensions experimental file`.split(/\s+/),
)
const repositoryFile = /^(?:readme|licen[cs]e|changelog|contributing|notice|security|code_of_conduct|\.git)/i

/** The keys of a manifest that the load table has no row for. A view's manifest has none of them. */
export function unknownManifestKeys({ experimental, ...manifest }: Table): string[] {
  const isUnknown = (key: string): boolean => key === 'bin' || !loadedKinds.some((kind) => kind === key)
  return [
    ...Object.keys(manifest).filter((key) => isUnknown(key) && !descriptiveKeys.has(key)),
    ...Object.keys(isTable(experimental) ? experimental : {})
      .filter(isUnknown)
      .map((key) => `experimental.${key}`),
  ]
}

/** Files that are named as an agent's config is, and from which the plugin's dialect loads nothing. */
export function unloadedConfigs({ tree, configFiles, replacedFiles }: PluginContent): string[] {
  const strays = tree.files
    .map(({ path }) => path)
    .filter((path) => (path === agentPluginsServers || path === 'hooks.json') && !configFiles.includes(path))
  return [...replacedFiles, ...strays]
}

/** What a plugin holds that no component accounts for, so that the review can say so. */
export function unknownContent(content: PluginContent): string[] {
  const { tree, manifest, parts, folders, configFiles, passedOver } = content
  const topOf = (path: string): string => path.slice(0, path.indexOf('/') + 1) || path
  const listed = new Set(parts.map(({ component }) => component.file))
  const places = folderKinds.flatMap((kind) => [...defaultPaths(kind), ...folders[kind]])
  const known = new Set(
    [
      ...controlPaths,
      ...referenceFolders.map((folder) => `${folder}/`),
      ...places.flatMap((path) => [path, `${path}/`]),
    ].map(topOf),
  )
  const unused = configFiles.filter((file) => !listed.has(file) && controlPaths.includes(file))
  const others = tree.files
    .filter(({ path }) => !listed.has(path) && !configFiles.includes(path))
    .map(({ path }) => topOf(path))
    .filter((top) => !known.has(top) && !repositoryFile.test(top))
  const keys = unknownManifestKeys(manifest ?? {}).map((key) => `${manifest?.file}: ${key}`)
  return [...keys, ...passedOver.map(({ file, kind }) => `${file}: ${kind}`), ...unused, ...new Set(others)]
}
