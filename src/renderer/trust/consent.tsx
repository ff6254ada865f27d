import type { ReactNode } from 'react'
import type { Input } from '#shared/contract.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { type Query, useQuery } from '../host/use-query.ts'
import { sayWarnings } from '../i18n/translate.ts'
import { Provenance } from '../plugins/provenance.tsx'
import { Conflicts } from '../plugins/standing.tsx'
import { type RightsDraft, useRightsDraft } from '../rights/draft.ts'
import { Loaded } from '../widgets/loaded.tsx'
import { Warnings } from '../widgets/notice.tsx'
import { ChangedFiles } from './changed-files.tsx'
import { changesFor, type Choices, useChoices } from './choices.ts'
import { Review } from './review.tsx'

/** One plugin's review, and what the user has chosen in it so far. */
export interface Consent {
  query: Query<PluginStatus>
  choices: Choices
  draft: RightsDraft
  /** What is on the screen, and the command that trusts just that. Absent until all of it is there. */
  ready?: { shown: PluginStatus; input: Input<'plugins.trust'> }
}

export function useConsent(listed: PluginStatus): Consent {
  // Read once and never refreshed by events: the grant must name the files that were on the screen.
  const query = useQuery('plugins.show', { plugin: listed.id })
  const choices = useChoices()
  const draft = useRightsDraft({ kind: 'plugin', id: listed.id }, listed.rights)
  if (!query.outcome?.ok || !draft.rights) return { query, choices, draft }
  const shown = query.outcome.value
  const input = {
    plugin: shown.id,
    digest: shown.digest,
    switches: changesFor(shown, choices),
    rights: draft.chosen,
  }
  return { query, choices, draft, ready: { shown, input } }
}

export function ConsentForm({ consent: { query, choices, draft } }: { consent: Consent }): ReactNode {
  return (
    <Loaded query={query}>
      {(plugin) => (
        <>
          <Conflicts plugin={plugin} />
          <ChangedFiles changes={plugin.changes} />
          <Warnings warnings={sayWarnings(plugin)} />
          <Review plugin={plugin} choices={choices} draft={draft} />
          <Provenance plugin={plugin} />
        </>
      )}
    </Loaded>
  )
}
