import type { ReactNode } from 'react'
import { t } from '../i18n/translate.ts'
import { Screen } from '../widgets/screen.tsx'
import { AddSource, Suggestions } from './add-source.tsx'
import { Registries } from './registries.tsx'

export function FirstRun(): ReactNode {
  return (
    <Screen title={t('Marketplace')} summary={t('What you can install, and what is in it.')}>
      <div className="flex min-h-0 flex-1 overflow-y-auto px-5 pb-10">
        <div className="m-auto w-full max-w-xl space-y-5">
          <div>
            <h2 className="text-[15px] font-semibold">{t('Choose where servers and plugins come from')}</h2>
            <p className="text-muted">
              {t(
                'A source is a list of servers or of plugins. Nothing is fetched until you add one, and a list runs nothing.',
              )}
            </p>
          </div>
          <Registries />
          <Suggestions />
          <AddSource />
        </div>
      </div>
    </Screen>
  )
}
