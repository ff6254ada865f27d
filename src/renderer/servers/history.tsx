import { clsx } from 'clsx'
import { type ReactNode, useState } from 'react'
import type { ConnectionState, ServerStatus } from '#shared/servers.ts'
import { sayField, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Section } from '../widgets/section.tsx'
import { Prose } from '../widgets/text.tsx'
import { timeOfDay, useNow } from '../widgets/time.ts'
import { toneText } from '../widgets/tone.ts'
import { stateLooks } from './states.ts'

type HistoryProps = Pick<ServerStatus, 'timeline'>

const hour = 3_600_000
const sliceCount = 40
const sliceLength = hour / sliceCount
const recentCount = 5
const worstFirst = ['unavailable', 'needs-auth', 'ready', 'initializing', 'disabled'] as const

// Heights differ as well, for those who cannot tell the colours apart.
const bars: Record<ConnectionState, string> = {
  ready: 'h-full bg-good/80',
  initializing: 'h-3/4 bg-accent',
  'needs-auth': 'h-3/5 bg-warn',
  unavailable: 'h-2/5 bg-bad',
  disabled: 'h-1/5 bg-track',
}

export function LastHour({ timeline }: HistoryProps): ReactNode {
  const now = Math.max(useNow(30_000), timeline.at(-1)?.at ?? 0)
  const failures = timeline.filter(({ at, state }) => state === 'unavailable' && at > now - hour).length
  return (
    <Section
      title={t('Last hour')}
      aside={failures > 0 ? t('{count} [failure|failures]', { count: failures }) : t('No failures')}
    >
      <div aria-hidden className="flex h-5 items-end gap-0.5">
        {Array.from({ length: sliceCount }, (_, index) => {
          const start = now - hour + index * sliceLength
          const state = worstState(timeline, start, start + sliceLength)
          return (
            <span
              key={index}
              title={`${timeOfDay(start)} ${t(state ? stateLooks[state].label : 'Not watched')}`}
              className={clsx('flex-1 rounded-xs', state ? bars[state] : 'h-full bg-line/60')}
            />
          )
        })}
      </div>
    </Section>
  )
}

function worstState(
  timeline: ServerStatus['timeline'],
  start: number,
  end: number,
): ConnectionState | undefined {
  const held = timeline.filter(({ at }, index) => at <= end && (timeline[index + 1]?.at ?? Infinity) > start)
  return worstFirst.find((state) => held.some((entry) => entry.state === state))
}

export function Timeline({ timeline }: HistoryProps): ReactNode {
  const [whole, setWhole] = useState(false)
  const shown = (whole ? timeline : timeline.slice(-recentCount)).toReversed()
  return (
    <Section title={t('Timeline')}>
      <ol className="space-y-1.5">
        {shown.map(({ at, state, note, translatable }, index) => {
          const { icon: Icon, tone, label } = stateLooks[state]
          return (
            <li key={index} className="flex gap-2">
              <time className="w-15 shrink-0 text-muted tabular-nums">{timeOfDay(at)}</time>
              <Icon aria-label={t(label)} className={clsx('mt-0.75', toneText[tone])} />
              <Prose
                text={sayField(note, translatable) || t(label)}
                className={clsx(!whole && 'line-clamp-2')}
              />
            </li>
          )
        })}
      </ol>
      {shown.length < timeline.length && (
        <Button small onClick={() => setWhole(true)}>
          {t('Show all {count}', { count: timeline.length })}
        </Button>
      )}
    </Section>
  )
}
