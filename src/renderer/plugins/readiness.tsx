import { Ban, CircleCheck, CircleDashed, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus, Readiness as AgentReadiness } from '#shared/plugins.ts'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { sayReason, t } from '../i18n/translate.ts'
import { Section } from '../widgets/section.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Prose } from '../widgets/text.tsx'

function lookOf({ works, ready }: AgentReadiness): Look {
  if (works === 'none') return { tone: 'quiet', icon: Ban, label: 'Will not work' }
  if (!ready) return { tone: 'warn', icon: CircleDashed, label: 'Needs a step' }
  return works === 'all'
    ? { tone: 'good', icon: CircleCheck, label: 'Works' }
    : { tone: 'warn', icon: TriangleAlert, label: 'Works in part' }
}

export function Readiness({ plugin }: { plugin: PluginStatus }): ReactNode {
  // The answer also depends on the agents, and on the plugins that this one needs.
  const workspace = useHost((state) => state.workspace)
  const { outcome } = useQuery('plugins.readiness', { plugin: plugin.id }, workspace)
  if (!outcome?.ok) return null
  return (
    <Section title={t('In each agent')}>
      <ul className="space-y-2">
        {outcome.value.map((readiness) => (
          <li key={readiness.agent}>
            <p className="flex gap-1.5 font-medium">
              {readiness.name}
              <Status {...lookOf(readiness)} className="ml-auto" />
            </p>
            <Prose text={sayReason(readiness)} className="block text-muted" />
          </li>
        ))}
      </ul>
    </Section>
  )
}
