import { RefreshCw, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { shortCommit } from '../plugins/provenance.tsx'
import { goTo, useNavigation } from '../shell/navigation.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { confirmThen } from '../widgets/confirm.tsx'
import { Dialog, showDialog } from '../widgets/dialog.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Code } from '../widgets/text.tsx'
import { fromNow, useNow } from '../widgets/time.ts'
import { AddSource, Suggestions } from './add-source.tsx'
import { reloadCatalog } from './catalog.ts'
import { Registries } from './registries.tsx'

export function showSources(): void {
  // That screen goes on showing a fetch after the dialog is closed.
  if (useNavigation.getState().screen !== 'marketplace') goTo('marketplace')
  showDialog((close) => (
    <Dialog
      title={t('Marketplace sources')}
      description={t(
        'Sources of plugins are shared with Grok. Browsing works offline, from the last copy that was fetched.',
      )}
      onClose={close}
    >
      <Sources />
      <AddSource />
      <Suggestions />
      <Registries />
    </Dialog>
  ))
}

export function confirmRemoveSource(name: string): void {
  confirmThen({
    title: t('Remove {name}?', { name }),
    consequence: t('Its plugins are no longer offered, here or in Grok. Those that you installed stay.'),
    verb: t('Remove'),
    command: 'marketplaces.remove',
    input: { marketplace: name },
  })
}

function Sources(): ReactNode {
  const marketplaces = useHost(({ workspace }) => workspace.marketplaces)
  return (
    <ul aria-label={t('Your sources')} className="divide-y rounded-lg border empty:hidden">
      {marketplaces.map((marketplace) => (
        <Source key={marketplace.source} marketplace={marketplace} />
      ))}
    </ul>
  )
}

function Source({ marketplace }: { marketplace: MarketplaceStatus }): ReactNode {
  const { name, source, ref, entryCount, commit, fetchedAt, problem } = marketplace
  const now = useNow(60_000)
  const task = useTask('marketplaces.update', source)
  const facts = [
    t('{count} [plugin|plugins]', { count: entryCount }),
    commit && shortCommit(commit),
    fetchedAt && t('fetched {when}', { when: fromNow(Math.min(fetchedAt, now), now) }),
  ]

  return (
    <li className="space-y-2 p-3">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <p className="wrap-anywhere">
            <span className="font-semibold">{visible(name)}</span>{' '}
            <span className="text-xs text-muted">{facts.filter(Boolean).join(' · ')}</span>
          </p>
          <Code text={ref ? `${source}@${ref}` : source} className="text-muted" />
        </div>
        <Button
          small
          icon={RefreshCw}
          aria-label={t('Update {name}', { name: visible(name) })}
          busy={task.running}
          onClick={() => void task.run({ marketplace: name }).then(reloadCatalog)}
        >
          {t('Update')}
        </Button>
        <IconButton
          icon={Trash2}
          label={t('Remove {name}', { name: visible(name) })}
          onClick={() => confirmRemoveSource(name)}
        />
      </div>
      {task.running || task.problem ? (
        <TaskProgress task={task} label={t('Fetching')} />
      ) : (
        <ProblemNotice problem={problem} />
      )}
    </li>
  )
}
