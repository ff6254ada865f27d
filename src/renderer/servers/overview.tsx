import type { ReactNode } from 'react'
import type { ServerStatus, SetupQuestion } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { CostLine } from '../costs/cost-line.tsx'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { listOf, sayReason, sayWarnings, t } from '../i18n/translate.ts'
import { RightsSection, serverSubject } from '../rights/section.tsx'
import { ToolChangesNotice } from '../tools/changes.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Field, Select } from '../widgets/fields.tsx'
import { Notice, ProblemNotice, Warnings } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Code, Prose } from '../widgets/text.tsx'
import { AccountSection } from './account.tsx'
import { CopyNotices } from './bypass.tsx'
import { LastHour, Timeline } from './history.tsx'
import { LastOutput } from './log.tsx'
import { NextStep } from './next-step.tsx'
import { PackageSection } from './package.tsx'
import { ProcessesOf } from './processes.tsx'
import { sourceLabel } from './source.ts'
import { Variables } from './variables.tsx'

export function Overview({ server }: { server: ServerStatus }): ReactNode {
  const { id, name, connection, setup, account, timeline, source, overrides, target, transport } = server
  const subject = serverSubject(
    server,
    useHost(({ workspace }) => workspace.plugins),
  )
  const ready = connection.state === 'ready' ? connection : undefined
  return (
    <>
      <Diagnosis server={server} />
      <CopyNotices server={server} />
      <ToolChangesNotice server={id} />
      {setup && <Setup server={id} question={setup} />}
      {account && <AccountSection server={server} account={account} />}
      {subject && <RightsSection subject={subject} outside={server.bypassedBy} />}
      <PackageSection server={server} />
      <ProcessesOf server={server} />
      <Variables server={server} />
      {timeline.length > 0 && (
        <>
          <LastHour timeline={timeline} />
          <Timeline timeline={timeline} />
        </>
      )}
      {connection.state === 'unavailable' && <LastOutput server={id} />}
      <Section title={t('About')}>
        <Facts
          facts={{
            [transport === 'http' ? 'Address' : 'Command']: target && <Code text={target} />,
            From: visible(sourceLabel(source)),
            File: <Code text={source.file} />,
            Overrides: visible(listOf(overrides)),
            'Tool prefix': id !== name && <Code text={`${id}__`} />,
            Program: ready?.implementation && visible(ready.implementation),
            Protocol: ready && visible(ready.protocolVersion),
          }}
        />
        <CostLine of="servers" id={server.id} />
        {ready?.instructions && (
          <Disclosure summary={t('Its instructions to the model')}>
            <Prose text={ready.instructions} className="block text-muted" />
          </Disclosure>
        )}
      </Section>
      {source.kind === 'user' && !server.mode.routed && (
        <p className="text-xs text-muted">
          {t(
            'Direct: Grok connects to it by itself, so Grok’s calls bypass Gatehouse. You can route it in its settings.',
          )}
        </p>
      )}
    </>
  )
}

function Diagnosis({ server }: { server: ServerStatus }): ReactNode {
  const { connection, signingIn, setup } = server
  const step = <NextStep server={server} />
  if (signingIn) {
    return (
      <Notice tone="busy" message={t('Finish signing in in your browser.')}>
        {step}
      </Notice>
    )
  }
  switch (connection.state) {
    case 'initializing':
      return <Notice tone="busy" message={t('Connecting and listing its tools…')} />
    case 'ready':
      return <Warnings warnings={sayWarnings(connection)} />
    case 'needs-auth':
      return (
        <Notice tone="warn" message={sayReason(connection)} hint={t('Signing in opens your browser.')}>
          {step}
        </Notice>
      )
    case 'unavailable':
      return <ProblemNotice problem={connection.cause}>{step}</ProblemNotice>
    case 'disabled': {
      // Only a plugin's options are set up elsewhere. For the rest, the step would lead back to these details.
      const leadsHere = connection.hold.kind === 'unconfigured' && (setup || !server.source.pluginId)
      return (
        <Notice tone="quiet" message={t('Not started')} hint={sayReason(connection.hold)}>
          {!leadsHere && step}
        </Notice>
      )
    }
  }
}

function Setup({
  server,
  question: { label, options, answer },
}: {
  server: string
  question: SetupQuestion
}): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <Select
          {...control}
          choices={answer === undefined ? [{ value: '', label: t('Choose…') }, ...options] : options}
          value={answer ?? ''}
          onChange={(chosen) => void act('servers.answerSetup', { server, answer: chosen })}
        />
      )}
    </Field>
  )
}
