import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { z } from 'zod'
import { type Activity, grantNoticeSchema } from '#shared/activity.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'

const mostKept = 200

const schema = z.object({ notices: z.array(grantNoticeSchema).default([]) })

/**
 * The grants made outside the window that the user has not dismissed, newest first. They are kept apart from the
 * activity log, where a flood of calls would push them out.
 */
export function grantNoticeStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'grant-notices.json'), schema)
}

/** It replaces only a notice of the very same grant, so that repeating one cannot push out another. */
export async function addGrantNotice(homes: Homes, grant: Activity): Promise<void> {
  await grantNoticeStore(homes).update((data) => {
    const others = data.notices.filter(
      (old) => old.subject !== grant.subject || old.kind !== grant.kind || old.detail !== grant.detail,
    )
    data.notices = [{ ...grant, id: randomUUID() }, ...others].slice(0, mostKept)
  })
}

export async function dismissGrantNotices(homes: Homes, ids: readonly string[]): Promise<void> {
  await grantNoticeStore(homes).update((data) => {
    data.notices = data.notices.filter(({ id }) => !ids.includes(id))
  })
}
