import { gatewayName } from '../../../config/launcher.ts'
import { type Homes, viewsFolder } from '../../../storage/homes.ts'

/** Whether Claude Code's `name@marketplace` is a view that we gave it, rather than a plugin of its own. */
export function isDelivered(
  homes: Homes,
  marketplaces: Record<string, { source: { path?: string } }>,
  key: string,
): boolean {
  return key.endsWith(`@${gatewayName}`) && marketplaces[gatewayName]?.source.path === viewsFolder(homes)
}
