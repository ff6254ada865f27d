import { isOwnSource, type ServerStatus } from '#shared/servers.ts'
import { t } from '../i18n/translate.ts'
import type { BulkAction } from '../widgets/bulk-bar.tsx'
import { switchActions } from './switches.ts'

export const serverActions: BulkAction<ServerStatus>[] = [
  ...switchActions(
    'servers.setEnabled',
    ({ id }: ServerStatus, enabled) => ({ server: id, enabled }),
    ({ source }) => source.kind !== 'agent',
  ),
  {
    label: 'Restart',
    suits: ({ connection }) => connection.state !== 'disabled',
    run: (rows, batch) => batch.run('servers.restart', rows, ({ id }) => ({ server: id })),
  },
  {
    label: 'Remove…',
    suits: ({ source }) => isOwnSource(source),
    confirmation: (count) => ({
      title: t('Remove {count} [server|servers]?', { count }),
      consequence: t(
        'They stop now, and their entries are deleted. To keep their settings, switch them off instead.',
      ),
      verb: t('Remove'),
    }),
    run: (rows, batch) => batch.run('servers.remove', rows, ({ id }) => ({ server: id })),
  },
]
