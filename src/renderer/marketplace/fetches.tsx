import type { ReactNode } from 'react'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { useIsDialogOpen } from '../widgets/dialog.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { typedSource } from './add-source.tsx'
import { showSources } from './sources-dialog.tsx'

/** A fetch goes on when the dialog of sources is closed, so the screen then shows it, and how it failed. */
export function Fetches(): ReactNode {
  const { marketplaces, suggestions } = useHost(({ workspace }) => workspace)
  if (useIsDialogOpen()) return null
  return (
    <>
      {[typedSource, ...suggestions.map(({ source }) => source)].map((subject) => (
        <Fetch key={subject} command="marketplaces.add" subject={subject} />
      ))}
      {marketplaces.map(({ source }) => (
        <Fetch key={source} command="marketplaces.update" subject={source} />
      ))}
    </>
  )
}

function Fetch({
  command,
  subject,
}: {
  command: 'marketplaces.add' | 'marketplaces.update'
  subject: string
}): ReactNode {
  const task = useTask(command, subject)
  return (
    <TaskProgress task={task} label={t('Fetching')}>
      <Button small onClick={showSources}>
        {t('Manage sources')}
      </Button>
      <Button small onClick={task.reset}>
        {t('Dismiss')}
      </Button>
    </TaskProgress>
  )
}
