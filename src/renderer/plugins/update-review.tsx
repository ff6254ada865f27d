import type { ReactNode } from 'react'
import { takenAlong } from '#shared/components.ts'
import type { PendingUpdate, PluginStatus } from '#shared/plugins.ts'
import { useQuery } from '../host/use-query.ts'
import { listOf, t } from '../i18n/translate.ts'
import { type Choices, isOn, scriptsAreOn } from '../trust/choices.ts'
import { ComponentSwitch, HeldNote } from '../trust/switches.tsx'
import { Diff } from '../widgets/diff.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import { Switch } from '../widgets/switch.tsx'
import { Code } from '../widgets/text.tsx'
import { ChangedFile, changeLooks } from './changes.tsx'
import { ComponentCard } from './component-card.tsx'

const openedDiffs = 5

interface UpdateReviewProps {
  plugin: PluginStatus
  update: PendingUpdate
  choices: Choices
}

/** What a staged version changes, with the switches of what is new. */
export function UpdateReview({ plugin, update, choices }: UpdateReviewProps): ReactNode {
  const { capabilities, files, digest, unsetOptions } = update
  const scriptsOn = scriptsAreOn(plugin, choices)
  const incoming = capabilities.filter(({ change }) => change !== 'removed')
  // A document that the update leaves alone keeps the switch that it has.
  const standing = [...plugin.components, ...incoming.map(({ component, on }) => ({ ...component, on }))]
  const off = new Set(standing.filter((each) => !isOn(each, choices)).map((each) => each.id))

  function card({ change, component, was, on }: PendingUpdate['capabilities'][number]): ReactNode {
    const switchable = change !== 'removed' && component.kind !== 'scripts'
    const heldBy = change === 'removed' ? undefined : takenAlong(component, off, !scriptsOn)
    return (
      <ComponentCard
        key={`${change} ${component.kind} ${component.name}`}
        component={component}
        aside={
          <>
            <Status {...changeLooks[change]} />
            {switchable && (
              <ComponentSwitch
                component={component}
                on={!off.has(component.id)}
                held={heldBy !== undefined}
                choices={choices}
              />
            )}
          </>
        }
      >
        {was && was !== component.runs && (
          <p className="text-xs text-muted">
            {t('Before:')} <Code text={was} />
          </p>
        )}
        {switchable && !on && (
          <p className="text-xs text-muted">
            {t('Starts off, as it may stand for something that you switched off.')}
          </p>
        )}
        <HeldNote by={heldBy} />
      </ComponentCard>
    )
  }

  return (
    <>
      {unsetOptions.length > 0 && (
        <Notice
          tone="warn"
          message={t('This version needs a value for {list}.', { list: listOf(unsetOptions) })}
          hint={t('What depends on it will not run until you set it under Options.')}
        />
      )}
      <Section title={t('What it can do differently')}>
        {capabilities.length === 0 && (
          <p className="text-muted">
            {t('No component or command is new or different. The files that they run may be: see below.')}
          </p>
        )}
        <ul className="space-y-2">{capabilities.map(card)}</ul>
        {incoming.some(({ component }) => component.needsScripts) && (
          <p className="mt-3 flex items-center justify-between gap-2 px-3 font-medium">
            {t('Allow scripts')}
            <Switch
              label={t('Allow scripts')}
              checked={scriptsOn}
              onChange={(on) => choices.choose({ kind: 'scripts', on })}
            />
          </p>
        )}
      </Section>
      <Section title={t('{count} [file|files] changed', { count: files.length })}>
        <div>
          {files.map((file, index) => (
            <Disclosure key={file.path} summary={<ChangedFile {...file} />} defaultOpen={index < openedDiffs}>
              <FileDiff plugin={plugin.id} digest={digest} path={file.path} />
            </Disclosure>
          ))}
        </div>
      </Section>
    </>
  )
}

function FileDiff(input: { plugin: string; digest: string; path: string }): ReactNode {
  return <Loaded query={useQuery('plugins.diff', input)}>{(diff) => <Diff text={diff} />}</Loaded>
}
