import { type ReactNode, useState } from 'react'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { goTo } from '../shell/navigation.ts'
import { showReview } from '../trust/review-dialog.tsx'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Field, TextInput } from '../widgets/fields.tsx'
import { FolderButton } from '../widgets/folder-button.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'

export function showInstall(source = ''): void {
  showDialog((close) => <InstallDialog initial={source} onClose={close} />)
}

function InstallDialog({ initial, onClose }: { initial: string } & Closable): ReactNode {
  const [source, setSource] = useState(initial)
  const task = useTask('plugins.install')

  async function install(): Promise<void> {
    const outcome = await task.run({ plugin: source.trim() })
    if (!outcome.ok) return
    onClose()
    goTo('trust', outcome.value.id)
    showReview(outcome.value)
  }

  function abandon(): void {
    task.cancel()
    onClose()
  }

  return (
    <Dialog
      title={t('Install a plugin')}
      description={t('Installing only copies its files. Nothing runs until you enable and trust it.')}
      onClose={abandon}
      onSubmit={() => void install()}
      notice={<TaskProgress task={task} label={t('Installing')} />}
      actions={
        <Button type="submit" variant="primary" busy={task.running}>
          {t('Install')}
        </Button>
      }
    >
      <Field label={t('Git URL or folder')} required>
        {(control) => (
          <div className="flex gap-2">
            <TextInput
              {...control}
              placeholder="https://github.com/owner/plugin.git"
              value={source}
              onChange={setSource}
            />
            <FolderButton onPick={setSource} />
          </div>
        )}
      </Field>
    </Dialog>
  )
}
