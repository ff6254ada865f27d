import { ownValue } from '#shared/collections.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { SetupSubject } from '#shared/setup.ts'
import type { ToolRule } from '#shared/tool-policy.ts'
import type { Uses } from '../call.ts'
import { isSameSource, type MarketplaceEntry, type ServerEntry, type Setup, type UseEntry } from './format.ts'
import { readOrigins } from './origins.ts'
import { planPlugin, type PluginStep } from './plan-plugins.ts'
import { nameOfUse, planProfile, planUses } from './plan-profiles.ts'
import { nameOfRule, planRules, rulesOf } from './plan-rules.ts'
import { planServers } from './plan-servers.ts'
import { describePresent, type Present } from './present.ts'
import { locateSetup, readSetup, type SetupPlace } from './read.ts'
import { type Sides, Step } from './step.ts'

/** A step for every entry of the file, also for one that needs nothing. */
export interface Plan {
  marketplaces: Step<MarketplaceEntry>[]
  plugins: PluginStep[]
  servers: Step<ServerEntry>[]
  rules: Step<ToolRule>[]
  profiles: Step<string[]>[]
  uses: Step<UseEntry>[]
}

export interface Planned extends SetupPlace {
  wanted: Setup
  present: Present
  plan: Plan
}

export async function planFor(
  context: Uses<'homes' | 'workspace' | 'run'>,
  given: string | undefined,
): Promise<Planned> {
  const place = await locateSetup(context, given)
  const wanted = await readSetup(place)
  const present = await describePresent(context, place.folders)
  const origins = await readOrigins(context.homes, place.file)
  return { ...place, wanted, present, plan: planSetup({ wanted, present, origins }) }
}

/** Decides what applying a file does. It removes nothing of the user's, and loosens none of their rules. */
function planSetup(sides: Sides): Plan {
  const { marketplaces, plugins, profiles } = sides.wanted
  return {
    marketplaces: Object.entries(marketplaces).map(([name, entry]) => planMarketplace(name, entry, sides)),
    plugins: Object.entries(plugins).map(([id, entry]) => planPlugin(id, entry, sides)),
    servers: planServers(sides),
    rules: planRules(sides),
    profiles: Object.entries(profiles).map(([name, items]) => planProfile(name, items, sides)),
    uses: planUses(sides),
  }
}

export function stepsOf(plan: Plan): Step<unknown>[] {
  return Object.values(plan).flat() as Step<unknown>[]
}

/** What `present` has that `wanted` does not name. */
export function extrasOf(present: Setup, wanted: Setup): SetupSubject[] {
  const subjectsOf = (setup: Setup): SetupSubject[] => [
    ...Object.keys(setup.marketplaces).map((name) => ({ kind: 'marketplace' as const, name })),
    ...Object.keys(setup.plugins).map((name) => ({ kind: 'plugin' as const, name })),
    ...Object.entries(setup.servers).flatMap(([name, { plugin }]) =>
      plugin ? [] : { kind: 'server' as const, name },
    ),
    ...rulesOf(setup).map((rule) => ({ kind: 'rule' as const, name: nameOfRule(rule) })),
    ...Object.keys(setup.profiles).map((name) => ({ kind: 'profile' as const, name })),
    ...setup.use.map((use) => ({ kind: 'use' as const, name: nameOfUse(use) })),
  ]
  const named = new Set(subjectsOf(wanted).map(({ kind, name }) => `${kind} ${name}`))
  return subjectsOf(present).filter(({ kind, name }) => !named.has(`${kind} ${name}`))
}

function planMarketplace(
  name: string,
  want: MarketplaceEntry,
  { present, origins }: Sides,
): Step<MarketplaceEntry> {
  const step = new Step('marketplace', name, want, origins)
  const { marketplaces } = present.setup
  const have =
    Object.values(marketplaces).find((other) => isSameSource(other, want)) ?? ownValue(marketplaces, name)
  if (!have) step.change('source', want.source, msg('Add it from {source}.', { source: want.source }))
  else if (!isSameSource(have, want))
    step.kept.push(msg('Yours comes from {source}.', { source: have.source }))
  else if (have.ref !== want.ref) step.kept.push(msg('Yours follows {ref}.', { ref: have.ref ?? 'HEAD' }))
  return step
}
