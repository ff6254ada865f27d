import { CircleArrowUp, Ban, CircleCheck, CirclePause, Layers, Shield, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { visible } from '#shared/text.ts'
import { sayReason, t } from '../i18n/translate.ts'
import { isRefused, needsReview, needsSetup } from '../trust/access.ts'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Prose } from '../widgets/text.tsx'
import { originLabel } from './provenance.tsx'

export const updateLook: Look = { tone: 'warn', icon: CircleArrowUp, label: 'Update to review' }

/** The first thing that keeps a plugin from running, in a word or two. */
export function standingOf(plugin: PluginStatus): Look {
  if (isRefused(plugin)) return { tone: 'bad', icon: Ban, label: 'Refused' }
  if (plugin.losesTo) return { tone: 'quiet', icon: Layers, label: 'Shadowed' }
  if (needsReview(plugin)) return { tone: 'warn', icon: TriangleAlert, label: 'Needs review' }
  if (!plugin.trusted) return { tone: 'quiet', icon: Shield, label: 'Not trusted' }
  if (!plugin.enabled) return { tone: 'quiet', icon: CirclePause, label: 'Disabled' }
  if (needsSetup(plugin)) return { tone: 'warn', icon: TriangleAlert, label: 'Needs setting up' }
  return { tone: 'good', icon: CircleCheck, label: 'Active' }
}

export function Conflicts({ plugin: { losesTo, winsOver } }: { plugin: PluginStatus }): ReactNode {
  return (
    <>
      {losesTo && (
        <Notice
          tone="warn"
          message={t('The plugin of this name from {origin} wins, so this one runs nothing.', {
            origin: originLabel(losesTo.origin),
          })}
          hint={t('The winner is in `{root}`.', { root: losesTo.root })}
        />
      )}
      {winsOver.map(({ origin, root }) => (
        <Notice
          key={root}
          tone="quiet"
          message={t('It wins over the plugin of this name from {origin}.', { origin: originLabel(origin) })}
          hint={t('The loser is in `{root}`.', { root })}
        />
      ))}
    </>
  )
}

export function AgentBehaviour({ plugin: { outlook } }: { plugin: PluginStatus }): ReactNode {
  if (outlook.length === 0) return null
  return (
    <Section title={t('What agents will really do')}>
      <ul className="space-y-2">
        {outlook.map(({ agent, loads, ...reason }) => (
          <li key={agent}>
            <p className="flex gap-1.5 font-medium">
              {visible(agent)}
              <Status
                tone={loads ? 'warn' : 'quiet'}
                icon={loads ? TriangleAlert : CirclePause}
                label={loads ? 'Loads it by itself' : 'Does not load it'}
                className="ml-auto"
              />
            </p>
            <Prose text={sayReason(reason)} className="block text-muted" />
          </li>
        ))}
      </ul>
    </Section>
  )
}
