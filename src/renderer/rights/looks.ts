import { Box, FolderOpen, FolderPen, Globe, type LucideIcon, ShieldOff, ShipWheel } from 'lucide-react'
import type { PluginStatus } from '#shared/plugins.ts'
import { describeRight, type Right } from '#shared/rights.ts'
import { visible } from '#shared/text.ts'
import { say } from '../i18n/translate.ts'
import type { Look } from '../widgets/status.tsx'

export const rightIcons: Record<Right['access'], LucideIcon> = {
  read: FolderOpen,
  write: FolderPen,
  hosts: Globe,
  steer: ShipWheel,
}

export const sandboxedLook: Look = { tone: 'good', icon: Box, label: 'Sandboxed' }
export const fullRightsLook: Look = { tone: 'warn', icon: ShieldOff, label: 'Full rights' }

export function rightLabel(right: Right): string {
  return visible(say(describeRight(right)))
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
