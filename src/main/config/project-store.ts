import { join } from 'node:path'
import { z } from 'zod'
import type { Homes } from '../storage/homes.ts'
import { Store, unchanged } from '../storage/store.ts'
import { setFolderTrust } from './folder-trust.ts'

const approvalSchema = z.object({
  file: z.string(),
  name: z.string(),
  fingerprint: z.string(),
  /** The command as it was shown, with its secrets masked. It decides nothing. */
  runs: z.string().optional(),
})
export type Approval = z.infer<typeof approvalSchema>

const schema = z.object({
  /** The project that the window has open. */
  open: z.string().optional(),
  /** By project root, the server commands that the user has looked at. Folder trust alone covers no content. */
  approved: z.record(z.string(), z.array(approvalSchema)).default({}),
})

export function projectStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'projects.json'), schema, [unchanged])
}

/** Its approvals go too, so that trusting it again takes a new review. */
export async function untrustProject(homes: Homes, root: string): Promise<void> {
  await setFolderTrust(homes, root, false)
  await projectStore(homes).update(({ approved }) => delete approved[root])
}
