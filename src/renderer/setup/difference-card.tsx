import { clsx } from 'clsx'
import type { ReactNode } from 'react'
import { listRights, type Rights } from '#shared/rights.ts'
import { runningOf, type SetupDifference, setupNouns } from '#shared/setup.ts'
import { visible } from '#shared/text.ts'
import { listOf, say, sentences, t } from '../i18n/translate.ts'
import { ComponentCard } from '../plugins/component-card.tsx'
import { fullRightsLook, rightLabel, sandboxedLook } from '../rights/looks.ts'
import { Disclosure } from '../widgets/disclosure.tsx'
import { ProblemNotice, Warnings } from '../widgets/notice.tsx'
import { Badge, Status } from '../widgets/status.tsx'
import { Switch } from '../widgets/switch.tsx'
import { Code, Prose } from '../widgets/text.tsx'

interface DifferenceCardProps {
  difference: SetupDifference
  chosen: boolean
  /** Absent until it can be consented to. */
  onChoose?: (on: boolean) => void
}

type Components = NonNullable<SetupDifference['components']>

export function DifferenceCard({ difference, chosen, onChoose }: DifferenceCardProps): ReactNode {
  const { kind, name, changes, kept, runs, rights, components = [], warnings = [], problem } = difference
  const running = runningOf(components)
  // What acts by itself is always in sight. The rest is one click away, since a plugin may have hundreds.
  const acts = ({ runs: command, preApproves, risks }: Components[number]): boolean =>
    Boolean(command ?? preApproves ?? risks[0])
  const others = components.filter((each) => !acts(each))
  const cards = (some: Components): ReactNode => (
    <ul className="space-y-2 empty:hidden">
      {some.map((each) => (
        <ComponentCard
          key={`${each.kind} ${each.id}`}
          component={each}
          aside={!running.has(each) && <Badge label={t('Stays off')} />}
        />
      ))}
    </ul>
  )
  return (
    <li className={clsx('space-y-2 rounded-lg border p-3', !chosen && 'bg-sunken')}>
      <div className="flex items-center gap-2">
        <Badge label={t(setupNouns[kind])} />
        <span className="min-w-0 flex-1 font-semibold wrap-anywhere">{visible(name)}</span>
        {onChoose && <Switch label={t('Apply {name}', { name })} checked={chosen} onChange={onChoose} />}
      </div>
      {changes.length > 0 && <Prose className="block" text={sentences(...changes.map(say))} />}
      {kept.length > 0 && (
        <Prose
          className="block text-muted"
          text={t('Stays as it is: {reasons}', { reasons: sentences(...kept.map(say)) })}
        />
      )}
      {runs && <Code text={runs} className="block rounded bg-sunken px-2 py-1.5" />}
      {rights !== undefined && <RightsLine rights={rights} />}
      <Warnings warnings={warnings.map(say)} />
      <ProblemNotice problem={problem} />
      {cards(components.filter(acts))}
      {others.length > 0 && (
        <Disclosure summary={t('{count} other [component|components]', { count: others.length })}>
          {cards(others)}
        </Disclosure>
      )}
    </li>
  )
}

function RightsLine({ rights }: { rights: Rights | null }): ReactNode {
  if (!rights) return <Status {...fullRightsLook} className="flex" />
  return (
    <p className="flex gap-2">
      <Status {...sandboxedLook} className="shrink-0" />
      <span className="wrap-anywhere">{listOf(listRights(rights).map(rightLabel))}</span>
    </p>
  )
}
