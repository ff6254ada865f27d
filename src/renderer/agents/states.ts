import { Ban, CircleCheck, CircleDashed, RotateCw, Unplug } from 'lucide-react'
import type { AgentStatus } from '#shared/agents.ts'
import type { Look } from '../widgets/status.tsx'

export function lookOf({ detected, connected, reload, problem }: AgentStatus): Look {
  if (problem) return { tone: 'bad', icon: Ban, label: 'Has a problem' }
  if (connected && reload) return { tone: 'warn', icon: RotateCw, label: 'Needs a reload' }
  if (connected) return { tone: 'good', icon: CircleCheck, label: 'Connected' }
  return detected
    ? { tone: 'quiet', icon: Unplug, label: 'Not connected' }
    : { tone: 'quiet', icon: CircleDashed, label: 'Not found' }
}
