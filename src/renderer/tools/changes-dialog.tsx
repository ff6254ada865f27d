import type { ReactNode } from 'react'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { changeLooks } from '../plugins/changes.tsx'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Diff } from '../widgets/diff.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Status } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'

export function showToolChanges(server: string): void {
  showDialog((close) => <ChangesDialog server={server} onClose={close} />)
}

function ChangesDialog({ server, onClose }: { server: string } & Closable): ReactNode {
  // Read once, so that a change that arrives during the review cannot be accepted unseen.
  const query = useQuery('servers.toolChanges', { server })
  const shown = query.outcome?.ok ? query.outcome.value : []
  const task = useTask('servers.acceptTools')

  async function accept(): Promise<void> {
    if ((await task.run({ server, fingerprints: shown.map(({ fingerprint }) => fingerprint) })).ok) onClose()
  }

  return (
    <Dialog
      size="large"
      title={t('Changed tools of {server}', { server })}
      description={t(
        'A model follows what a tool’s description says. Look for instructions that you did not expect.',
      )}
      onClose={onClose}
      notice={<ProblemNotice problem={task.problem} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Later')}</Button>
          <Button
            variant="primary"
            disabled={shown.length === 0}
            busy={task.running}
            onClick={() => void accept()}
          >
            {t('Accept changes')}
          </Button>
        </>
      }
    >
      <Loaded query={query}>
        {(changes) =>
          changes.length === 0 ? (
            <p className="text-muted">{t('Its tools are as you last accepted them.')}</p>
          ) : (
            changes.map(({ name, ofServer, change, diff, fingerprint }) => (
              <div key={fingerprint} className="space-y-1.5">
                <h3 className="flex justify-between gap-3">
                  {ofServer ? (
                    <span className="font-semibold">{t('Its instructions to the model')}</span>
                  ) : (
                    <Code text={name} className="font-semibold" />
                  )}
                  <Status {...changeLooks[change]} className="shrink-0 text-xs" />
                </h3>
                <Diff text={diff} />
              </div>
            ))
          )
        }
      </Loaded>
    </Dialog>
  )
}
