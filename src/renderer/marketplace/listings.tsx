import { Ban, Check, LoaderCircle } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Listing } from '#shared/marketplaces.ts'
import { visible } from '#shared/text.ts'
import { sayField, t } from '../i18n/translate.ts'
import { describeCounts } from '../plugins/kinds.ts'
import { select } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { Status } from '../widgets/status.tsx'
import { type Column, Note, Table } from '../widgets/table.tsx'
import { useInstall } from './use-install.ts'

const columns: Column<Listing>[] = [
  {
    // Never hidden: it is all that tells plugins of one name apart.
    title: 'Source',
    className: 'w-36 pr-3 @2xl:w-52 @4xl:w-72',
    cell: (listing) => (
      <>
        <p className="truncate" title={visible(listing.marketplace)}>
          {visible(listing.marketplace)}
        </p>
        <Note text={contentsOf(listing)} />
      </>
    ),
  },
  {
    title: 'Install',
    unheaded: true,
    className: 'w-30 pr-2 text-right',
    cell: (listing) => <InstallCell listing={listing} />,
  },
]

interface ListingsProps {
  rows: Listing[]
  selected: Listing | undefined
  view: unknown
}

export function Listings({ rows, selected, view }: ListingsProps): ReactNode {
  return (
    <Table
      label={t('Marketplace')}
      rows={rows}
      selected={selected}
      view={view}
      subject={{
        title: t('Plugin'),
        name: ({ name }) => name,
        note: ({ problem, translatable, description }) =>
          problem ? sayField(problem, translatable) : (description ?? ''),
      }}
      columns={columns}
    />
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
