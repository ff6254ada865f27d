import { Settings2, Store } from 'lucide-react'
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react'
import { kinds } from '#shared/components.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import type { Registry } from '#shared/packages.ts'
import { useHost } from '../host/mirror.ts'
import { sayProblem, sentences, t } from '../i18n/translate.ts'
import { kindLooks } from '../plugins/kinds.ts'
import { useNavigation, useSelected } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { choicesFrom, filterChoices, Select } from '../widgets/fields.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, Loaded, NoMatches } from '../widgets/loaded.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Screen } from '../widgets/screen.tsx'
import { SearchBox } from '../widgets/search-box.tsx'
import { Segments } from '../widgets/segments.tsx'
import { type CatalogFilters, type Entry, reloadCatalog, searchCatalog, useCatalog } from './catalog.ts'
import { Fetches } from './fetches.tsx'
import { FirstRun } from './first-run.tsx'
import { ListingDetail } from './listing-detail.tsx'
import { Listings } from './listings.tsx'
import { RegistryProblem } from './registries.tsx'
import { ServerPageDetail } from './server-page.tsx'
import { mergeRows, useRegistries, useServerSearch } from './server-rows.ts'
import { showSources } from './sources-dialog.tsx'

interface Filters extends CatalogFilters {
  shows: 'all' | 'servers' | 'plugins'
}

const noFilters: Filters = { query: '', marketplace: '', category: '', kind: '', shows: 'all' }
const noEntries: Entry[] = []
const serversAtOnce = 1000
/** Tells a registry from a marketplace of the same name in the filter of sources. */
const registryMark = '@'

export function MarketplaceScreen(): ReactNode {
  const marketplaces = useHost(({ workspace }) => workspace.marketplaces)
  const registries = useRegistries()
  if (marketplaces.length + registries.length === 0) return <FirstRun />
  return <Browser marketplaces={marketplaces} registries={registries} />
}

