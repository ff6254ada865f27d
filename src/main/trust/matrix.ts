import { msg, type Translatable, warningFields } from '#shared/i18n/translatable.ts'
import type { ComponentStatus, AgentBehaviour, PluginStatus } from '#shared/plugins.ts'
import { isDocumentKind, isLoadedBy } from '../manifest/load-table.ts'
import { unknownContent } from '../manifest/unknown.ts'
import { unfetchedWarnings } from '../marketplace/obtain.ts'
import type { Plugin } from '../plugins/plugin.ts'
import { isUnconfinable } from './confinable.ts'
import type { Verdict } from './gates.ts'
import { switchStates } from './switches.ts'

type Extras = Pick<PluginStatus, 'outlook' | 'dataFolder' | 'options' | 'update' | 'skipped' | 'previous'>

/** One row of the permission matrix. `losers` are the plugins that lose their name to this one. */
export function pluginStatus(verdict: Verdict, losers: readonly Plugin[], extras: Extras): PluginStatus {
  const { plugin, gates, except, rights, changes } = verdict
  const { id, name, version, description, root, scope, origin, install, agentInstall, losesTo } = plugin
  const files = plugin.files.ok ? plugin.files.value : undefined
  const digest = files?.contentDigest?.digest
  const components = componentsOf(verdict, extras.outlook)
  const bypassedBy = extras.outlook
    .map(({ agent }) => agent)
    .filter((agent) => components.some((component) => component.bypassedBy.includes(agent)))
  return {
    id,
    name,
    version,
    description,
    root,
    scope,
    origin,
    provenance:
      install?.current.provenance ??
      (agentInstall && digest ? { ...agentInstall.origin, digest } : undefined),
    enabled: gates.enabled.open,
    trusted: gates.trust.open,
    trustBasis: plugin.ownWork ? 'source' : 'grant',
    gates,
    digest,
    fileCount: files?.tree.files.length ?? 0,
    changes,
    components,
    unknown: files ? unknownContent(files) : [],
    bypassedBy,
    except,
    rights,
    ...warningFields([
      ...(files?.translatableWarnings ?? []),
      ...unfetchedWarnings(install?.current.unfetched),
      ...(verdict.permit ? bypassedBy : []).map((agent) =>
        msg('{agent} loads this plugin by itself, so it also runs what is switched off here.', { agent }),
      ),
      ...(rights ? sandboxWarnings(components, extras.outlook) : []),
    ]),
    losesTo: losesTo && rival(losesTo),
    winsOver: losers.map(rival),
    adoptable: Boolean(agentInstall && files),
    ...extras,
  }
}

function sandboxWarnings(
  components: readonly ComponentStatus[],
  outlook: readonly AgentBehaviour[],
): Translatable[] {
  const count = components.filter(({ on, unconfinable }) => on && unconfinable).length
  const withheld = msg(
    '{count} [component|components] would act outside the sandbox, and so [stays|stay] blocked: hooks that are no command, and settings that name one.',
    { count },
  )
  return [
    ...outlook.flatMap(({ agent, loads }) =>
      loads ? msg('{agent} loads this plugin by itself, and runs it outside the sandbox.', { agent }) : [],
    ),
    ...(count > 0 ? [withheld] : []),
  ]
}

function componentsOf(
  { plugin: { files }, permit, switches }: Verdict,
  outlook: readonly AgentBehaviour[],
): ComponentStatus[] {
  const allowed = new Set(permit?.allowed)
  const loading = outlook.filter(({ loads }) => loads).map(({ agent }) => agent)
  const parts = files.ok ? files.value.parts : []
  const states = switchStates(switches, parts)
  return parts.map((part) => {
    const { kind, id } = part.component
    const state = states.get(id)
    const standing = {
      ...part.component,
      on: state === 'on',
      ...(state === 'offWithKind' && { offWithKind: true as const }),
      ...(isUnconfinable(part) && { unconfinable: true as const }),
    }
    if (allowed.has(part)) return { ...standing, access: 'allowed', bypassedBy: [] }
    // Without a permit a plugin is readable, not executable.
    const access = !permit && isDocumentKind(kind) ? 'metadata' : 'blocked'
    return { ...standing, access, bypassedBy: loading.filter((agent) => isLoadedBy(agent, kind)) }
  })
}

function rival({ id, origin, root }: Plugin): PluginStatus['winsOver'][number] {
  return { id, origin, root }
}
