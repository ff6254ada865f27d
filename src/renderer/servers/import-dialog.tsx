import { type ReactNode, useState } from 'react'
import { ownValue } from '#shared/collections.ts'
import type { ImportPreview } from '#shared/servers.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { listOf, sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { toast } from '../widgets/toasts.tsx'
import { ServerPreview } from './entry-report.tsx'

/** Servers of one agent, or one that the list of servers has from an agent. */
type Wanted = { agent: string; servers?: string[]; move?: boolean } | { server: string }

export function showImport(wanted: Wanted): void {
  showDialog((close) => <ImportDialog wanted={wanted} onClose={close} />)
}

function ImportDialog({ wanted, onClose }: { wanted: Wanted } & Closable): ReactNode {
  const [names, setNames] = useState<Record<string, string>>({})
  const query = useQuery(
    'servers.previewImport',
    'server' in wanted ? { servers: [wanted.server] } : { agent: wanted.agent, servers: wanted.servers },
  )
  const fromAgent = useTask('agents.import')
  const fromList = useTask('servers.import')
  const ready = query.outcome?.ok ? query.outcome.value.filter(({ problem }) => !problem) : []
  const nameOf = ({ id, suggestedName }: ImportPreview): string => ownValue(names, id) ?? suggestedName
  const wantsMove = 'move' in wanted && wanted.move === true
  const moves = ({ movable }: ImportPreview): boolean => wantsMove && movable

  async function submit(): Promise<void> {
    const chosen = Object.fromEntries(ready.map((preview) => [preview.id, nameOf(preview).trim()]))
    const [name] = Object.values(chosen)
    if ('server' in wanted) {
      if (!(await fromList.run({ server: wanted.server, name })).ok) return
    } else {
      for (const move of [false, true]) {
        const servers = ready.filter((preview) => moves(preview) === move).map(({ id }) => id)
        if (
          servers.length > 0 &&
          !(await fromAgent.run({ agent: wanted.agent, servers, names: chosen, move })).ok
        )
          return
      }
    }
    toast({ tone: 'good', message: t('Imported {names}.', { names: listOf(Object.values(chosen)) }) })
    onClose()
  }

  return (
    <Dialog
      size="large"
      title={t('Import servers')}
      description={t(
        'Unless it is switched off, an imported server starts here at once. A local command runs with your rights.',
      )}
      onClose={onClose}
      onSubmit={() => void submit()}
      notice={<ProblemNotice problem={fromAgent.problem ?? fromList.problem} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button
            type="submit"
            variant="primary"
            disabled={ready.length === 0}
            busy={fromAgent.running || fromList.running}
          >
            {t('Import')}
          </Button>
        </>
      }
    >
      <Loaded query={query}>
        {(previews) =>
          previews.length === 0 ? (
            <p className="text-muted">{t('There is nothing to import.')}</p>
          ) : (
            previews.map((preview, index) =>
              preview.problem ? (
                <ProblemNotice key={preview.id} problem={preview.problem} />
              ) : (
                <ServerPreview
                  key={preview.id}
                  number={index + 1}
                  name={nameOf(preview)}
                  onRename={(name) => setNames({ ...names, [preview.id]: name })}
                  warning={sentences(
                    namingOf(preview),
                    wantsMove &&
                      !preview.movable &&
                      t('It can only be copied, so the agent goes on running its own.'),
                  )}
                  report={preview}
                />
              ),
            )
          )
        }
      </Loaded>
    </Dialog>
  )
}

function namingOf({ name, suggestedName, clash, imported }: ImportPreview): string | undefined {
  if (imported) return t('It is imported already, as `{name}`.', { name: suggestedName })
  if (clash) return t('Another server is named `{name}`, so this one needs a name of its own.', { name })
  return name === suggestedName ? undefined : t('`{name}` cannot name a server here.', { name })
}
