import { groupBy } from '#shared/collections.ts'
import type { Kind } from '#shared/components.ts'
import type { Part } from '../manifest/part.ts'

interface Earlier {
  kind: Kind
  traits: string[]
}

/**
 * For each added part, the component that it is a new version of: the only one of its kind that has gone and
 * shares its most telling trait. Where two could be meant, on either side, there is no pair.
 */
export function pairUp<Gone extends Earlier>(gone: readonly Gone[], added: readonly Part[]): Map<Part, Gone> {
  const index = groupBy(gone, ({ kind, traits }) => traits.map((trait) => `${kind} ${trait}`))
  const claims = groupBy(
    added,
    ({ component, traits }) =>
      traits.map((trait) => `${component.kind} ${trait}`).find((key) => index.has(key)) ?? [],
  )
  const claimants = new Map<Gone, number>()
  for (const [key, parts] of claims) {
    for (const earlier of index.get(key) ?? [])
      claimants.set(earlier, (claimants.get(earlier) ?? 0) + parts.length)
  }
  const pairs = new Map<Part, Gone>()
  for (const [key, [part]] of claims) {
    const [earlier, ...others] = index.get(key) ?? []
    if (part && earlier && others.length === 0 && claimants.get(earlier) === 1) pairs.set(part, earlier)
  }
  return pairs
}
