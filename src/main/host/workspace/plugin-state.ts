import { groupBy } from '#shared/collections.ts'
import { attempt, type Outcome } from '#shared/errors.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import type { DeliveredPlugin } from '../../agents/adapter.ts'
import { deliveredPluginOf } from '../../agents/delivery.ts'
import { agentBehaviour, findAgentInstalls } from '../../agents/own-plugins.ts'
import type { Part } from '../../manifest/part.ts'
import { type Install, rootOf } from '../../marketplace/registry.ts'
import { discoverPlugins } from '../../plugins/discovery.ts'
import { type Answers, optionEnvironment, optionsOf, optionStore } from '../../plugins/options.ts'
import { PluginReader } from '../../plugins/plugin-reader.ts'
import type { Plugin, PluginFiles } from '../../plugins/plugin.ts'
import type { PluginSources } from '../../plugins/sources.ts'
import type { Homes } from '../../storage/homes.ts'
import { Memo } from '../../storage/memo.ts'
import type { ReadTracker } from '../../storage/read-tracker.ts'
import { evaluateGates, type Verdict } from '../../trust/gates.ts'
import {
  readTrustRecords,
  type TrustRecord,
  trustRecordOf,
  type TrustRecords,
  repairTrustRecords,
} from '../../trust/grants.ts'
import { pluginStatus } from '../../trust/matrix.ts'
import { describeUpdate } from '../../trust/pending-update.ts'
import { Suspensions } from '../../trust/suspensions.ts'
import { placeOf } from '../../trust/views.ts'
import { pluginOwner, type SecretIndex } from './secret-owners.ts'

export type PluginState = Verdict & {
  status: PluginStatus
  /** Its MCP servers, whether or not they may run. */
  servers: Part[]
  /** Its view as agents would get it, if it may have one. */
  delivered: DeliveredPlugin | undefined
}

/** All that one plugin's state is made from. */
interface Facts extends Pick<PluginStatus, 'outlook' | 'previous'> {
  plugin: Plugin
  record: Outcome<TrustRecord>
  answers: Answers
  /** The plugins that lose their name to it. */
  losers: Plugin[]
  /** The files of its pending update. */
  staged: PluginFiles | undefined
}

/** Loads the plugins of any number of folders. A plugin whose facts are as before keeps its very state object. */
export class PluginLoader {
  readonly #reader: PluginReader
  readonly #homes: Homes
  readonly #installs = new WeakMap<Install, Plugin>()
  readonly #states = new Memo<PluginState>()
  readonly #suspensions: Suspensions
  #recordsNeedRepair = false

  constructor(homes: Homes) {
    this.#homes = homes
    this.#reader = new PluginReader(homes)
    this.#suspensions = new Suspensions(homes)
  }

  async load(sources: PluginSources, secrets: SecretIndex): Promise<PluginState[]> {
    const { homes, project, tracker } = sources
    const env = optionEnvironment(sources.env)
    const plugins = await discoverPlugins(
      sources,
      await findAgentInstalls(sources),
      this.#reader,
      this.#installs,
    )
    const staged = await this.#readStaged(plugins, tracker)
    const values = (await tracker.stored(optionStore(homes)))?.plugins ?? {}
    const read = await readTrustRecords(homes, tracker, plugins)
    const records: typeof read = read.ok
      ? { ok: true, value: this.#suspensions.applyTo(read.value, tracker) }
      : read
    const known = records.ok ? records.value : undefined
    const trustedRoots = known?.roots ?? new Set<string>()
    const byName = groupBy(plugins, ({ name }) => name)
    this.#recordsNeedRepair = known?.needsRepair ?? false

    return plugins.map((plugin) => {
      const namesakes = byName.get(plugin.name) ?? []
      const facts: Facts = {
        plugin,
        record: records.ok ? { ok: true, value: trustRecordOf(plugin, records.value) } : records,
        losers: namesakes.filter(({ losesTo }) => losesTo?.id === plugin.id),
        staged: staged.get(plugin),
        outlook: agentBehaviour(plugin, { homes, project, namesakes, trustedRoots }),
        answers: {
          values: values[plugin.key] ?? {},
          kept: Object.keys(secrets[pluginOwner(plugin)] ?? {}),
          env,
        },
        previous: previousOf(homes, plugin, known),
      }
      const state = this.#states.get(plugin.stamps ?? plugin, facts, (each) => stateOf(homes, each))
      if (facts.record.ok) this.#suspensions.note(state, facts.record.value)
      return state
    })
  }

  /** Writes what loading has found. Returns whether the next load will show something else for it. */
  async saveFindings(): Promise<boolean> {
    await this.#reader.save()
    // If it fails, the files still say the same, and the next change of a grant reports the cause.
    if (this.#recordsNeedRepair) await attempt(() => repairTrustRecords(this.#homes))
    return this.#suspensions.save()
  }

  /** A staged copy that cannot be read is not offered; the next check stages it again. */
  async #readStaged(plugins: readonly Plugin[], tracker: ReadTracker): Promise<Map<Plugin, PluginFiles>> {
    const staged = new Map<Plugin, PluginFiles>()
    for (const plugin of plugins) {
      const pending = plugin.install?.pending
      const read = pending && (await attempt(() => this.#reader.read(rootOf(this.#homes, pending), pending)))
      if (!read?.ok) continue
      tracker.folders.add(read.value.stamps)
      staged.set(plugin, read.value.value)
    }
    return staged
  }
}

function stateOf(
  homes: Homes,
  { plugin, record, losers, staged, outlook, answers, previous }: Facts,
): PluginState {
  const { files, install } = plugin
  const verdict = evaluateGates(plugin, record, answers.values)
  const current = files.ok ? files.value : undefined
  const status = pluginStatus(verdict, losers, {
    outlook,
    dataFolder: placeOf(homes, plugin).data,
    options: current ? optionsOf(current, answers) : [],
    skipped: install?.skipped,
    update:
      staged &&
      install?.pending &&
      describeUpdate(current, staged, install.pending, verdict.switches, answers),
    previous: previous && { ...previous, trusted: previous.trusted && verdict.gates.trust.open },
  })
  const servers = current?.parts.filter(({ component }) => component.kind === 'mcpServers') ?? []
  return {
    ...verdict,
    status,
    servers,
    delivered: verdict.viewPermit && deliveredPluginOf(homes, verdict.viewPermit),
  }
}

/** Revoking takes the grant from every version, so an earlier one may have none though the plugin is trusted again. */
function previousOf(
  homes: Homes,
  plugin: Plugin,
  records: TrustRecords | undefined,
): PluginStatus['previous'] {
  const previous = plugin.install?.previous
  if (!previous) return undefined
  const root = rootOf(homes, previous)
  const grant = records?.isRevoked(root) ? undefined : records?.grants[root]
  const { version, provenance } = previous
  return {
    version,
    commit: provenance.commit,
    digest: grant?.digest ?? provenance.digest,
    trusted: grant !== undefined,
  }
}
