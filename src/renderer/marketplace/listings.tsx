import { Ban, Check, LoaderCircle, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Listing } from '#shared/marketplaces.ts'
import { publisherOf } from '#shared/packages.ts'
import { visible } from '#shared/text.ts'
import { useListingBulk } from '../bulk/listings.ts'
import { sayField, t } from '../i18n/translate.ts'
import { describeCounts } from '../plugins/kinds.ts'
import { select } from '../shell/navigation.ts'
import type { Bulk } from '../widgets/bulk-bar.tsx'
import { Button } from '../widgets/button.tsx'
import { Status } from '../widgets/status.tsx'
import { type Column, Note, Table } from '../widgets/table.tsx'
import { useInstalledFrom } from './server-page.tsx'
import { isServerRow, type Row, type ServerRow } from './server-rows.ts'
import { useInstall } from './use-install.ts'
import { viaLabel } from './vias.ts'

const columns: Column<Row>[] = [
  {
    // Never hidden: it is all that tells entries of one name apart.
    title: 'Source',
    className: 'w-36 pr-3 @2xl:w-52 @4xl:w-72',
    cell: (row) => {
      const [source, contents] = isServerRow(row)
        ? [
            publisherOf(row.server.id),
            [t('Server'), ...row.server.vias.map(viaLabel), row.server.registry].join(' · '),
          ]
        : [row.marketplace, contentsOf(row)]
      return (
        <>
          <p className="truncate" title={visible(source)}>
            {visible(source)}
          </p>
          <Note text={contents} />
        </>
      )
    },
  },
  {
    title: 'Install',
    unheaded: true,
    className: 'w-30 pr-2 text-right',
    cell: (row) => (isServerRow(row) ? <ServerCell row={row} /> : <InstallCell listing={row} />),
  },
]

interface ListingsProps {
  rows: Row[]
  selected: Row | undefined
  view: unknown
}

export function Listings({ rows, selected, view }: ListingsProps): ReactNode {
  return (
    <Table
      label={t('Marketplace')}
      rows={rows}
      selected={selected}
      view={view}
      subject={{ title: t('Name'), name: ({ name }) => name, note: noteOf }}
      columns={columns}
      bulk={forPlugins(useListingBulk())}
    />
  )
}

/** A server has a form of its own, and so is installed alone. */
function forPlugins({ all, actions }: Bulk<Listing>): Bulk<Row> {
  const isPlugin = (row: Row): row is Listing => !isServerRow(row)
  return {
    all,
    canMark: isPlugin,
    actions: actions.map(({ suits, run, ...action }) => ({
      ...action,
      suits: (row) => isPlugin(row) && suits(row),
      run: (rows, batch) => run(rows.filter(isPlugin), batch),
    })),
  }
}

function noteOf(row: Row): string {
  if (isServerRow(row)) return row.server.description
  return row.problem ? sayField(row.problem, row.translatable) : (row.description ?? '')
}

function ServerCell({ row: { id, name, server } }: { row: ServerRow }): ReactNode {
  const installed = useInstalledFrom(id)
  if (server.status === 'deleted') return <Status tone="bad" icon={Ban} label="Deleted" />
  if (installed) return <Status tone="good" icon={Check} label="Installed" />
  if (server.status === 'deprecated') return <Status tone="warn" icon={TriangleAlert} label="Deprecated" />
  if (server.vias.length === 0) return <Status tone="bad" icon={Ban} label="Cannot install" />
  return (
    <Button small aria-label={t('Set up {name}', { name: visible(name) })} onClick={() => select(id)}>
      {t('Set up')}
    </Button>
  )
}

function contentsOf({ counts, advertised, remote }: Listing): string {
  const known = counts ?? advertised
  if (known) return describeCounts((kind) => known[kind])
  return remote ? t('In another repository') : ''
}

function InstallCell({ listing }: { listing: Listing }): ReactNode {
  const { installed, task, install } = useInstall(listing)
  if (installed) return <Status tone="good" icon={Check} label="Installed" />
  if (task.running) return <Status tone="busy" icon={LoaderCircle} label="Installing" />
  if (!listing.installable) return <Status tone="bad" icon={Ban} label="Cannot install" />
  return (
    <Button
      small
      aria-label={t('Install {name}', { name: visible(listing.name) })}
      aria-description={visible(listing.marketplace)}
      onClick={() => {
        select(listing.id)
        install()
      }}
    >
      {t('Install')}
    </Button>
  )
}
