import { groupBy } from '#shared/collections.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Profiles } from '#shared/profiles.ts'
import type { Adapter, DeliveredPlugin } from '../../agents/adapter.ts'
import { isFoundByGrok } from '../../agents/adapters/grok/behaviour.ts'
import type { GrokConfig } from '../../config/grok-config.ts'
import { describePlugin, type Plugin } from '../../plugins/plugin.ts'
import type { PluginState } from './plugin-state.ts'
import { withinProfiles } from './profile-state.ts'
import type { OpenProject } from './project-state.ts'

/** What one agent is to be given. */
export interface Delivery {
  plugins: DeliveredPlugin[]
  /** Those among them in whose place it loads another plugin. */
  shadowed: DeliveredPlugin[]
  warnings: Translatable[]
}

interface Sources {
  config: GrokConfig
  project: OpenProject | undefined
  offer: Offer
  profiles: Profiles
}

/** What is the same for every agent. */
export interface Offer {
  /** Our installs that are switched on, trusted and, if adopted, handed over. One that loses its name cannot be delivered. */
  installs: PluginState[]
  /** By name. */
  foundByGrok: Map<string, Plugin[]>
}

/** Only our installs are delivered. Any other plugin stays with the agent or the project that has it. */
export function offerOf(states: readonly PluginState[]): Offer {
  return {
    installs: states.filter(
      ({ plugin: { install }, gates }) =>
        install?.enabled && install.adopted?.stage !== 'waiting' && gates.trust.open,
    ),
    foundByGrok: groupBy(states.map(({ plugin }) => plugin).filter(isFoundByGrok), ({ name }) => name),
  }
}

function isForSomeProjects({ install }: Plugin): boolean {
  return install?.adopted?.reach?.everywhere === false
}

/** Only the agent that had a plugin for some projects can keep it to those. */
export function isForAnother({ id }: Adapter, plugin: Plugin): boolean {
  return isForSomeProjects(plugin) && plugin.install?.adopted?.agent !== id
}

export function deliveryFor(adapter: Adapter, { config, project, offer, profiles }: Sources): Delivery {
  const delivery: Delivery = { plugins: [], shadowed: [], warnings: [] }
  const { plugins, shadowed, warnings } = delivery
  const holders = new Map<string, Plugin>()
  for (const { plugin, delivered } of adapter.deliverer ? offer.installs : []) {
    if (isForAnother(adapter, plugin)) continue
    const holder = delivered ? holders.get(delivered.name) : plugin.losesTo
    if (holder)
      warnings.push(
        msg('`{id}` is not delivered: its name is held by {holder}.', {
          id: plugin.id,
          holder: describePlugin(holder),
        }),
      )
    if (holder || !delivered) continue

    const given = withinProfiles(adapter, delivered, profiles)
    if (!given) continue

    const { name } = delivered
    const namesakes = isForSomeProjects(plugin) ? [] : (offer.foundByGrok.get(name) ?? [])
    const clash = adapter.deliverer?.clash?.(plugin, namesakes, { config, project })
    if (clash) warnings.push(clash.warning)
    if (clash?.effect === 'withheld') continue
    holders.set(name, plugin)
    plugins.push(given)
    if (clash) shadowed.push(given)
  }
  return delivery
}
