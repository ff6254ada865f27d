import { z } from 'zod'
import { type Exception, kinds, kindSchema, type SwitchChange } from '#shared/components.ts'
import { effectOf } from '../manifest/load-table.ts'
import type { Part } from '../manifest/part.ts'
import { pairUp } from './pairing.ts'

const decisionSchema = z.object({
  kind: kindSchema,
  id: z.string(),
  traits: z.array(z.string()),
  on: z.boolean(),
  /** Off only because its kind is, and so on again when that is. */
  withKind: z.literal(true).optional(),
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

type State = 'on' | 'off' | 'offWithKind'

function stateOf({ on, withKind }: Decision): State {
  if (on) return 'on'
  return withKind ? 'offWithKind' : 'off'
}

/** How each part stands, by its id. A part that is new inherits the switch of the one it replaces. */
export function switchStates(switches: Switches, parts: readonly Part[]): Map<string, State> {
  const known = new Map([...switches.removed, ...switches.decided].map((each) => [each.id, stateOf(each)]))
  const present = new Set(parts.map(({ component }) => component.id))
  const gone = switches.decided.filter(({ id }) => !present.has(id))
  const added = parts.filter(({ component: { id, kind } }) => !known.has(id) && kind !== 'scripts')
  const pairs = pairUp(gone, added)
  const inheritsOwn = inheritance(switches, gone, pairs, (each) => stateOf(each) === 'off')
  const inheritsAny = inheritance(switches, gone, pairs, ({ on }) => !on)

  const stateOfNew = (part: Part): State => {
    const { kind } = part.component
    if (kind !== 'scripts' && inheritsOwn(part)) return 'off'
    if (switches.kindsOff.includes(kind)) return 'offWithKind'
    return kind !== 'scripts' && inheritsAny(part) ? 'off' : 'on'
  }
  return new Map(parts.map((part) => [part.component.id, known.get(part.component.id) ?? stateOfNew(part)]))
}

/** The ids of the parts that are switched off, one by one or with their kind. */
export function switchedOff(switches: Switches, parts: readonly Part[]): Set<string> {
  return new Set([...switchStates(switches, parts)].filter(([, state]) => state !== 'on').map(([id]) => id))
}

/**
 * Tells whether a new part may stand for something that `isOff`. One that has a pair takes that one's switch,
 * unless it has come to resemble something that is off. What was off and has gone without a successor may have
 * become any part that resembles it, or any part without a pair that has the same effect, whatever its kind.
 */
function inheritance(
  { decided, removed }: Switches,
  gone: readonly Decision[],
  pairs: ReadonlyMap<Part, Decision>,
  isOff: (decision: Decision) => boolean,
): (part: Part) => boolean {
  const succeeded = new Set(pairs.values())
  const withoutSuccessor = gone.filter((each) => isOff(each) && !succeeded.has(each))
  const goneTraits = new Set(withoutSuccessor.flatMap(({ traits }) => traits))
  const goneEffects = new Set(withoutSuccessor.map(({ kind }) => effectOf(kind)))
  const offTraits = new Set([...decided, ...removed].filter(isOff).flatMap(({ traits }) => traits))
  return (part) => {
    const earlier = pairs.get(part)
    if (!earlier)
      return (
        goneEffects.has(effectOf(part.component.kind)) || part.traits.some((trait) => offTraits.has(trait))
      )
    const gained = (trait: string): boolean => offTraits.has(trait) && !earlier.traits.includes(trait)
    return isOff(earlier) || part.traits.some((trait) => goneTraits.has(trait) || gained(trait))
  }
}

/** Records how each of `parts` stands, after `changes`. Those parts are then the version last decided on. */
export function decide(
  switches: Switches,
  parts: readonly Part[],
  changes: readonly SwitchChange[],
): Switches {
  const states = switchStates(switches, parts)
  const kindsOff = new Set(switches.kindsOff)
  const switchable = parts.filter(({ component }) => component.kind !== 'scripts')
  for (const { kind, id, on } of changes) {
    if (id !== undefined) {
      states.set(id, on ? 'on' : 'off')
      continue
    }
    kindsOff[on ? 'delete' : 'add'](kind)
    for (const { component } of switchable) {
      if (component.kind === kind && states.get(component.id) !== 'off')
        states.set(component.id, on ? 'on' : 'offWithKind')
    }
  }
  const decided = switchable.map(({ component: { kind, id }, traits }): Decision => {
    const state = states.get(id)
    return { kind, id, traits, on: state === 'on', ...(state === 'offWithKind' && { withKind: true }) }
  })
  const present = new Set(decided.map(({ id }) => id))
  const removed = [...switches.removed, ...switches.decided].filter(
    ({ id, kind, on, withKind }) => !on && !present.has(id) && (!withKind || kindsOff.has(kind)),
  )
  const somethingOff = kindsOff.size + removed.length > 0 || decided.some(({ on }) => !on)
  return somethingOff ? { kindsOff: [...kindsOff], decided, removed } : allOn
}

export function unseenAmong(parts: readonly Part[], shown: readonly Part[]): Part[] {
  const seen = new Set(shown.map(({ component }) => component.id))
  return parts.filter(({ component }) => !seen.has(component.id))
}

/** For files that are now read as `parts`, under a grant whose review had `shown`: switches off what it did not show. */
export function withhold(switches: Switches, parts: readonly Part[], shown: readonly Part[]): Switches {
  const off = unseenAmong(parts, shown).map(({ component: { kind, id } }) => ({ kind, id, on: false }))
  return off.length > 0 ? decide(switches, parts, off) : switches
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