function Browser({
  marketplaces,
  registries,
}: {
  marketplaces: MarketplaceStatus[]
  registries: Registry[]
}): ReactNode {
  const outcome = useCatalog()
  const entries = outcome?.ok ? outcome.value : noEntries
  const categories = useMemo(() => [...new Set(entries.map(({ category }) => category))], [entries])
  const isMixed = marketplaces.length > 0 && registries.length > 0
  const choices = {
    marketplace: [
      ...filterChoices(
        t('All sources'),
        marketplaces.map(({ name }) => name),
      ),
      ...registries.map(({ name }) => ({ value: registryMark + name, label: name })),
    ],
    category: filterChoices(t('All categories'), categories),
    shows: isMixed
      ? choicesFrom<Filters['shows']>({ all: 'All', servers: 'Servers', plugins: 'Plugins' })
      : [],
  }
  const [filters, setFilters] = useFilters('marketplace', noFilters, choices)
  const applied = useDeferredValue(filters)
  const [more, setMore] = useState<{ of?: Filters; limit: number }>({ limit: serversAtOnce })
  const limit = more.of === applied ? more.limit : serversAtOnce
  const showsPlugins = marketplaces.length > 0 && applied.shows !== 'servers'
  const plugins = useMemo(
    () => (showsPlugins ? searchCatalog(entries, applied) : noEntries),
    [entries, applied, showsPlugins],
  )
  const servers = useServerSearch(serverSearchOf(applied, showsPlugins, limit))
  const rows = useMemo(
    () => mergeRows(plugins, servers.rows, applied.query),
    [plugins, servers.rows, applied.query],
  )

  const selectedId = useNavigation(({ selected }) => selected.marketplace)
  const plugin = useSelected('marketplace', entries)
  const serverId =
    !plugin &&
    registries.some(({ name }) => selectedId?.includes('/') && selectedId.endsWith(`@${name}`)) &&
    selectedId
  const kindChoices = [
    { value: '' as const, label: t('Any component') },
    ...kinds.map((kind) => ({ value: kind, label: t(kindLooks[kind].title) })),
  ]
  const shown = outcome && !servers.isLoading ? plugins.length + servers.total : undefined

  function bind<Key extends keyof Filters>(
    key: Key,
  ): { value: Filters[Key]; onChange: (value: Filters[Key]) => void } {
    return { value: filters[key], onChange: (value) => setFilters({ ...filters, [key]: value }) }
  }

  return (
    <Screen
      title={t('Marketplace')}
      summary={summarize(marketplaces, registries, shown)}
      actions={
        <Button icon={Settings2} onClick={showSources}>
          {t('Sources')}
        </Button>
      }
      filters={
        <>
          <div className="flex flex-1 @max-2xl:basis-full">
            <SearchBox label={t('Search servers and plugins')} {...bind('query')} />
          </div>
          {isMixed && <Segments label={t('Show')} choices={choices.shows} {...bind('shows')} />}
          <Select
            aria-label={t('Source')}
            className="max-w-40"
            choices={choices.marketplace}
            {...bind('marketplace')}
          />
          {showsPlugins && (
            <>
              <Select
                aria-label={t('Category')}
                className="max-w-40"
                choices={choices.category}
                {...bind('category')}
              />
              <Select aria-label={t('Component')} choices={kindChoices} {...bind('kind')} />
            </>
          )}
        </>
      }
      notices={
        <>
          <Fetches />
          <SourceProblems marketplaces={marketplaces} />
          {registries.map((registry) => (
            <RegistryProblem key={registry.name} registry={registry}>
              <Button small onClick={showSources}>
                {t('Manage sources')}
              </Button>
            </RegistryProblem>
          ))}
          <ProblemNotice problem={servers.problem}>
            <Button small onClick={showSources}>
              {t('Manage sources')}
            </Button>
          </ProblemNotice>
        </>
      }
      detail={
        plugin ? (
          <ListingDetail key={plugin.id} listing={plugin} />
        ) : (
          serverId && <ServerPageDetail key={serverId} id={serverId} />
        )
      }
    >
      {rows.length > 0 ? (
        <>
          <Listings
            rows={rows}
            selected={plugin ?? servers.rows.find(({ id }) => id === serverId)}
            view={applied}
          />
          {servers.rows.length < servers.total && (
            <div className="flex items-center justify-between gap-2 border-t px-5 py-2 text-muted">
              {t('The first {shown} of {total} servers are listed.', {
                shown: servers.rows.length,
                total: servers.total,
              })}
              <Button small onClick={() => setMore({ of: applied, limit: limit + serversAtOnce })}>
                {t('Show more')}
              </Button>
            </div>
          )}
        </>
      ) : (
        <div className="flex flex-1 flex-col px-5">
          <Loaded query={{ outcome: servers.isLoading ? undefined : outcome, reload: reloadCatalog }}>
            {({ length }) =>
              length > 0 || registries.some(({ entryCount }) => entryCount > 0) ? (
                <NoMatches onClear={() => setFilters(noFilters)} />
              ) : (
                <Empty
                  icon={Store}
                  title={t('Nothing on offer')}
                  text={t('Your sources list nothing. Update them, or add another.')}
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

/** Nothing where a filter leaves only plugins. */
function serverSearchOf(
  { query, marketplace, category, kind, shows }: Filters,
  showsPlugins: boolean,
  limit: number,
): Parameters<typeof useServerSearch>[0] {
  const registry = marketplace.startsWith(registryMark) ? marketplace.slice(1) : undefined
  const isForPlugins =
    shows === 'plugins' || (marketplace && !registry) || (showsPlugins && (category || kind))
  return isForPlugins ? undefined : { query, registry, limit }
}

function summarize(
  marketplaces: MarketplaceStatus[],
  registries: Registry[],
  shown: number | undefined,
): string {
  const count = (sources: readonly { entryCount: number }[]): number =>
    sources.reduce((sum, { entryCount }) => sum + entryCount, 0)
  const [plugins, servers] = [count(marketplaces), count(registries)]
  const total = plugins + servers
  const counts = { total, sources: marketplaces.length + registries.length }
  const isFiltered = shown !== undefined && shown < total
  if (registries.length === 0)
    return isFiltered
      ? t('{shown} of {total} [plugin|plugins] from {sources} [source|sources].', { shown, ...counts })
      : t('{total} [plugin|plugins] from {sources} [source|sources].', counts)
  return isFiltered
    ? t('{shown} of {total} servers and plugins from {sources} [source|sources].', { shown, ...counts })
    : t('{servers} [server|servers] and {plugins} [plugin|plugins] from {sources} [source|sources].', {
        servers,
        plugins,
        ...counts,
      })
}
