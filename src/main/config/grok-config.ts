import { join } from 'node:path'
import { z } from 'zod'
import { check, isTable, parseToml, type Table } from '../storage/documents.ts'
import { readText } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { updateTomlFile } from '../storage/toml-file.ts'
import { type SystemFolders, systemFolders } from './policy/system-folders.ts'

const names = z.array(z.string()).default([])
const vendor = z.object({ mcps: z.boolean().optional() }).prefault({})

/** The keys we read. Servers and sources are checked one by one later, so that a bad one spoils no other. */
export const grokConfigSchema = z.object({
  mcp_servers: z.record(z.string(), z.unknown()).default({}),
  disabled_mcp_servers: names,
  disabled_mcp_tools: z.record(z.string(), z.array(z.string())).default({}),
  mcp: z.object({ startup_timeout_sec: z.number().positive().optional() }).prefault({}),
  features: z.object({ mcp_auto_restart: z.boolean().optional() }).prefault({}),
  compat: z.object({ claude: vendor, cursor: vendor }).prefault({}),
  claude_compat: z.object({ imported: z.boolean().optional() }).prefault({}),
  plugins: z
    .object({ enabled: names, disabled: names, paths: names, install_dir: z.string().optional() })
    .prefault({}),
  marketplace: z
    .object({ sources: z.array(z.unknown()).default([]), require_sha: z.boolean().optional() })
    .prefault({}),
})

export type GrokConfig = z.infer<typeof grokConfigSchema> & {
  /** For each server, the layer to look at: the user's own file if it has a part in it. */
  serverFiles: Map<string, string>
}

export function userConfigFile(homes: Homes): string {
  return join(homes.grok, 'config.toml')
}

export function configLockFile(homes: Homes): string {
  return join(homes.grok, '.config-init.lock')
}

/** Lowest first. */
export function configLayers(homes: Homes, system: SystemFolders): string[] {
  return [
    ...(system.grok ? [join(system.grok, 'managed_config.toml')] : []),
    join(homes.grok, 'managed_config.toml'),
    userConfigFile(homes),
    join(homes.grok, 'requirements.toml'),
    ...(system.grok ? [join(system.grok, 'requirements.toml')] : []),
  ]
}

export function emptyConfig(): GrokConfig {
  return { ...grokConfigSchema.parse({}), serverFiles: new Map() }
}

export function readGrokConfig(homes: Homes, system = systemFolders()): Promise<GrokConfig> {
  return readLayers(homes, configLayers(homes, system))
}

/** What the layers other than the user's own say. */
export function readManagedConfig(homes: Homes): Promise<GrokConfig> {
  const layers = configLayers(homes, systemFolders()).filter((file) => file !== userConfigFile(homes))
  return readLayers(homes, layers)
}

async function readLayers(homes: Homes, layers: readonly string[]): Promise<GrokConfig> {
  const serverFiles = new Map<string, string>()
  let merged: Table = {}
  let requiresSha = false
  for (const file of layers) {
    const layer = parseToml((await readText(file)) ?? '', file)
    const { mcp_servers: servers, marketplace } = check(grokConfigSchema, layer, file)
    requiresSha ||= marketplace.require_sha === true
    for (const name of Object.keys(servers)) {
      if (serverFiles.get(name) !== userConfigFile(homes)) serverFiles.set(name, file)
    }
    merged = mergeLayers(merged, layer)
  }
  // No layer can take back another's demand for pins.
  if (requiresSha) merged = mergeLayers(merged, { marketplace: { require_sha: true } })
  return { ...grokConfigSchema.parse(merged), serverFiles }
}

export function mergeLayers(lower: Table, upper: Table): Table {
  const overlaid = Object.entries(upper).map(([key, value]): [string, unknown] => {
    const below = lower[key]
    return [key, isTable(below) && isTable(value) ? mergeLayers(below, value) : value]
  })
  return { ...lower, ...Object.fromEntries(overlaid) }
}

export function updateGrokConfig(
  homes: Homes,
  change: (document: Table) => void,
  prepare?: (text: string) => string,
): Promise<void> {
  const file = userConfigFile(homes)
  const checked = (document: Table): void => {
    check(grokConfigSchema, document, file)
    change(document)
  }
  return updateTomlFile(file, configLockFile(homes), checked, prepare)
}

/** One of Grok's switches, where the environment outranks the file. */
export function flag(
  variable: string | undefined,
  configured: boolean | undefined,
  fallback: boolean,
): boolean {
  return variable ? !/^(0|false|no|off)$/i.test(variable) : (configured ?? fallback)
}
