import type { ReactNode } from 'react'
import type { Activity } from '#shared/activity.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { RefusalNotice } from '../rights/refusals.tsx'
import { CodeBlock } from '../widgets/code-block.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import { Code, Prose } from '../widgets/text.tsx'
import { dayOf, timeOfDay } from '../widgets/time.ts'
import { agentLabel, durationOf, kindLabels, outcomeLooks } from './looks.ts'

export function EntryDetail({ entry }: { entry: Activity }): ReactNode {
  const { at, kind, agent, project, subject, plugin, commit, durationMs, outcome, detail } = entry
  return (
    <Detail title={subject} tag={t(kindLabels[kind])}>
      <DetailBody>
        {entry.refusal && <RefusalNotice refusal={entry.refusal} />}
        <Facts
          facts={{
            Outcome: <Status {...outcomeLooks[outcome]} />,
            Details: detail && <Prose text={detail} />,
            When: `${dayOf(at)} ${timeOfDay(at)}`,
            Duration: durationMs !== undefined && durationOf(durationMs),
            By: visible(agentLabel(agent)),
            Project: project && <Code text={project} />,
            Plugin: plugin && visible(plugin),
            Commit: commit && <Code text={commit} />,
          }}
        />
        {kind === 'call' && (
          <Section title={t('Arguments')}>
            {entry.arguments ? (
              <CodeBlock text={stringifyExact(entry.arguments, 2)} />
            ) : (
              <p className="text-muted">{t('Not kept. Settings has a switch for that.')}</p>
            )}
          </Section>
        )}
      </DetailBody>
    </Detail>
  )
}
