import { ShieldCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { ReloadNotices } from '../agents/reload-notices.tsx'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { originLabel } from '../plugins/provenance.tsx'
import { folderName, projectNeedsReview, showProject } from '../project/project.tsx'
import { goTo, useSelected } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { filterChoices, Select } from '../widgets/fields.tsx'
import { useFilters } from '../widgets/filters.ts'
import { Empty, NoMatches } from '../widgets/loaded.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Screen } from '../widgets/screen.tsx'
import { matcher, SearchBox } from '../widgets/search-box.tsx'
import { needsReview } from './access.ts'
import { Matrix } from './matrix.tsx'
import { TrustDetail } from './trust-detail.tsx'

const noFilters = { query: '', origin: '', waiting: false }

export function TrustScreen(): ReactNode {
  const plugins = useHost(({ workspace }) => workspace.plugins)
  const selected = useSelected('trust', plugins)
  const origins = filterChoices(
    t('All sources'),
    plugins.map(({ origin }) => originLabel(origin)),
  )
  const [filters, setFilters] = useFilters('trust', noFilters, { origin: origins })
  const summary = t('Anything can be read. Only what you allow can run.')
  const matches = matcher(filters.query)
  const rows = plugins
    .filter(
      ({ name, origin }) =>
        matches(name, originLabel(origin)) && (!filters.origin || originLabel(origin) === filters.origin),
    )
    .filter((plugin) => !filters.waiting || needsReview(plugin))
    .toSorted((a, b) => a.name.localeCompare(b.name))

  if (plugins.length === 0) {
    return (
      <Screen
        title={t('Trust')}
        summary={summary}
        notices={
          <>
            <ProjectNotice />
            <ReloadNotices />
          </>
        }
      >
        <Empty
          icon={ShieldCheck}
          title={t('Nothing to decide yet')}
          text={t('Each plugin gets a row here, showing what it holds and what it may run.')}
        >
          <Button variant="primary" onClick={() => goTo('marketplace')}>
            {t('Browse plugins')}
          </Button>
        </Empty>
      </Screen>
    )
  }
  return (
    <Screen
      title={t('Trust')}
      summary={summary}
      filters={
        <>
          <SearchBox
            label={t('Filter plugins')}
            value={filters.query}
            onChange={(query) => setFilters({ ...filters, query })}
          />
          <Select
            aria-label={t('Source')}
            className="max-w-44"
            choices={origins}
            value={filters.origin}
            onChange={(origin) => setFilters({ ...filters, origin })}
          />
          <Button
            aria-pressed={filters.waiting}
            variant={filters.waiting ? 'primary' : 'plain'}
            onClick={() => setFilters({ ...filters, waiting: !filters.waiting })}
          >
            {t('Needs review')} · {plugins.filter(needsReview).length}
          </Button>
        </>
      }
      notices={
        <>
          <ProjectNotice />
          <ReloadNotices />
        </>
      }
      detail={selected && <TrustDetail key={selected.id} plugin={selected} />}
    >
      {rows.length === 0 ? (
        <NoMatches onClear={() => setFilters(noFilters)} />
      ) : (
        <Matrix plugins={rows} all={plugins} selected={selected} />
      )}
    </Screen>
  )
}

function ProjectNotice(): ReactNode {
  const project = useHost(({ workspace }) => workspace.project)
  if (!project || !projectNeedsReview(project)) return null
  return (
    <Notice
      tone="warn"
      message={t('The project {name} has servers that wait for your review.', {
        name: folderName(project.folder),
      })}
    >
      <Button small onClick={showProject}>
        {t('Review project')}
      </Button>
    </Notice>
  )
}
