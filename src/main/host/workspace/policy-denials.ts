import { groupBy } from '#shared/collections.ts'
import { msg, reasonOf, warningFields, warningsOf } from '#shared/i18n/translatable.ts'
import type { PluginState } from './plugin-state.ts'
import type { ConfiguredServer } from './server-specs.ts'

/** Shows a plugin's server as blocked, and says why, where policy holds it although the gates are open. */
export function withPolicyDenials(
  plugins: readonly PluginState[],
  servers: readonly ConfiguredServer[],
): PluginState[] {
  const denials = servers.flatMap(({ claim: { name, owner }, plan }) =>
    owner?.permit && plan.kind === 'held' && plan.hold.kind === 'policy'
      ? { plugin: owner.plugin.id, name, cause: reasonOf(plan.hold) }
      : [],
  )
  const byPlugin = groupBy(denials, ({ plugin }) => plugin)
  return plugins.map((state) => {
    const { status } = state
    const denied = byPlugin.get(status.id)
    if (!denied) return state
    const names = new Set(denied.map(({ name }) => name))
    const components = status.components.map((component) =>
      component.kind === 'mcpServers' && names.has(component.name)
        ? { ...component, access: 'blocked' as const }
        : component,
    )
    const reasons = denied.map(({ name, cause }) =>
      msg('Its server `{name}` does not run. {cause}', { name, cause }),
    )
    return {
      ...state,
      status: { ...status, components, ...warningFields([...warningsOf(status), ...reasons]) },
    }
  })
}
