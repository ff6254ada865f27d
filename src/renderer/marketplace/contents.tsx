import { lazy, type ReactNode, Suspense } from 'react'
import type { Inspection, Listing } from '#shared/marketplaces.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { sayWarnings, sentences, t } from '../i18n/translate.ts'
import { ComponentCard } from '../plugins/component-card.tsx'
import { showListingFiles } from '../plugins/files-dialog.tsx'
import { describeComponents, describeCounts } from '../plugins/kinds.ts'
import { shortCommit } from '../plugins/provenance.tsx'
import { Button } from '../widgets/button.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Loaded, Loading } from '../widgets/loaded.tsx'
import { Notice, Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { useInstall, useShownDigest } from './use-install.ts'

// The parser is a third of the bundle, and the first screen does not need it.
const Markdown = lazy(async () => ({ default: (await import('../widgets/markdown.tsx')).Markdown }))

export function LocalContents({ listing }: { listing: Listing }): ReactNode {
  const query = useQuery('marketplaces.inspect', { plugin: listing.id }, listing)
  return (
    <Loaded query={query}>
      {(inspection) => <Contents listing={listing} inspection={inspection} inspectAgain={query.reload} />}
    </Loaded>
  )
}

/** Looking inside means fetching from another host, which only a click may do. */
export function RemoteContents({ listing }: { listing: Listing }): ReactNode {
  const { id, remote, advertised } = listing
  const task = useTask('marketplaces.inspect', `${id} ${remote?.sha}`)
  const inspect = (): void => void task.run({ plugin: id })
  if (task.value) return <Contents listing={listing} inspection={task.value} inspectAgain={inspect} />
  const claim = advertised && describeCounts((kind) => advertised[kind])
  return (
    <>
      {!task.running && (
        <Notice
          tone="quiet"
          message={t('Its files are in another repository.')}
          hint={sentences(
            claim && t('The marketplace says that it holds {claim}.', { claim }),
            t('Fetching them to look runs nothing.'),
          )}
        >
          <Button small onClick={inspect}>
            {t('Fetch and inspect')}
          </Button>
        </Notice>
      )}
      <TaskProgress task={task} label={t('Fetching')} />
    </>
  )
}

interface ContentsProps {
  listing: Listing
  inspection: Inspection
  inspectAgain: () => void
}

function Contents({ listing, inspection, inspectAgain }: ContentsProps): ReactNode {
  const { digest, components, readme, fileCount, commit } = inspection
  const { task: install } = useInstall(listing)
  useShownDigest(listing, digest)
  const acting = components.filter(({ runs }) => runs !== undefined)
  const others = components.filter(({ runs }) => runs === undefined)
  return (
    <>
      {install.problem?.code === 'conflict' && (
        <Button
          small
          onClick={() => {
            install.reset()
            inspectAgain()
          }}
        >
          {t('Inspect again')}
        </Button>
      )}
      <Section title={t('What is in it')} aside={commit && shortCommit(commit)}>
        <Button small onClick={() => showListingFiles(listing, digest)}>
          {t('View {count} [file|files]', { count: fileCount })}
        </Button>
        <Warnings warnings={sayWarnings(inspection)} />
        {components.length === 0 && <p className="text-muted">{t('Nothing that an agent would load.')}</p>}
        {acting.length > 0 && <Cards components={acting} />}
        {others.length > 0 && (
          <Disclosure summary={describeComponents(others)}>
            <Cards components={others} />
          </Disclosure>
        )}
      </Section>
      {readme && (
        <Section title={t('Readme')}>
          <Suspense fallback={<Loading />}>
            <Markdown text={readme} />
          </Suspense>
        </Section>
      )}
    </>
  )
}

function Cards({ components }: Pick<Inspection, 'components'>): ReactNode {
  return (
    <ul className="space-y-2">
      {components.map((component) => (
        <ComponentCard key={`${component.kind} ${component.name}`} component={component} />
      ))}
    </ul>
  )
}
