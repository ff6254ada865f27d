import { basename, join } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import { attempt } from '#shared/errors.ts'
import { slug } from '../manifest/manifest.ts'
import { folderName, type Install } from '../marketplace/registry.ts'
import { canonicalOrResolved, isWithin } from '../storage/files.ts'
import { enablementOf, grokId, isWithinReach, limitOf } from './enablement.ts'
import { fileOptionsOf } from './plugin-files.ts'
import type { PluginReader } from './plugin-reader.ts'
import { type Candidate, isSameAgentInstall, type Plugin } from './plugin.ts'
import { findCandidates, type PluginSources } from './sources.ts'

/** Every plugin that is present, highest source first. Nothing of theirs runs. */
export async function discoverPlugins(
  sources: PluginSources,
  agentInstalls: readonly Candidate[],
  reader: PluginReader,
  knownInstalls: WeakMap<Install, Plugin>,
): Promise<Plugin[]> {
  const { homes, tracker } = sources
  const plugins = new Map<string, Plugin>()
  for (const candidate of await findCandidates(sources, agentInstalls)) {
    const { path, install } = candidate
    const root = install ? path : await tracker.read(path, () => canonicalOrResolved(path))
    if (root === undefined || plugins.has(root)) continue
    // No other source may reach into our store or views, and so lend them its trust.
    if (!install && isWithin(homes.gatehouse, root)) continue
    // One of our installs depends on nothing but its record and its files.
    const known = install && knownInstalls.get(install)
    const plugin = known?.stamps?.areCurrent() ? known : await readCandidate(candidate, root, sources, reader)
    if (install) knownInstalls.set(install, plugin)
    if (plugin.stamps) tracker.folders.add(plugin.stamps)
    plugins.set(root, plugin)
  }
  return settleConflicts(withAdoptions([...plugins.values()], sources.project))
}

/** Until an agent has handed a plugin over, its install and our copy are one plugin. */
function withAdoptions(plugins: Plugin[], project: PluginSources['project']): Plugin[] {
  const originals = new Set<Plugin>()
  const joined = plugins.map((plugin) => {
    const adopted = plugin.install?.adopted
    if (!adopted?.stage) return plugin
    const original =
      adopted.stage !== 'handed-over' && isWithinReach(adopted.reach, project)
        ? plugins.find(({ agentInstall }) => agentInstall && isSameAgentInstall(agentInstall, adopted))
        : undefined
    if (original) originals.add(original)
    const offHere = plugin.enabled.open ? limitOf(adopted.reach, project) : undefined
    return original || offHere ? { ...plugin, original, offHere } : plugin
  })
  return joined.filter((plugin) => !originals.has(plugin))
}

async function readCandidate(
  candidate: Candidate,
  root: string,
  sources: PluginSources,
  reader: PluginReader,
): Promise<Plugin> {
  const { scope, origin, install, agentInstall } = candidate
  const ownWork = candidate.ownWork?.(root) ?? false
  const options = fileOptionsOf({ install, agentInstall, ownWork, scope })
  const read = await attempt(() => reader.read(root, options))
  if (!read.ok) sources.tracker.watch([root, join(root, '.claude-plugin'), join(root, '.grok-plugin')])
  const files: Plugin['files'] = read.ok ? { ok: true, value: read.value.value } : read
  const stamps = read.ok ? read.value.stamps : undefined

  const manifest = files.ok ? files.value.manifest : undefined
  const name =
    install?.name ??
    manifest?.name ??
    agentInstall?.member ??
    slug(agentInstall?.key.split('@')[0] ?? basename(root))
  const id = install?.id ?? grokId(scope, root, name)
  const { version, description } = install?.current ?? manifest ?? {}
  const identity = {
    id,
    key: install?.key ?? folderName(name, id),
    name,
    scope,
    origin,
    install,
    agentInstall,
  }
  return {
    ...identity,
    version,
    description,
    root,
    ownWork,
    files,
    stamps,
    enabled: enablementOf(identity, sources),
  }
}

function settleConflicts(plugins: Plugin[]): Plugin[] {
  const contenders = groupBy(plugins, ({ name, files }) => (files.ok ? name : []))
  return plugins.map((plugin) => {
    const namesakes = contenders.get(plugin.name) ?? []
    const winner = winnerAmong(namesakes.filter(({ offHere }) => !offHere))
    if (!winner || winner === plugin || plugin.offHere || !plugin.files.ok) return plugin
    const elsewhere = winnerAmong(namesakes.filter(({ scope }) => scope !== 'project' && scope !== 'cli'))
    return { ...plugin, losesTo: winner, winsElsewhere: plugin.install && elsewhere === plugin }
  })
}

/**
 * As in Grok, a name goes to the highest source before enablement or trust are looked at. Installs all have
 * one rank, and two marketplaces often offer one name, so among them one that is switched on comes first.
 */
function winnerAmong(namesakes: Plugin[]): Plugin | undefined {
  const [highest] = namesakes
  if (highest?.scope !== 'install') return highest
  return namesakes.find(({ scope, enabled }) => scope === 'install' && enabled.open) ?? highest
}
