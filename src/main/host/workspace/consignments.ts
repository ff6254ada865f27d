import { groupBy } from '#shared/collections.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Adapter, Parcel } from '../../agents/adapter.ts'
import { claude } from '../../agents/adapters/claude.ts'
import { grok } from '../../agents/adapters/grok.ts'
import { parcelOf } from '../../agents/delivery.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Verdict } from '../../trust/gates.ts'
import { isFoundByGrok } from '../../trust/outlook.ts'

/** What one agent is to be given. */
export interface Consignment {
  parcels: Parcel[]
  /** Those among them in whose place it loads another plugin. */
  shadowed: Parcel[]
  warnings: Translatable[]
}

interface Sources {
  config: GrokConfig
  project: { trusted: boolean } | undefined
  offer: Offer
}

/** What is the same for every agent. */
export interface Offer {
  /** Our installs that are switched on and trusted. One that loses its name has no parcel. */
  installs: { plugin: Plugin; parcel: Parcel | undefined }[]
  /** By name. */
  foundByGrok: Map<string, Plugin[]>
}

/** Only our installs are delivered. Any other plugin stays with the agent or the project that has it. */
export function offerOf(homes: Homes, verdicts: readonly Verdict[]): Offer {
  return {
    installs: verdicts
      .filter(({ plugin, gates }) => plugin.install && gates.enabled.open && gates.trust.open)
      .map(({ plugin, viewPermit }) => ({ plugin, parcel: viewPermit && parcelOf(homes, viewPermit) })),
    foundByGrok: groupBy(verdicts.map(({ plugin }) => plugin).filter(isFoundByGrok), ({ name }) => name),
  }
}

export function consignmentFor(adapter: Adapter, { config, project, offer }: Sources): Consignment {
  const consignment: Consignment = { parcels: [], shadowed: [], warnings: [] }
  const { parcels, shadowed, warnings } = consignment
  const holders = new Map<string, Plugin>()
  for (const { plugin, parcel } of adapter.courier ? offer.installs : []) {
    const holder = parcel ? holders.get(parcel.name) : plugin.losesTo
    if (holder)
      warnings.push(
        msg('`{id}` is not delivered: its name is held by {holder}.', {
          id: plugin.id,
          holder: describe(holder),
        }),
      )
    if (holder || !parcel) continue

    const { name } = parcel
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
    parcels.push(parcel)
    const [rival] = namesakes
    if (adapter !== grok || !rival) continue
    shadowed.push(parcel)
    warnings.push(
      msg('`{id}` is shadowed: Grok gives its name to {rival}. Remove that one.', {
        id: plugin.id,
        rival: describe(rival),
      }),
    )
  }
  return consignment
}

function describe({ id, origin }: Plugin): string {
  return `${id} (${origin})`
}
