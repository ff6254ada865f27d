import type { Via } from '#shared/packages.ts'
import { t } from '../i18n/translate.ts'

export function viaLabel(via: Via): string {
  return { remote: t('Remote'), npm: 'npm', pypi: 'PyPI', oci: 'Docker', nuget: 'NuGet', mcpb: t('Bundle') }[
    via
  ]
}
