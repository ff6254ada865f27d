import { Ban, Check, Eye, TriangleAlert } from 'lucide-react'
import type { Access, ComponentStatus, PluginStatus } from '#shared/plugins.ts'
import type { Look } from '../widgets/status.tsx'

const accessLooks: Record<Access | 'bypassed', Look> = {
  allowed: { tone: 'good', icon: Check, label: 'Allowed' },
  metadata: { tone: 'quiet', icon: Eye, label: 'Metadata visible' },
  blocked: { tone: 'bad', icon: Ban, label: 'Blocked' },
  bypassed: { tone: 'warn', icon: TriangleAlert, label: 'Loaded anyway' },
}

export const looks = Object.values(accessLooks)

export function lookOf({ access, bypassedBy }: ComponentStatus): Look {
  return accessLooks[bypassedBy.length > 0 ? 'bypassed' : access]
}

/** Wanted, or trusted once, and now held back only by the lack of a grant. */
export function needsReview({ enabled, trusted, changes, gates }: PluginStatus): boolean {
  return !trusted && gates.source.open && (enabled || changes.length > 0)
}

/** Its files cannot be read safely. Losing a name conflict shuts the same gate, but leaves them to review. */
export function isRefused({ gates, losesTo }: PluginStatus): boolean {
  return !gates.source.open && !losesTo
}

/** It may run, and lacks a value that it requires. */
export function needsSetup({ enabled, trusted, losesTo, options }: PluginStatus): boolean {
  return enabled && trusted && !losesTo && options.some(({ required, isSet }) => required && !isSet)
}
