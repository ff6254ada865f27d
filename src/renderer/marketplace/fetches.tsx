import type { ReactNode } from 'react'
import { officialRegistry } from '#shared/packages.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { useIsDialogOpen } from '../widgets/dialog.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { typedSource } from './add-source.tsx'
import { typedRegistry } from './registries.tsx'
import { useRegistries } from './server-rows.ts'
import { showSources } from './sources-dialog.tsx'

/** A fetch goes on when the dialog of sources is closed, so the screen then shows it, and how it failed. */
export function Fetches(): ReactNode {
  const { marketplaces, suggestions } = useHost(({ workspace }) => workspace)
  const registries = useRegistries()
  if (useIsDialogOpen()) return null
  return (
    <>
      {[typedSource, ...suggestions.map(({ source }) => source)].map((subject) => (
        <Fetch key={subject} command="marketplaces.add" subject={subject} />
      ))}
      {marketplaces.map(({ source }) => (
        <Fetch key={source} command="marketplaces.update" subject={source} />
      ))}
      {[typedRegistry, officialRegistry.url].map((subject) => (
        <Fetch key={subject} command="registries.add" subject={subject} />
      ))}
      {registries.map(({ name }) => (
        <Fetch key={name} command="registries.update" subject={name} />
      ))}
    </>
  )
}

function Fetch({
  command,
  subject,
}: {
  command: `${'marketplaces' | 'registries'}.${'add' | 'update'}`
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
