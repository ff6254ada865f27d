import { because, msg, reasonOf, withFullStop, type Wording } from '#shared/i18n/translatable.ts'
import type { Hold, ProjectStatus } from '#shared/servers.ts'
import type { ServerEntry } from '../../config/server-sources.ts'
import { variablesIn } from '../../config/variables.ts'
import { optionVariable } from '../../plugins/options.ts'
import type { PluginState } from './plugin-state.ts'

/** A server that some file defines, and the plugin that brought it, if one did. */
export type Claim = ServerEntry & { owner?: PluginState }

/** What keeps a server's source from being used at all. Such a server cannot take a name from another either. */
export function gateHold(
  { name, source, owner }: Claim,
  project: ProjectStatus | undefined,
): Hold | undefined {
  if (source.kind === 'agent')
    return {
      kind: 'import',
      ...because(msg('It is set up in {label}. Import it to run it here.', { label: source.label })),
    }
  if (owner) return pluginHold(name, owner)
  if (source.kind !== 'project') return undefined
  if (!project?.trusted) return { kind: 'project', ...because('Its project folder is not trusted.') }
  const review = project.servers.find((server) => server.name === name && server.file === source.file)?.review
  if (review === 'changed')
    return { kind: 'project', ...because('Its command has changed since you last looked at it.') }
  return review === 'new'
    ? { kind: 'project', ...because('Its command is new in this project, and needs a look.') }
    : undefined
}

function pluginHold(name: string, { plugin, gates, permit }: PluginState): Hold | undefined {
  const hold = (reason: Wording): Hold => ({ kind: 'plugin', ...because(reason) })
  if (!gates.source.open)
    return hold(
      msg('Its plugin `{name}` is not loaded: {reason}', {
        name: plugin.name,
        reason: withFullStop(reasonOf(gates.source)),
      }),
    )
  if (!gates.trust.open) return hold(msg('Its plugin `{name}` is not trusted.', { name: plugin.name }))
  if (!permit) return hold(msg('Its plugin `{name}` is switched off.', { name: plugin.name }))
  const allowed = permit.allowed.some(
    ({ component }) => component.kind === 'mcpServers' && component.name === name,
  )
  return allowed
    ? undefined
    : hold(msg('It is switched off in the grant for `{name}`.', { name: plugin.name }))
}

export function optionsHold({ written, owner }: Claim): Hold | undefined {
  const read = variablesIn(JSON.stringify(written))
  const missing = owner?.status.options.filter(
    ({ key, required, isSet }) => required && !isSet && read.includes(optionVariable(key)),
  )
  if (!missing?.length) return undefined
  return {
    kind: 'unconfigured',
    ...because(
      msg('Its plugin needs a value for {list}.', { list: missing.map(({ title }) => title).join(', ') }),
    ),
  }
}
