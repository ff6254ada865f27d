import { join } from 'node:path'
import { agentModeSchema, type AgentStatus } from '#shared/agents.ts'
import { attempt, descriptionOf } from '#shared/errors.ts'
import { inEnglish, msg, type Translatable, warningFields } from '#shared/i18n/translatable.ts'
import { allowsPlugin, profileFor, type Profiles } from '#shared/profiles.ts'
import type { Adapter, DeliveredPlugin, Site } from '../../agents/adapter.ts'
import { type Entries, entryPlanOf } from '../../agents/delivery.ts'
import { plannedEntries } from '../../agents/entry-plan.ts'
import { modeOf, readServers } from '../../agents/entry.ts'
import { adapters } from '../../agents/known-agents.ts'
import { type OwnServer, ownServers } from '../../agents/own-servers.ts'
import { type AgentRecord, agentStore, type MovedEntries } from '../../agents/records.ts'
import { serversInRules } from '../../agents/rules.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import type { Imports } from '../../config/import-records.ts'
import type { Variables } from '../../config/variables.ts'
import { statIfPresent } from '../../storage/files.ts'
import { isSameData } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import { isBuiltFor } from '../../trust/views.ts'
import {
  entryWarnings,
  isImported,
  isNameTaken,
  loadedByItself,
  movableEntries,
  offeredServers,
  ruleWarnings,
} from './agent-servers.ts'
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
  /** The servers for which it can have an entry: now, and once it is connected with these entries moved. */
  entries: Entries
  entriesAfter: (moved: MovedEntries) => Entries
  /** Whether its entries are out of step with those. */
  lacksEntries: boolean
  own: OwnServer[]
  status: AgentStatus
}

interface Sources {
  homes: Homes
  env: Variables
  config: GrokConfig
  project: OpenProject | undefined
  imports: Imports
  profiles: Profiles
  tracker: ReadTracker
  plugins: readonly PluginState[]
  servers: readonly ConfiguredServer[]
  everywhere: readonly ConfiguredServer[]
  /** False while a file is broken, when a server may only seem to be gone. */
  allRead: boolean
}

export async function loadAgents(sources: Sources): Promise<AgentState[]> {
  const records = (await sources.tracker.stored(agentStore(sources.homes)))?.agents ?? {}
  const offer = offerOf(sources.plugins)
  const built = await withBuiltViews(offer, sources.tracker)
  return Promise.all(
    adapters.map((adapter) => loadAgent(adapter, records[adapter.id], { ...sources, offer, built })),
  )
}

async function withBuiltViews({ installs }: Offer, { cache }: ReadTracker): Promise<Set<string>> {
  const built = new Set<string>()
  for (const { delivered } of installs)
    if (delivered && (await isBuiltFor(delivered.view, delivered.plan, cache))) built.add(delivered.view)
  return built
}

/** A file that cannot be read is that agent's problem alone, and is no warning on every command. */
async function loadAgent(
  adapter: Adapter,
  record: AgentRecord | undefined,
  sources: Sources & { offer: Offer; built: ReadonlySet<string> },
): Promise<AgentState> {
  const { homes, env, project, tracker, servers, everywhere, built } = sources
  const { id, name, deliverer } = adapter
  const site = record?.site ?? (await adapter.locate({ homes, env, platform: process.platform }))
  tracker.watch(deliverer?.files(site) ?? [])
  const read = await tracker.readExcerpt(site.file, () => readServers(adapter, site))
  const installed = await tracker.readExcerpt(site.file, () => isInstalled(adapter, site))
  const entries = read.ok ? read.value : {}
  const mode = modeOf(homes, entries, record)
  const connected = read.ok ? mode !== undefined : record?.site !== undefined
  const { own, problems: unread } = await ownServers(adapter, site, entries, sources)

  const delivery = deliveryFor(adapter, sources)
  const { plugins } = delivery
  const registered = await attempt(() =>
    (connected || record?.site) && deliverer ? deliverer.loaded(homes, site, plugins) : [],
  )
  const loaded = registered.ok ? registered.value.filter((plugin) => !delivery.shadowed.includes(plugin)) : []
  const present = loaded.filter((plugin) => built.has(plugin.view))
  // A plugin that is switched off in this project brings no server, so the gateway offers those that the profile names.
  const profile = profileFor(sources.profiles, { agent: id, folder: project?.folder })
  const permits = new Set(
    loaded.flatMap(({ permit }) => (allowsPlugin(profile, permit.plugin.id) ? permit : [])),
  )
  // Its entries serve every folder, so they must not follow what it has for this one.
  const general = own.filter((server) => server.general)
  const has = { adapter, entries, own: general, permits: new Set(plugins.map(({ permit }) => permit)) }
  const offer = (moved: MovedEntries): Entries => ({
    servers: offeredServers(
      homes,
      everywhere,
      has,
      new Set(Object.values(moved).map(({ server }) => server)),
    ),
    prune: sources.allRead,
  })
  const offered = connected || record?.moved ? offer(record?.moved ?? {}) : { servers: [], prune: false }
  const planned = plannedEntries(homes, adapter, entries, entryPlanOf(homes, entries, record, offered))
  const inRules =
    connected && mode !== 'each' ? await serversInRules(adapter, site, project, tracker) : undefined
  const problem = read.ok ? (registered.ok ? record?.problem : registered.problem) : read.problem
  const reload = record?.changed
    ? msg('{message} {hint}', { message: { id: record.changed }, hint: msg(adapter.reload) })
    : undefined
  const status: AgentStatus = {
    id,
    name,
    detected: installed.ok && installed.value,
    connected,
    tools: mode,
    modes: agentModeSchema.options.filter((each) => each !== 'all' || !adapter.searchOnly),
    file: site.file,
    takesPlugins: deliverer !== undefined,
    delivered: present.map(({ permit }) => permit.plugin.id),
    hasRules: adapter.rules !== undefined,
    direct: loadedByItself(servers, { ...has, own, permits }),
    movable: movableEntries(everywhere, has),
    moved: Object.keys(record?.moved ?? {}),
    importable: own.flatMap((server) => {
      const { importedAs, translation } = server
      if (!translation.ok) return []
      const taken = isNameTaken(sources, importedAs, server.project)
      const imported = isImported(sources, server, importedAs)
      return { id: server.id, name: server.name, target: translation.value.target, taken, imported }
    }),
    reload: reload && inEnglish(reload),
    translatableReload: reload,
    ...warningFields([
      ...(connected ? delivery.warnings : []),
      ...entryWarnings(homes, everywhere, has),
      ...(inRules?.size ? ruleWarnings(everywhere, has, inRules) : []),
      ...(problem ? [] : switchedOff(name, record, delivery, loaded)),
      ...unread.map(descriptionOf),
      ...own.flatMap(({ id: original, translation }) =>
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
  return {
    adapter,
    site,
    record,
    entries: offered,
    entriesAfter: offer,
    lacksEntries: read.ok && !isSameData(planned, entries),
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
