import { attempt } from '#shared/errors.ts'
import type { PendingUpdate, PluginStatus } from '#shared/plugins.ts'
import type { Hasher } from '../../manifest/digest.ts'
import { rootOf } from '../../marketplace/registry.ts'
import { discoverPlugins } from '../../plugins/discovery.ts'
import { optionsOf, optionStore } from '../../plugins/options.ts'
import { readPluginFiles } from '../../plugins/plugin-files.ts'
import type { PluginSources } from '../../plugins/sources.ts'
import type { Homes } from '../../storage/homes.ts'
import { evaluateGates, type Verdict } from '../../trust/gates.ts'
import { readTrustRecords, repairTrustRecords, suspendGrant, type TrustRecords } from '../../trust/grants.ts'
import { pluginStatus } from '../../trust/matrix.ts'
import { outlookOf } from '../../trust/outlook.ts'
import { describeUpdate } from '../../trust/pending-update.ts'
import { placesToWatch } from '../../trust/views.ts'
import { pluginOwner, type SecretIndex } from './secret-owners.ts'

export type PluginState = Verdict & { status: PluginStatus }

export async function loadPlugins(
  sources: PluginSources,
  hasher: Hasher,
  secrets: SecretIndex,
): Promise<PluginState[]> {
  const { homes, env, survey } = sources
  const plugins = await discoverPlugins(sources, hasher)
  const records = await readTrustRecords(homes, survey, plugins)
  // One copy is enough to go on with, so a full disk is no problem to report here.
  if (records.ok && records.value.needsRepair) await attempt(() => repairTrustRecords(homes))
  const values = (await survey.stored(optionStore(homes)))?.plugins ?? {}
  const trustedRoots = records.ok ? records.value.roots : new Set<string>()

  const states: PluginState[] = []
  for (const plugin of plugins) {
    const verdict = evaluateGates(plugin, records)
    const { outdated } = verdict
    if (outdated) await survey.read([], () => suspendGrant(homes, plugin.root, outdated))
    const status = pluginStatus(verdict, plugins, {
      outlook: outlookOf(plugin, { ...sources, plugins, trustedRoots }),
      options: optionsOf(plugin, {
        values: values[plugin.key] ?? {},
        kept: Object.keys(secrets[pluginOwner(plugin)] ?? {}),
        env,
      }),
      update: await pendingUpdateOf(homes, verdict, hasher),
      previous: previousOf(homes, verdict, records.ok ? records.value : undefined),
    })
    if (verdict.viewPermit && plugin.install) survey.watch(placesToWatch(homes, verdict.viewPermit))
    states.push({ ...verdict, status })
  }
  hasher.keepOnly(
    plugins.flatMap(({ root, install }) =>
      install?.pending ? [root, rootOf(homes, install.pending)] : root,
    ),
  )
  return states
}

/** Revoking takes the grant from every version, so an earlier one may have none though the plugin is trusted again. */
function previousOf(
  homes: Homes,
  { plugin, gates }: Verdict,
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
    trusted: gates.trust.open && grant !== undefined,
  }
}

/** A staged copy that cannot be read is not offered; the next check stages it again. */
async function pendingUpdateOf(
  homes: Homes,
  { plugin: { install, files }, switches }: Verdict,
  hasher: Hasher,
): Promise<PendingUpdate | undefined> {
  const pending = install?.pending
  if (!pending) return undefined
  const staged = await attempt(() => readPluginFiles(rootOf(homes, pending), pending, hasher))
  return staged.ok
    ? describeUpdate(files.ok ? files.value : undefined, staged.value, pending, switches)
    : undefined
}
