import type { Kind } from '#shared/components.ts'
import { type RelativePath, relativePath } from './relative-path.ts'

type Agent = 'Claude Code' | 'Codex' | 'Grok Build'

interface Row {
  /** Where agents look, unless the manifest names another place under the kind's own name. */
  path: RelativePath
  effect: 'runs code' | 'instructs the model' | 'changes the look'
  agents: readonly Agent[]
}

/** Each matching file in a folder is one component. */
interface FolderRow extends Row {
  /** A view gets a document with a header that we wrote, and a file as it is. */
  form: 'document' | 'file'
  fileName: RegExp
  inSubfolders: boolean
}

/** One JSON file lists the components. A view gets one that we wrote. */
interface ConfigRow extends Row {
  form: 'config'
}

const all = ['Claude Code', 'Codex', 'Grok Build'] as const
const claude = ['Claude Code'] as const
const claudeAndGrok = ['Claude Code', 'Grok Build'] as const
const markdown = {
  form: 'document',
  effect: 'instructs the model',
  fileName: /\.md$/i,
  inSubfolders: true,
} as const
const config = { form: 'config', effect: 'runs code' } as const

/**
 * What agents are known to load from a plugin without being asked. The review, the switches, the view, its drift
 * check and `validate` take their kinds and places from here. A new row also needs its kind and noun in
 * `shared/components.ts`, a look in the window, and for a config file an entry in `configFormats`.
 */
export const loadTable = {
  skills: { ...markdown, path: relativePath('skills'), fileName: /^skill\.md$/i, agents: all },
  commands: { ...markdown, path: relativePath('commands'), agents: all },
  agents: { ...markdown, path: relativePath('agents'), agents: claudeAndGrok },
  outputStyles: { ...markdown, path: relativePath('output-styles'), agents: claude },
  bin: {
    form: 'file',
    effect: 'runs code',
    path: relativePath('bin'),
    fileName: /./,
    inSubfolders: false,
    agents: claude,
  },
  workflows: {
    form: 'file',
    effect: 'runs code',
    path: relativePath('workflows'),
    fileName: /\.[cm]?[jt]s$/i,
    inSubfolders: true,
    agents: claude,
  },
  themes: {
    form: 'file',
    effect: 'changes the look',
    path: relativePath('themes'),
    fileName: /\.json$/i,
    inSubfolders: true,
    agents: claude,
  },
  hooks: { ...config, path: relativePath('hooks/hooks.json'), agents: all },
  mcpServers: { ...config, path: relativePath('.mcp.json'), agents: all },
  lspServers: { ...config, path: relativePath('.lsp.json'), agents: claudeAndGrok },
  monitors: { ...config, path: relativePath('monitors/monitors.json'), agents: claude },
  settings: { ...config, path: relativePath('settings.json'), agents: claude },
  apps: { ...config, effect: 'instructs the model', path: relativePath('.app.json'), agents: ['Codex'] },
} satisfies Record<Exclude<Kind, 'scripts'>, FolderRow | ConfigRow>

export type LoadedKind = keyof typeof loadTable
type KindOfForm<Form> = {
  [K in LoadedKind]: (typeof loadTable)[K]['form'] extends Form ? K : never
}[LoadedKind]
export type DocumentKind = KindOfForm<'document'>
export type FolderKind = KindOfForm<'document' | 'file'>
export type ConfigKind = KindOfForm<'config'>

export const loadedKinds = Object.keys(loadTable) as LoadedKind[]
export const folderKinds = loadedKinds.filter((kind): kind is FolderKind => loadTable[kind].form !== 'config')
export const configKinds = loadedKinds.filter((kind): kind is ConfigKind => loadTable[kind].form === 'config')

export function isDocumentKind(kind: Kind): kind is DocumentKind {
  return kind !== 'scripts' && loadTable[kind].form === 'document'
}

export function effectOf(kind: Kind): Row['effect'] {
  return kind === 'scripts' ? 'runs code' : loadTable[kind].effect
}

export function isLoadedBy(agent: string, kind: Kind): boolean {
  return kind === 'scripts' || loadTable[kind].agents.some((name) => name === agent)
}

export const claudeManifest = relativePath('.claude-plugin/plugin.json')
export const grokManifest = relativePath('.grok-plugin/plugin.json')
export const codexManifest = relativePath('.codex-plugin/plugin.json')
/** In the order in which Grok tries them. */
export const manifestFilesOfGrok = [relativePath('plugin.json'), grokManifest, claudeManifest]
export const manifestFiles = [...manifestFilesOfGrok, codexManifest]

/** Where a view holds documents that have no file of their own in the plugin. Only we write there. */
export const generatedFolders = {
  /** The commands that a manifest names itself. */
  commands: relativePath('.gatehouse-commands'),
  /** The skills that Codex makes of commands. */
  skills: relativePath('.codex-plugin/migrated-command-skills'),
} satisfies Partial<Record<FolderKind, RelativePath>>

/** Claude Code loads this as the one skill of a plugin that has no `skills` folder. */
export const rootSkill = relativePath('SKILL.md')

/** Where a skill customarily keeps the files that it tells the model to read. */
export const referenceFolders = ['references', 'reference', 'assets', 'templates', 'examples']

/** What tells an agent which components to load. In a view, each is written by us or absent. */
export const controlPaths: readonly RelativePath[] = [
  ...manifestFiles,
  ...configKinds.map((kind) => loadTable[kind].path),
  ...[
    '.claude-plugin/marketplace.json',
    '.grok-plugin/marketplace.json',
    '.cursor-plugin/plugin.json',
    'hooks.json',
  ].map(relativePath),
]

/** Where agents look for a kind, whatever the manifest declares. */
export function defaultPaths(kind: FolderKind): RelativePath[] {
  return kind === 'skills' ? [loadTable.skills.path, rootSkill] : [loadTable[kind].path]
}

/** Every place in a view from which an agent may load a kind, given the plugin's own `folders` for it. */
export function placesInView(kind: FolderKind, folders: readonly RelativePath[]): RelativePath[] {
  const generated = kind === 'skills' || kind === 'commands' ? [generatedFolders[kind]] : []
  return [...new Set([...folders, ...defaultPaths(kind), ...generated])]
}

/** The keys of a document's header that are known to start nothing. With scripts off, a view has no others. */
export const knownHeaderKeys: ReadonlySet<string> = new Set(
  `name description when_to_use when-to-use argument-hint arguments allowed-tools disallowed-tools user-invocable
  disable-model-invocation hide-from-slash-command-tool model effort context agent background paths
  tools disallowedTools maxTurns skills memory isolation color initialPrompt omitClaudeMd permissionMode promptMode
  capabilityMode mcpInheritance keep-coding-instructions force-for-plugin
  title version author license homepage category tags keywords compatibility metadata`.split(/\s+/),
)
