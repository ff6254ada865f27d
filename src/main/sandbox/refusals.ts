import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { type Refusal, refusalSchema, type RightsHolder } from '#shared/rights.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

const mostForOne = 20

const schema = z.object({
  waiting: z.array(refusalSchema).default([]),
  dismissed: z.array(refusalSchema).default([]),
})

/** The refusals that the window offers to allow. They are kept apart from the activity log, which rotates. */
export function refusalStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'sandbox-refusals.json'), schema)
}

export async function addRefusal(homes: Homes, refusal: Refusal): Promise<void> {
  await refusalStore(homes).update(({ waiting, dismissed }) => {
    const isKnown = [...waiting, ...dismissed].some((each) => isDeepStrictEqual(each, refusal))
    const ofHolder = waiting.filter(({ holder }) => isDeepStrictEqual(holder, refusal.holder))
    if (!isKnown && ofHolder.length < mostForOne) waiting.push(refusal)
  })
}

/** It is not offered again. */
export async function dismissRefusal(homes: Homes, refusal: Refusal): Promise<void> {
  await refusalStore(homes).update((data) => {
    data.waiting = data.waiting.filter((each) => !isDeepStrictEqual(each, refusal))
    data.dismissed.push(refusal)
  })
}

/** Drops those of a holder's refusals that no longer stand. */
export async function dropRefusals(
  homes: Homes,
  holder: RightsHolder,
  isSettled: (refusal: Refusal) => boolean,
): Promise<void> {
  const stands = (refusal: Refusal): boolean =>
    !isDeepStrictEqual(refusal.holder, holder) || !isSettled(refusal)
  await refusalStore(homes).update((data) => {
    data.waiting = data.waiting.filter(stands)
    data.dismissed = data.dismissed.filter(stands)
  })
}
