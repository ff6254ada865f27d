import type { ReactNode } from 'react'
import type { AgentStatus } from '#shared/agents.ts'
import { visible } from '#shared/text.ts'
import { CostLine } from '../costs/cost-line.tsx'
import { listOf, sayWarnings, t } from '../i18n/translate.ts'
import { ProfileSection } from '../profiles/profile-select.tsx'
import { Button } from '../widgets/button.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { Notice, ProblemNotice, Warnings } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'
import { ConnectButton, showConnect } from './connect-dialog.tsx'
import { Importable } from './importable.tsx'
import { lookOf } from './states.ts'

export function AgentDetail({ agent }: { agent: AgentStatus }): ReactNode {
  const { name, detected, connected, file, takesPlugins, delivered, direct, problem } = agent
  return (
    <Detail
      title={name}
      actions={
        <>
          {connected && <Button onClick={() => showConnect(agent, true)}>{t('Change tool mode…')}</Button>}
          <ConnectButton agent={agent} className="flex-1" />
        </>
      }
    >
      <DetailBody>
        <ProblemNotice problem={problem} />
        {!detected && !connected && (
          <Notice
            tone="quiet"
            message={t('It was not found on this computer.')}
            hint={t('Connecting writes its config file all the same, ready for when you install it.')}
          />
        )}
        <Warnings warnings={sayWarnings(agent)} />
        <Facts
          facts={{
            State: <Status {...lookOf(agent)} />,
            File: <Code text={file} />,
            Plugins: takesPlugins
              ? visible(listOf(delivered)) || t('None delivered')
              : t('It takes servers only'),
          }}
        />
        <CostLine of="agents" id={agent.id} />
        {connected && <ProfileSection place={{ agent: agent.id }} name={name} />}
        {direct.length > 0 && (
          <Section title={t('Has under their own names')}>
            <Code text={direct.join(', ')} className="block" />
            <p className="text-xs text-muted">
              {t(
                'The gateway does not offer these a second time. Calls to them bypass Gatehouse, unless the entry points here or comes with a delivered plugin.',
              )}
            </p>
          </Section>
        )}
        <Importable agent={agent} />
      </DetailBody>
    </Detail>
  )
}
