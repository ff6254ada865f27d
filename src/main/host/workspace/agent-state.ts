import { join } from 'node:path'
import type { AgentStatus } from '#shared/agents.ts'
import { attempt, descriptionOf } from '#shared/errors.ts'
import { inEnglish, msg, type Translatable, warningFields } from '#shared/i18n/translatable.ts'
import type { Adapter, DeliveredPlugin, Site } from '../../agents/adapter.ts'
import { flagOf, isConnected, readServers } from '../../agents/entry.ts'
import { isTrustedIn } from '../../agents/folder-trust.ts'
import { adapters } from '../../agents/known-agents.ts'
import { type OwnServer, ownServers } from '../../agents/own-servers.ts'
import { type AgentRecord, agentStore } from '../../agents/records.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import { gatewayName, pointsAtGatehouse } from '../../config/launcher.ts'
import type { Variables } from '../../config/variables.ts'
import type { Table } from '../../storage/documents.ts'
import { statIfPresent } from '../../storage/files.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import type { Permit } from '../../trust/gates.ts'
import { isBuiltFor } from '../../trust/views.ts'
import { type Delivery, deliveryFor, type Offer, offerOf } from './deliveries.ts'
import type { PluginState } from './plugin-state.ts'
import type { OpenProject } from './project-state.ts'
import type { ConfiguredServer } from './server-specs.ts'

export interface AgentState {
  adapter: Adapter
  site: Site
  record: AgentRecord | undefined
  /** The views that it may have, whether or not it is connected. */
  plugins: DeliveredPlugin[]
  /** Whether a view that is registered with it is missing, or was built for other switches. */
  lacksViews: boolean
  own: OwnServer[]
  /** Whether its own records trust the project. */
  trustsProject: boolean
  status: AgentStatus
}

interface Sources {
  homes: Homes
  env: Variables
  config: GrokConfig
  project: OpenProject | undefined
  tracker: ReadTracker
  plugins: readonly PluginState[]
  servers: readonly ConfiguredServer[]
}

export async function loadAgents(sources: Sources): Promise<AgentState[]> {
  const records = (await sources.tracker.stored(agentStore(sources.homes)))?.agents ?? {}
  const offer = offerOf(sources.homes, sources.plugins)
  const built = await withBuiltViews(offer, sources.tracker)
  return Promise.all(
    adapters.map((adapter) => loadAgent(adapter, records[adapter.id], { ...sources, offer, built })),
  )
}

async function withBuiltViews({ installs }: Offer, { cache }: ReadTracker): Promise<Set<DeliveredPlugin>> {
  const built = new Set<DeliveredPlugin>()
  for (const { delivered } of installs)
    if (delivered && (await isBuiltFor(delivered.view, delivered.plan, cache))) built.add(delivered)
  return built
}

/** A file that cannot be read is that agent's problem alone, and is no warning on every command. */
async function loadAgent(
  adapter: Adapter,
  record: AgentRecord | undefined,
  sources: Sources & { offer: Offer; built: ReadonlySet<DeliveredPlugin> },
): Promise<AgentState> {
  const { homes, env, project, tracker, servers, built } = sources
  const { id, name, deliverer } = adapter
  const site = record?.site ?? (await adapter.locate({ homes, env, platform: process.platform }))
  tracker.watch(deliverer?.files(site) ?? [])
  const read = await tracker.readExcerpt(site.file, () => readServers(adapter, site))
  const installed = await tracker.readExcerpt(site.file, () => isInstalled(adapter, site))
  const entries = read.ok ? read.value : {}
  const connected = read.ok ? isConnected(homes, entries) : record?.site !== undefined
  const own = await ownServers(homes, adapter, site.file, entries)

  const delivery = deliveryFor(adapter, sources)
  const { plugins } = delivery
  const registered = await attempt(() =>
    connected && deliverer ? deliverer.loaded(homes, site, plugins) : [],
  )
  const loaded = registered.ok ? registered.value.filter((plugin) => !delivery.shadowed.includes(plugin)) : []
  const present = loaded.filter((plugin) => built.has(plugin))
  const permits = new Set(loaded.map(({ permit }) => permit))
  const problem = read.ok ? (registered.ok ? record?.problem : registered.problem) : read.problem
  const reload = record?.changed
    ? msg('{message} {hint}', { message: { id: record.changed }, hint: msg(adapter.reload) })
    : undefined
  const status: AgentStatus = {
    id,
    name,
    detected: installed.ok && installed.value,
    connected,
    tools: connected ? (flagOf(entries[gatewayName], '--tools') === 'all' ? 'all' : 'search') : undefined,
    file: site.file,
    takesPlugins: deliverer !== undefined,
    delivered: present.map(({ permit }) => permit.plugin.id),
    direct: servers
      .filter((server) => loadsByItself(server, { adapter, entries, own, permits }))
      .map(({ identity }) => identity.id),
    importable: own.flatMap(({ name: original, importedAs, translation }) => {
      const taken = servers.some(({ claim }) => claim.name === importedAs && claim.source.kind !== 'agent')
      return translation.ok ? { name: original, target: translation.value.target, taken } : []
    }),
    reload: reload && inEnglish(reload),
    translatableReload: reload,
    ...warningFields([
      ...(connected ? delivery.warnings : []),
      ...(problem ? [] : switchedOff(name, record, delivery, loaded)),
      ...own.flatMap(({ name: original, translation }) =>
        translation.ok
          ? []
          : msg('`{original}` cannot be imported. {cause}', {
              original,
              cause: descriptionOf(translation.problem),
            }),
      ),
    ]),
    problem,
  }
  const trusted =
    project && (await tracker.readExcerpt(site.file, () => isTrustedIn(adapter, site, project, homes)))
  const trustsProject = trusted?.ok === true && trusted.value
  return {
    adapter,
    site,
    record,
    trustsProject,
    plugins,
    lacksViews: present.length < loaded.length,
    own,
    status,
  }
}

async function isInstalled({ marks }: Adapter, { folder, file }: Site): Promise<boolean> {
  const paths = marks?.map((mark) => join(folder, mark)) ?? [folder, file]
  const found = await Promise.all(paths.map((path) => attempt(() => statIfPresent(path))))
  return found.some((stats) => stats.ok && stats.value !== undefined)
}

function loadsByItself(
  { identity, claim: { name, source, owner } }: ConfiguredServer,
  {
    adapter,
    entries,
    own,
    permits,
  }: { adapter: Adapter; entries: Table; own: OwnServer[]; permits: Set<Permit> },
): boolean {
  return (
    Boolean(adapter.reads?.(source)) ||
    own.some((server) => server.enabled && [server.name, server.importedAs].includes(name)) ||
    Object.values(entries).some(
      (entry) => pointsAtGatehouse(entry) && flagOf(entry, '--server') === identity.id,
    ) ||
    (owner?.permit !== undefined && permits.has(owner.permit)) ||
    Boolean(owner?.status.outlook.some(({ agent, loads }) => loads && agent === adapter.name))
  )
}

function switchedOff(
  agent: string,
  record: AgentRecord | undefined,
  { plugins, shadowed }: Delivery,
  loaded: DeliveredPlugin[],
): Translatable[] {
  const registered = new Set([...loaded, ...shadowed])
  return plugins
    .filter((plugin) => record?.delivered[plugin.name] === plugin.plan && !registered.has(plugin))
    .map(({ name }) =>
      msg('`{name}` is switched off in the settings of {agent}. Switch it on there.', { name, agent }),
    )
}
