import { isTable, type Table } from '../storage/documents.ts'
import { fingerprint } from '../storage/hash.ts'
import {
  claudeManifest,
  codexManifest,
  isLoadedBy,
  type LoadedKind,
  loadedKinds,
  loadTable,
} from './load-table.ts'
import type { Declarations, Manifest } from './manifest.ts'
import { type RelativePath, relativePath } from './relative-path.ts'

/** How the agent that a manifest was written for reads it. */
interface Dialect {
  agent: string
  /** Whether the default place still loads beside what is declared. */
  keepsDefault: (kind: LoadedKind, declared: readonly unknown[]) => boolean
}

const addedByClaude: readonly LoadedKind[] = ['skills', 'hooks', 'mcpServers', 'lspServers']

const dialects = {
  grok: {
    agent: 'Grok Build',
    keepsDefault: (kind, declared) => loadTable[kind].form === 'config' && !declared.some(isPath),
  },
  claude: { agent: 'Claude Code', keepsDefault: (kind) => addedByClaude.includes(kind) },
  codex: { agent: 'Codex', keepsDefault: () => false },
  /** Codex alone reads the servers of this format. Grok reads the same manifest, and loads the default places. */
  agentPlugins: { agent: 'Codex', keepsDefault: () => true },
} satisfies Record<string, Dialect>

const agentPluginsSchema = 'https://agent-plugins.org/schemas/'
export const agentPluginsServers = relativePath('mcp.json')
export const catalogFile = relativePath('marketplace.json')

/** A path or inline settings, and the file that declares them. Without a file, the kind's default place. */
export interface Place {
  item: unknown
  file?: RelativePath
  /** For hooks: the events that it names are taken from it alone. */
  takesEvents?: boolean
}

/** What a manifest for `agent` declares, where another manifest of the plugin is followed instead. */
export interface PassedOver {
  agent: string
  file: RelativePath
  kind: LoadedKind
}

export interface Declaring {
  /** In the order of `manifestFiles`. */
  manifests: readonly Manifest[]
  /** What the plugin's catalog entry declares. */
  entry: Declarations
  /** The paths of the plugin's files. */
  has: (path: string) => boolean
}

interface Source {
  dialect: Dialect
  file: RelativePath
  declarations: Declarations
}

/** The paths and inline settings that a manifest gives for a kind. Nothing if it does not speak of that kind. */
export function declaredFor(kind: LoadedKind, declarations: Declarations): unknown[] | undefined {
  if (kind === 'bin') return undefined
  const { [kind]: declared, experimental } = declarations
  const given = [declared, isTable(experimental) ? experimental[kind] : undefined]
  return given.some((value) => value !== undefined) ? given.flatMap((value) => value ?? []) : undefined
}

/** Where a kind is loaded from, highest first, by the rules of the agent that the plugin was written for. */
export function placesByDialect(kind: LoadedKind, declaring: Declaring): Place[] {
  const sources = sourcesOf(declaring)
  // Where Claude Code's manifest is silent, its author has still chosen: the default place.
  const source =
    sources.find(
      ({ dialect, declarations }) =>
        declaredFor(kind, declarations) || (dialect === dialects.claude && isLoadedBy(dialect.agent, kind)),
    ) ?? sources[0]
  const { entry } = declaring
  if (source && source.dialect !== dialects.claude)
    return placesIn(kind, { ...source, declarations: overlay(kind, source.declarations, entry) })

  // An entry adds to what Claude Code would load without it, or stands for a manifest that is missing.
  const own = source ? placesIn(kind, source) : [defaultPlace(kind)]
  const added = declaredPlaces(kind, entry, catalogFile)
  if (kind === 'skills' && dividesSkills(added, declaring))
    return [...own.filter(({ file }) => file), ...added]
  if (kind === 'hooks')
    return filesFirst([...own, ...added.map((place) => ({ ...place, takesEvents: !isPath(place.item) }))])
  if (loadTable[kind].form !== 'config') return filesFirst([...added, ...own])
  // Of two entries with one name, the one that is declared last wins.
  const [declared, fallback] = [own.filter(({ file }) => file), own.filter(({ file }) => !file)]
  return source
    ? [...declared.toReversed(), ...fallback, ...added.toReversed()]
    : [...added.toReversed(), ...fallback]
}

/** For a folder that Grok loads by itself, which has one set of rules for every manifest. */
export function placesForGrok(kind: LoadedKind, { manifests: [manifest], entry }: Declaring): Place[] {
  const declarations = overlay(kind, manifest ?? {}, entry)
  return placesIn(kind, { dialect: dialects.grok, file: manifest?.file ?? catalogFile, declarations })
}

