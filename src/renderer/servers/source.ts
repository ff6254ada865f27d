import type { ServerSource } from '#shared/servers.ts'
import { t } from '../i18n/translate.ts'

export function sourceLabel({ kind, label }: ServerSource): string {
  switch (kind) {
    case 'user':
      return label === 'Grok config' ? t('Grok config') : label
    case 'local':
      return t('Yours, for this project')
    case 'managed':
      return t('Managed config')
    case 'project':
      return t('Project')
    case 'plugin':
      return t('Plugin {name}', { name: label.replace(/^\S+ /, '') })
    case 'agent':
      return label
  }
}
