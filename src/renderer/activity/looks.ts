import { Ban, CircleCheck, CircleSlash, ShieldX, TriangleAlert } from 'lucide-react'
import type { Activity, entryPoints } from '#shared/activity.ts'
import { type Label, t } from '../i18n/translate.ts'
import type { Look } from '../widgets/status.tsx'

export const kindLabels: Record<Activity['kind'], Label> = {
  call: 'Call',
  hook: 'Hook',
  sandbox: 'Sandbox',
  grant: 'Trust granted',
  revoke: 'Trust revoked',
  install: 'Install',
  update: 'Update',
  uninstall: 'Uninstall',
  'sign-in': 'Sign in',
  'sign-out': 'Sign out',
}

export const outcomeLooks: Record<Activity['outcome'], Look> = {
  ok: { tone: 'good', icon: CircleCheck, label: 'Done' },
  error: { tone: 'warn', icon: TriangleAlert, label: 'Error' },
  failed: { tone: 'bad', icon: Ban, label: 'Failed' },
  refused: { tone: 'bad', icon: ShieldX, label: 'Refused' },
  cancelled: { tone: 'quiet', icon: CircleSlash, label: 'Cancelled' },
}

// Written out, since importing the values would bring the schema library into the window.
const ownEntryPoints: (typeof entryPoints)[keyof typeof entryPoints][] = ['Window', 'Command line']

export function agentLabel(agent: string): string {
  const entryPoint = ownEntryPoints.find((own) => own === agent)
  return entryPoint ? t(entryPoint) : agent
}

export function durationOf(ms: number): string {
  return ms < 1000
    ? t('{count} ms', { count: Math.round(ms) })
    : t('{count} s', { count: Math.round(ms / 100) / 10 })
}
