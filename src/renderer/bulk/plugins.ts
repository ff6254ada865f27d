import type { PluginStatus } from '#shared/plugins.ts'
import { isOurs } from '#shared/updates.ts'
import { t } from '../i18n/translate.ts'
import { isRefused } from '../trust/access.ts'
import { showReviews } from '../trust/reviews-dialog.tsx'
import type { BulkAction } from '../widgets/bulk-bar.tsx'
import { switchActions } from './switches.ts'

export const pluginActions: BulkAction<PluginStatus>[] = [
  {
    label: 'Review and trust',
    suits: (plugin) => !plugin.trusted && !isRefused(plugin),
    run: showReviews,
  },
  {
    label: 'Revoke trust',
    suits: ({ trusted }) => trusted,
    run: (rows, batch) => batch.run('plugins.revoke', rows, ({ id }) => ({ plugin: id })),
  },
  ...switchActions('plugins.setEnabled', ({ id }: PluginStatus, enabled) => ({ plugin: id, enabled })),
  {
    label: 'Uninstall…',
    suits: isOurs,
    confirmation: (count) => ({
      title: t('Uninstall {count} [plugin|plugins]?', { count }),
      consequence: t(
        'Their servers stop, their code, options and secrets are deleted, and your trust is withdrawn. Their data folders stay.',
      ),
      verb: t('Uninstall'),
    }),
    run: (rows, batch) => batch.run('plugins.uninstall', rows, ({ id }) => ({ plugin: id })),
  },
]
