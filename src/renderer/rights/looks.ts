import { FolderOpen, FolderPen, Globe, type LucideIcon, ShipWheel } from 'lucide-react'
import type { PluginStatus } from '#shared/plugins.ts'
import type { Right } from '#shared/rights.ts'

export const rightIcons: Record<Right['access'], LucideIcon> = {
  read: FolderOpen,
  write: FolderPen,
  hosts: Globe,
  steer: ShipWheel,
}

/** Whether a sandbox would make a difference to it. */
export function hasProcesses({ components }: PluginStatus): boolean {
  return components.some(
    ({ kind, needsScripts }) => needsScripts && !['scripts', 'bin', 'workflows'].includes(kind),
  )
}

export function hasHooks({ components }: PluginStatus): boolean {
  return components.some(({ kind }) => kind === 'hooks')
}
