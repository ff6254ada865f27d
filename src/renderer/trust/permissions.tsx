import { FileCode } from 'lucide-react'
import type { ReactNode } from 'react'
import { takenAlong } from '#shared/components.ts'
import type { ComponentStatus, PluginStatus } from '#shared/plugins.ts'
import { visible } from '#shared/text.ts'
import { sayRisk, sentences, t } from '../i18n/translate.ts'
import { ComponentCard } from '../plugins/component-card.tsx'
import { showFiles } from '../plugins/files-dialog.tsx'
import { describeComponents } from '../plugins/kinds.ts'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Switch } from '../widgets/switch.tsx'
import { Code } from '../widgets/text.tsx'
import { type Choices, isOn, scriptsAreOn } from './choices.ts'
import { ComponentSwitch, HeldNote } from './switches.tsx'

interface PermissionsProps {
  plugin: PluginStatus
  choices: Choices
}

/** Everything in a plugin, each with its switch: first what acts by itself, then what a model reads. */
export function Permissions({
  plugin,
  choices,
  sandboxed,
}: PermissionsProps & { sandboxed: boolean }): ReactNode {
  const { components } = plugin
  const parts = components.filter(({ kind }) => kind !== 'scripts')
  const acts = ({ runs, needsScripts }: ComponentStatus): boolean => runs !== undefined || needsScripts
  const acting = parts.filter(acts)
  const themes = parts.filter(({ kind }) => kind === 'themes')
  const read = parts.filter((part) => !acts(part) && part.kind !== 'themes')
  const hasCode = components.some(({ needsScripts }) => needsScripts)
  const active = components.some(({ access }) => access === 'allowed')
  const off = new Set(parts.filter((part) => !isOn(part, choices)).map(({ id }) => id))

  function card(component: ComponentStatus): ReactNode {
    const heldBy =
      sandboxed && component.unconfinable
        ? 'sandbox'
        : takenAlong(component, off, !scriptsAreOn(plugin, choices))
    return (
      <ComponentCard
        key={`${component.kind} ${component.name}`}
        component={component}
        aside={
          <ComponentSwitch
            component={component}
            on={!off.has(component.id)}
            held={heldBy !== undefined}
            choices={choices}
          />
        }
      >
        <HeldNote by={heldBy} />
      </ComponentCard>
    )
  }

  if (components.length === 0)
    return (
      <>
        <p className="text-muted">{t('It holds nothing that an agent would load.')}</p>
        <Unknown plugin={plugin} />
      </>
    )
  return (
    <>
      {(hasCode || acting.length > 0) && (
        <Section title={active ? t('May run on this computer') : t('Would run on this computer')}>
          <ul className="space-y-2">
            {acting.map(card)}
            {hasCode && <ScriptsCard plugin={plugin} choices={choices} />}
          </ul>
        </Section>
      )}
      {read.length > 0 && (
        <Section title={t('Instructions for the model')}>
          <ul className="space-y-2">{read.map(card)}</ul>
        </Section>
      )}
      {themes.length > 0 && (
        <Section title={t('Appearance')}>
          <ul className="space-y-2">{themes.map(card)}</ul>
        </Section>
      )}
      <Unknown plugin={plugin} />
    </>
  )
}

function Unknown({ plugin: { unknown } }: { plugin: PluginStatus }): ReactNode {
  if (unknown.length === 0) return null
  return (
    <Section title={t('Not known to load in any agent')}>
      <Code text={unknown.join(', ')} className="block" />
      <p className="mt-1.5 text-xs text-muted">
        {t(
          'Such manifest keys are never passed on. With scripts off, such files are left out unless a document needs them.',
        )}
      </p>
    </Section>
  )
}

function ScriptsCard({ plugin, choices }: PermissionsProps): ReactNode {
  const scripts = plugin.components.filter(({ kind }) => kind === 'scripts')
  const dependents = describeComponents(
    plugin.components.filter(({ kind, needsScripts }) => needsScripts && kind !== 'scripts'),
  )
  return (
    <li className="space-y-1.5 rounded-lg border px-3 py-2.5">
      <div className="flex items-start gap-2">
        <FileCode className="mt-0.75 text-muted" />
        <p className="flex-1 font-semibold">{t('Scripts')}</p>
        <Switch
          label={t('Allow scripts')}
          checked={scriptsAreOn(plugin, choices)}
          onChange={(on) => choices.choose({ kind: 'scripts', on })}
        />
      </div>
      <p className="text-xs text-muted">
        {sentences(
          t('Any script can run any other, so they share one switch.'),
          dependents && t('Switching it off takes along what needs them: {dependents}.', { dependents }),
        )}
      </p>
      <Warnings
        warnings={scripts.flatMap(({ name, risks }) => risks.map((risk) => `\`${name}\`: ${sayRisk(risk)}`))}
      />
      {scripts.length > 0 && (
        <Disclosure
          summary={t('{count} program [file|files]', { count: scripts.length })}
          defaultOpen={scripts.length <= 5}
        >
          <ul className="-mt-1.5 -mb-2 pl-5">
            {scripts.map(({ file }) => (
              <li key={file}>
                <button
                  type="button"
                  title={t('Read {file}', { file: visible(file) })}
                  className="min-h-6 text-left text-accent hover:underline"
                  onClick={() => showFiles(plugin, file)}
                >
                  <Code text={file} />
                </button>
              </li>
            ))}
          </ul>
        </Disclosure>
      )}
    </li>
  )
}
