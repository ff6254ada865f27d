import { connectEntry } from '../config/launcher.ts'
import { serverId } from '../config/names.ts'
import { readCodexSettings } from '../manifest/codex-settings.ts'
import { configFormats } from '../manifest/config-entries.ts'
import { hooksFileOf } from '../manifest/hooks.ts'
import {
  claudeManifest,
  type ConfigKind,
  configKinds,
  folderKinds,
  generatedFolders,
  grokManifest,
  loadTable,
} from '../manifest/load-table.ts'
import { slug } from '../manifest/manifest.ts'
import { isAtOrUnder, type RelativePath } from '../manifest/relative-path.ts'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { Permit } from './gates.ts'
import { entryInView, hooksInView } from './view-hooks.ts'
import type { Loadable } from './view-loadable.ts'

export async function writeCodexSettings(
  { files }: Permit,
  loadable: readonly Loadable[],
  inView: ReadonlySet<string>,
): Promise<Map<RelativePath, string>> {
  const written = new Map<RelativePath, string>()
  for (const { kind, path, allowed } of loadable) {
    const settings = kind === 'skills' && allowed ? await readCodexSettings(files.tree.root, path) : undefined
    if (settings && inView.has(settings.file)) written.set(settings.file, asJson(settings.kept))
  }
  return written
}

/** `paths` are those of the view's files. Claude Code reports a declared place that is not among them as an error. */
export function manifestsOf(
  { plugin, files }: Permit,
  loadable: readonly Loadable[],
  paths: readonly string[],
): Table {
  const asDeclared = (places: readonly string[]): string[] => [...new Set(places)].map((path) => `./${path}`)
  const moved = folderKinds.flatMap((kind) => {
    const places = [
      ...files.folders[kind],
      ...(kind === 'commands' ? [generatedFolders.commands] : []),
    ].filter(
      // A place may also be reached through a link.
      (place) => paths.some((path) => isAtOrUnder(path, place) || isAtOrUnder(place, path)),
    )
    return places.every((place) => place === loadTable[kind].path)
      ? []
      : [[kind, asDeclared(places)] as const]
  })
  const manifest: Table = {
    name: slug(plugin.name),
    version: plugin.version,
    description: plugin.description,
    ...Object.fromEntries(moved),
  }
  if (!manifest.agents) return { [claudeManifest]: manifest }
  // Claude Code takes only `.md` files for `agents`, and refuses the plugin for all else. Grok takes only folders.
  const agents = loadable
    .filter(({ kind, allowed }) => kind === 'agents' && allowed)
    .map(({ entry }) => entry)
  return {
    [grokManifest]: manifest,
    [claudeManifest]: { ...manifest, agents: asDeclared(agents.filter((path) => path.endsWith('.md'))) },
  }
}

export function configFiles(homes: Homes, permit: Permit): Table {
  const configs = configKinds.map((kind) => [loadTable[kind].path, configOf(homes, kind, permit)])
  return Object.fromEntries(configs.filter(([, config]) => config))
}

/** Nothing where no component of the kind is allowed. */
function configOf(homes: Homes, kind: ConfigKind, permit: Permit): unknown {
  const { plugin, allowed } = permit
  const parts = allowed.filter(({ component }) => component.kind === kind && !component.within)
  if (parts.length === 0) return undefined
  if (kind === 'hooks') return hooksFileOf(hooksInView(homes, permit, parts))
  return configFormats[kind].write(
    parts.map((part) => [
      part.component.name,
      // The supervisor owns the processes of MCP servers, so an agent is given only the way to the gateway.
      kind === 'mcpServers'
        ? connectEntry(homes, '--server', serverId(part.component.name), '--plugin', plugin.key)
        : entryInView(homes, permit, part),
    ]),
  )
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}
