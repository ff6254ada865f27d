import { CircleArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import { waitingUpdates } from '#shared/updates.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { Button } from '../widgets/button.tsx'

export function UpdatesButton(): ReactNode {
  const count = useHost(({ workspace, servers }) => waitingUpdates(workspace.plugins, servers).length)
  return (
    <Button icon={CircleArrowUp} onClick={() => openDialog('updates')}>
      {t('Updates')}
      {count > 0 && ` · ${count}`}
    </Button>
  )
}
