import type { PackageStatus } from './packages.ts'
import { type PendingUpdate, type PluginStatus, type UpdateLevel, updateLevels } from './plugins.ts'
import type { ServerStatus } from './servers.ts'

type PackageUpdate = NonNullable<PackageStatus['update']>

/** A staged version of a plugin or of a server's package. */
export type WaitingUpdate = { id: string; level: UpdateLevel; digest: string } & (
  | { kind: 'plugin'; status: PluginStatus; update: PendingUpdate }
  | { kind: 'server'; status: PackageStatus; update: PackageUpdate }
)

export const levelTitles = {
  rights: 'New rights or commands',
  code: 'Changed code',
  text: 'Text only',
} as const

/** Whether Gatehouse installed it, and so can update and uninstall it. */
export function isOurs({ scope, adoptable }: PluginStatus): boolean {
  return scope === 'install' && !adoptable
}

/** Those that reach furthest come first. */
export function waitingUpdates(
  plugins: readonly PluginStatus[],
  servers: readonly ServerStatus[],
): WaitingUpdate[] {
  const ofPlugins = plugins.flatMap((status): WaitingUpdate | [] => {
    const { id, update } = status
    return update ? { kind: 'plugin', id, level: update.level, digest: update.digest, status, update } : []
  })
  const ofServers = servers.flatMap(({ id, package: status }): WaitingUpdate | [] => {
    const update = status?.update
    return update
      ? { kind: 'server', id, level: packageLevel(status, update), digest: update.digest, status, update }
      : []
  })
  const rank = ({ level }: WaitingUpdate): number => updateLevels.indexOf(level)
  return [...ofPlugins, ...ofServers].toSorted((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id))
}

/** A package is code, so none of its updates is only text. Another publisher would gain the rights of the last. */
function packageLevel({ publisher }: PackageStatus, update: PackageUpdate): UpdateLevel {
  const widens =
    update.runs !== undefined ||
    update.scripts.some(({ isNew }) => isNew) ||
    (publisher !== undefined && update.publisher !== publisher)
  return widens ? 'rights' : 'code'
}
