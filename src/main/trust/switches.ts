import { z } from 'zod'
import { groupBy } from '#shared/collections.ts'
import { type Exception, type Kind, kinds, kindSchema, type SwitchChange } from '#shared/components.ts'
import type { Part } from '../manifest/part.ts'

const decisionSchema = z.object({
  kind: kindSchema,
  id: z.string(),
  traits: z.array(z.string()),
  on: z.boolean(),
})
type Decision = z.infer<typeof decisionSchema>

/** What the user has switched off in one plugin. It holds for every version, trusted or not. */
export const switchesSchema = z.object({
  /** Off as a whole, with whatever a later version adds. Scripts have no other switch. */
  kindsOff: z.array(kindSchema),
  /** The components of the version last decided on. */
  decided: z.array(decisionSchema),
  /** Components that were off when an update removed them, in case they return. */
  removed: z.array(decisionSchema),
})
export type Switches = z.infer<typeof switchesSchema>

export const allOn: Switches = { kindsOff: [], decided: [], removed: [] }
export const allOff: Switches = { ...allOn, kindsOff: [...kinds] }

/** The ids of the parts whose own switch is off. A part that is new inherits the switch of the one it replaces. */
export function switchedOff(switches: Switches, parts: readonly Part[]): Set<string> {
  const known = new Map([...switches.removed, ...switches.decided].map(({ id, on }) => [id, on]))
  const inherited = inheritingOff(
    switches,
    parts.filter(({ component }) => !known.has(component.id)),
    parts,
  )
  const isOff = ({ component: { id, kind } }: Part): boolean =>
    known.has(id) ? !known.get(id) : switches.kindsOff.includes(kind) || inherited.has(id)
  return new Set(parts.filter(isOff).map(({ component }) => component.id))
}

/**
 * A new part replaces those that have gone and share its most telling trait. Where something that was off has
 * gone and no part is recognised as its successor, any new part of its kind may be that, and starts off.
 */
function inheritingOff(
  { decided, removed }: Switches,
  added: readonly Part[],
  all: readonly Part[],
): Set<string> {
  const present = new Set(all.map(({ component }) => component.id))
  const gone = decided.filter(({ id }) => !present.has(id))
  const goneWith = byTrait(gone)
  const offWith = byTrait([...decided, ...removed].filter(({ on }) => !on))

  const off = new Set<string>()
  const succeeded = new Set<Decision>()
  const strangers: Part[] = []
  for (const part of added) {
    const replaced = goneWith(part)
    for (const decision of replaced ?? []) succeeded.add(decision)
    if ((replaced ?? offWith(part))?.some(({ on }) => !on)) off.add(part.component.id)
    else if (!replaced) strangers.push(part)
  }
  const unaccounted = new Set(
    gone.filter((decision) => !decision.on && !succeeded.has(decision)).map(({ kind }) => kind),
  )
  for (const { component } of strangers) if (unaccounted.has(component.kind)) off.add(component.id)
  return off
}

/** Finds, among `items`, those of a part's kind that share its most telling trait. */
export function byTrait<Item extends { kind: Kind; traits: string[] }>(
  items: readonly Item[],
): (part: Part) => Item[] | undefined {
  const index = groupBy(items, ({ kind, traits }) => traits.map((trait) => `${kind} ${trait}`))
  return ({ component, traits }) =>
    traits.map((trait) => index.get(`${component.kind} ${trait}`)).find(Boolean)
}

/** Records how each of `parts` stands, after `changes`. Those parts are then the version last decided on. */
export function decide(
  switches: Switches,
  parts: readonly Part[],
  changes: readonly SwitchChange[],
): Switches {
  const off = switchedOff(switches, parts)
  const kindsOff = new Set(switches.kindsOff)
  const switchable = parts.filter(({ component }) => component.kind !== 'scripts')
  for (const { kind, id, on } of changes) {
    if (id === undefined) kindsOff[on ? 'delete' : 'add'](kind)
    for (const { component } of switchable) {
      if (component.kind === kind && (id ?? component.id) === component.id)
        off[on ? 'delete' : 'add'](component.id)
    }
  }
  const decided = switchable.map(({ component: { kind, id }, traits }) => ({
    kind,
    id,
    traits,
    on: !off.has(id),
  }))
  const present = new Set(decided.map(({ id }) => id))
  const removed = [...switches.removed, ...switches.decided].filter(({ id, on }) => !on && !present.has(id))
  const somethingOff = kindsOff.size + removed.length > 0 || decided.some(({ on }) => !on)
  return somethingOff ? { kindsOff: [...kindsOff], decided, removed } : allOn
}

/** What is off, as `--except` would say it. */
export function exceptionsOf(
  { kindsOff }: Switches,
  parts: readonly Part[],
  off: ReadonlySet<string>,
): Exception[] {
  const components = parts.map(({ component }) => component)
  const whole = kindsOff.filter((kind) => components.every((each) => each.kind !== kind || off.has(each.id)))
  const named = components.filter(({ kind, id }) => off.has(id) && !whole.includes(kind))
  return [...whole.map((kind) => ({ kind })), ...named.map(({ kind, name }) => ({ kind, name }))]
}