/** For a folder that Claude Code loads by itself, and Grok may too: every place that either could find. */
export function placesForClaude(kind: LoadedKind, { manifests, entry }: Declaring): Place[] {
  const read = manifests.filter(({ file }, index) => index === 0 || file === claudeManifest)
  return filesFirst([
    ...read.flatMap((manifest) => declaredPlaces(kind, manifest, manifest.file)),
    ...declaredPlaces(kind, entry, catalogFile),
    defaultPlace(kind),
  ])
}

/** One view serves every agent, so of manifests that disagree about a kind only one is followed. */
export function findPassedOver(declaring: Declaring): PassedOver[] {
  const sources = sourcesOf(declaring)
  if (sources.length < 2) return []
  const identity = (item: unknown): string => (isPath(item) ? plainPath(item) : fingerprint(item))
  return loadedKinds.flatMap((kind) => {
    const followed = new Set(placesByDialect(kind, declaring).map(({ item }) => identity(item)))
    return sources
      .filter(({ declarations }) =>
        declaredFor(kind, declarations)?.some((item) => !followed.has(identity(item))),
      )
      .map(({ dialect: { agent }, file }) => ({ agent, file, kind }))
  })
}

function sourcesOf({ manifests, has }: Declaring): Source[] {
  const sourceOf = (dialect: Dialect, manifest: Manifest | undefined): Source[] =>
    manifest ? [{ dialect, file: manifest.file, declarations: manifest }] : []
  const forClaude = manifests.find(({ file }) => file === claudeManifest)
  const forCodex = manifests.find(({ file }) => file === codexManifest)
  const forGrok = manifests.find((manifest) => manifest !== forClaude && manifest !== forCodex)
  const sources = [...sourceOf(dialects.grok, forGrok), ...sourceOf(dialects.claude, forClaude)]
  if (!forGrok || !String(forGrok.$schema).startsWith(agentPluginsSchema))
    return [...sources, ...sourceOf(dialects.codex, forCodex)]

  // That format fixes where skills and servers are, and leaves the other kinds to an extension.
  const { extensions, file } = forGrok
  const extension = isTable(extensions) ? extensions['com.openai'] : undefined
  const { hooks, apps }: Declarations = isTable(extension) ? extension : (forCodex ?? {})
  const mcpServers = has(agentPluginsServers) ? agentPluginsServers : undefined
  return [...sources, { dialect: dialects.agentPlugins, file, declarations: { hooks, apps, mcpServers } }]
}

/** What the two say of one kind, where the entry replaces the manifest. The rest, which may be large, is not copied. */
function overlay(kind: LoadedKind, manifest: Table, entry: Table): Declarations {
  return Object.fromEntries(
    [kind, 'experimental'].map((key) => [key, (key in entry ? entry : manifest)[key]]),
  )
}

function placesIn(kind: LoadedKind, { dialect, file, declarations }: Source): Place[] {
  const declared = declaredFor(kind, declarations)
  const places = declaredPlaces(kind, declarations, file)
  if (declared && !dialect.keepsDefault(kind, declared))
    return dialect === dialects.grok ? filesFirst(places) : places
  return dialect === dialects.claude ? [...places, defaultPlace(kind)] : [defaultPlace(kind), ...places]
}

/** Several entries may share one folder, such as the marketplace's own, and each take some of its skills. */
function dividesSkills(declared: readonly Place[], { manifests, has }: Declaring): boolean {
  const inDefault = ({ item }: Place): boolean =>
    isPath(item) && plainPath(item).startsWith(`${loadTable.skills.path}/`)
  return (
    declared.length > 0 &&
    (has('.claude-plugin/marketplace.json') || (manifests.length === 0 && declared.every(inDefault)))
  )
}

/** The order in which hooks are numbered: declared files, the default one, and then what is inline. */
function filesFirst(places: readonly Place[]): Place[] {
  const rank = ({ item, file }: Place): number => (!file ? 1 : isPath(item) ? 0 : 2)
  return places.toSorted((a, b) => rank(a) - rank(b))
}

function declaredPlaces(kind: LoadedKind, declarations: Declarations, file: RelativePath): Place[] {
  return (declaredFor(kind, declarations) ?? []).map((item) => ({ item, file }))
}

function defaultPlace(kind: LoadedKind): Place {
  return { item: loadTable[kind].path }
}

function isPath(item: unknown): item is string {
  return typeof item === 'string'
}

function plainPath(written: string): string {
  return written
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.')
    .join('/')
}
