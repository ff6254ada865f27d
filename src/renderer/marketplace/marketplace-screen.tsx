import { Settings2, Store } from 'lucide-react'
import { type ReactNode, useDeferredValue, useMemo } from 'react'
import { kinds } from '#shared/components.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import { useHost } from '../host/mirror.ts'
import { sayProblem, sentences, t } from '../i18n/translate.ts'
import { kindLooks } from '../plugins/kinds.ts'
import { useSelected } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { filterChoices, Select } from '../widgets/fields.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, Loaded, NoMatches } from '../widgets/loaded.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Screen } from '../widgets/screen.tsx'
import { SearchBox } from '../widgets/search-box.tsx'
import { type CatalogFilters, type Entry, reloadCatalog, searchCatalog, useCatalog } from './catalog.ts'
import { Fetches } from './fetches.tsx'
import { FirstRun } from './first-run.tsx'
import { ListingDetail } from './listing-detail.tsx'
import { Listings } from './listings.tsx'
import { showSources } from './sources-dialog.tsx'

const noFilters: CatalogFilters = { query: '', marketplace: '', category: '', kind: '' }
const noEntries: Entry[] = []

export function MarketplaceScreen(): ReactNode {
  const marketplaces = useHost(({ workspace }) => workspace.marketplaces)
  return marketplaces.length === 0 ? <FirstRun /> : <Browser marketplaces={marketplaces} />
}

function Browser({ marketplaces }: { marketplaces: MarketplaceStatus[] }): ReactNode {
  const outcome = useCatalog()
  const entries = outcome?.ok ? outcome.value : noEntries
  const selected = useSelected('marketplace', entries)
  const categories = useMemo(() => [...new Set(entries.map(({ category }) => category))], [entries])
  const choices = {
    marketplace: filterChoices(
      t('All sources'),
      marketplaces.map(({ name }) => name),
    ),
    category: filterChoices(t('All categories'), categories),
  }
  const [filters, setFilters] = useFilters('marketplace', noFilters, choices)
  const applied = useDeferredValue(filters)
  const rows = useMemo(() => searchCatalog(entries, applied), [entries, applied])
  const kindChoices = [
    { value: '' as const, label: t('Any component') },
    ...kinds.map((kind) => ({ value: kind, label: t(kindLooks[kind].title) })),
  ]
  const total = marketplaces.reduce((sum, { entryCount }) => sum + entryCount, 0)
  const counts = { total, sources: marketplaces.length }
  const summary =
    outcome && rows.length < entries.length
      ? t('{shown} of {total} [plugin|plugins] from {sources} [source|sources].', {
          shown: rows.length,
          ...counts,
        })
      : t('{total} [plugin|plugins] from {sources} [source|sources].', counts)

  function bind<Key extends keyof CatalogFilters>(
    key: Key,
  ): { value: CatalogFilters[Key]; onChange: (value: CatalogFilters[Key]) => void } {
    return { value: filters[key], onChange: (value) => setFilters({ ...filters, [key]: value }) }
  }

  return (
    <Screen
      title={t('Marketplace')}
      summary={summary}
      actions={
        <Button icon={Settings2} onClick={showSources}>
          {t('Sources')}
        </Button>
      }
      filters={
        <>
          <div className="flex flex-1 @max-2xl:basis-full">
            <SearchBox label={t('Search plugins')} {...bind('query')} />
          </div>
          <Select
            aria-label={t('Source')}
            className="max-w-40"
            choices={choices.marketplace}
            {...bind('marketplace')}
          />
          <Select
            aria-label={t('Category')}
            className="max-w-40"
            choices={choices.category}
            {...bind('category')}
          />
          <Select aria-label={t('Component')} choices={kindChoices} {...bind('kind')} />
        </>
      }
      notices={
        <>
          <Fetches />
          <SourceProblems marketplaces={marketplaces} />
        </>
      }
      detail={selected && <ListingDetail key={selected.id} listing={selected} />}
    >
      {rows.length > 0 ? (
        <Listings rows={rows} selected={selected} view={applied} />
      ) : (
        <div className="flex flex-1 flex-col px-5">
          <Loaded query={{ outcome, reload: reloadCatalog }}>
            {({ length }) =>
              length > 0 ? (
                <NoMatches onClear={() => setFilters(noFilters)} />
              ) : (
                <Empty
                  icon={Store}
                  title={t('Nothing on offer')}
                  text={t('Your sources list no plugins. Update them, or add another.')}
                >
                  <Button onClick={showSources}>{t('Manage sources')}</Button>
                </Empty>
              )
            }
          </Loaded>
        </div>
      )}
    </Screen>
  )
}

function SourceProblems({ marketplaces }: { marketplaces: MarketplaceStatus[] }): ReactNode {
  const [first, ...others] = marketplaces.filter(({ problem }) => problem)
  if (!first?.problem) return null
  const more =
    others.length > 0 && t('{count} other [source needs|sources need] a look too.', { count: others.length })
  return (
    <Notice tone="warn" message={sentences(`${first.name}: ${sayProblem(first.problem).message}`, more)}>
      <Button small onClick={showSources}>
        {t('Manage sources')}
      </Button>
    </Notice>
  )
}
