import { groupBy } from '#shared/collections.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Adapter, DeliveredPlugin } from '../../agents/adapter.ts'
import { claude } from '../../agents/adapters/claude.ts'
import { grok } from '../../agents/adapters/grok.ts'
import { deliveredPluginOf } from '../../agents/delivery.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Verdict } from '../../trust/gates.ts'
import { isFoundByGrok } from '../../trust/outlook.ts'

/** What one agent is to be given. */
export interface Delivery {
  plugins: DeliveredPlugin[]
  /** Those among them in whose place it loads another plugin. */
  shadowed: DeliveredPlugin[]
  warnings: Translatable[]
}

interface Sources {
  config: GrokConfig
  project: { trusted: boolean } | undefined
  offer: Offer
}

/** What is the same for every agent. */
export interface Offer {
  /** Our installs that are switched on and trusted. One that loses its name cannot be delivered. */
  installs: { plugin: Plugin; delivered: DeliveredPlugin | undefined }[]
  /** By name. */
  foundByGrok: Map<string, Plugin[]>
}

/** Only our installs are delivered. Any other plugin stays with the agent or the project that has it. */
export function offerOf(homes: Homes, verdicts: readonly Verdict[]): Offer {
  return {
    installs: verdicts
      .filter(({ plugin, gates }) => plugin.install && gates.enabled.open && gates.trust.open)
      .map(({ plugin, viewPermit }) => ({
        plugin,
        delivered: viewPermit && deliveredPluginOf(homes, viewPermit),
      })),
    foundByGrok: groupBy(verdicts.map(({ plugin }) => plugin).filter(isFoundByGrok), ({ name }) => name),
  }
}

export function deliveryFor(adapter: Adapter, { config, project, offer }: Sources): Delivery {
  const delivery: Delivery = { plugins: [], shadowed: [], warnings: [] }
  const { plugins, shadowed, warnings } = delivery
  const holders = new Map<string, Plugin>()
  for (const { plugin, delivered } of adapter.deliverer ? offer.installs : []) {
    const holder = delivered ? holders.get(delivered.name) : plugin.losesTo
    if (holder)
      warnings.push(
        msg('`{id}` is not delivered: its name is held by {holder}.', {
          id: plugin.id,
          holder: describe(holder),
        }),
      )
    if (holder || !delivered) continue

    const { name } = delivered
    const namesakes = offer.foundByGrok.get(name) ?? []
    // Grok takes a plugin that is on in Claude Code's settings as leave for whichever plugin holds that name.
    const dormant = namesakes.find(
      ({ id, scope, enabled }) =>
        (scope !== 'project' || project?.trusted) &&
        !enabled.open &&
        !config.plugins.disabled.some((off) => off === id || off === name),
    )
    if (adapter === claude && dormant) {
      warnings.push(
        msg(
          '`{id}` is not delivered: Grok would take that as switching on {dormant}. Run `gatehouse plugin disable {dormantId}`.',
          { id: plugin.id, dormant: describe(dormant), dormantId: dormant.id },
        ),
      )
      continue
    }
    holders.set(name, plugin)
    plugins.push(delivered)
    const [rival] = namesakes
    if (adapter !== grok || !rival) continue
    shadowed.push(delivered)
    warnings.push(
      msg('`{id}` is shadowed: Grok gives its name to {rival}. Remove that one.', {
        id: plugin.id,
        rival: describe(rival),
      }),
    )
  }
  return delivery
}

function describe({ id, origin }: Plugin): string {
  return `${id} (${origin})`
}
