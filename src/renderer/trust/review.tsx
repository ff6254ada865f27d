import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { t } from '../i18n/translate.ts'
import type { RightsDraft } from '../rights/draft.ts'
import { RightsEditor } from '../rights/editor.tsx'
import { hasHooks, hasProcesses } from '../rights/looks.ts'
import { Section } from '../widgets/section.tsx'
import type { Choices } from './choices.ts'
import { Permissions } from './permissions.tsx'

interface ReviewProps {
  plugin: PluginStatus
  choices: Choices
  draft: RightsDraft
}

/** What a consent decides: the plugin's rights, and which of its components are on. */
export function Review({ plugin, choices, draft }: ReviewProps): ReactNode {
  return (
    <>
      {hasProcesses(plugin) && (
        <Section title={t('What its servers and hooks may do')}>
          <RightsEditor draft={draft} canSteer={hasHooks(plugin)} />
        </Section>
      )}
      <Permissions plugin={plugin} choices={choices} sandboxed={draft.sandboxed} />
    </>
  )
}
