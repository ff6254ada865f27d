import { RefreshCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { updateLevels } from '#shared/plugins.ts'
import { isOurs, levelTitles, type WaitingUpdate, waitingUpdates } from '#shared/updates.ts'
import { useHost } from '../host/mirror.ts'
import { useBatch } from '../host/use-batch.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Checkbox } from '../widgets/checkbox.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Failures } from '../widgets/failures.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { type Decision, InboxRow, undecided } from './inbox-row.tsx'

/** More would fetch too many diffs at once. The others open on a click. */
const openedRows = 10

const levelNotes = {
  rights: 'They add a component, or change what is run or pre-approved.',
  code: 'The same commands run other files.',
  text: 'Text still steers a model, so read it.',
} as const

export function showInbox(): void {
  showDialog((close) => <InboxDialog onClose={close} />)
}

/** It holds the digest, so that a version which is staged later starts unticked. */
function keyOf({ kind, id, digest }: WaitingUpdate): string {
  return `${kind} ${id} ${digest}`
}

function InboxDialog({ onClose }: Closable): ReactNode {
  const plugins = useHost(({ workspace }) => workspace.plugins)
  const servers = useHost((state) => state.servers)
  const [decisions, setDecisions] = useState<Record<string, Decision>>({})
  const [result, setResult] = useState('')
  const batch = useBatch()
  const updates = waitingUpdates(plugins, servers)
  const decisionOn = (update: WaitingUpdate): Decision => decisions[keyOf(update)] ?? undecided
  const ticked = updates.filter((update) => decisionOn(update).ticked)
  const ofKind = (kind: WaitingUpdate['kind']): WaitingUpdate[] =>
    ticked.filter((update) => update.kind === kind)

  function decide(about: WaitingUpdate[], change: Partial<Decision>): void {
    const changed = about.map((update) => [keyOf(update), { ...decisionOn(update), ...change }] as const)
    setDecisions({ ...decisions, ...Object.fromEntries(changed) })
  }

  function begin(): void {
    batch.reset()
    setResult('')
  }

  async function check(): Promise<void> {
    begin()
    const checked = [
      ...(await batch.run('plugins.checkUpdate', plugins.filter(isOurs), ({ id }) => ({ plugin: id }))),
      ...(await batch.run(
        'packages.checkUpdate',
        servers.filter((server) => server.package),
        ({ id }) => ({ server: id }),
      )),
    ]
    setResult(t('Checked {count}.', { count: checked.length }))
  }

  async function accept(): Promise<void> {
    begin()
    const accepted = [
      ...(await batch.run('plugins.acceptUpdate', ofKind('plugin'), (update) => ({
        plugin: update.id,
        digest: update.digest,
        switches: decisionOn(update).switches,
      }))),
      ...(await batch.run('packages.acceptUpdate', ofKind('server'), (update) => ({
        server: update.id,
        digest: update.digest,
        allowScripts: decisionOn(update).allowScripts,
      }))),
    ]
    setResult(t('Accepted {count} [update|updates].', { count: accepted.length }))
  }

  async function skip(): Promise<void> {
    begin()
    await batch.run('plugins.skipUpdate', ofKind('plugin'), ({ id }) => ({ plugin: id }))
    await batch.run('packages.skipUpdate', ofKind('server'), ({ id }) => ({ server: id }))
  }

  return (
    <Dialog
      size="large"
      title={t('Updates')}
      description={t(
        'None of these runs until you accept it. Accepting takes exactly the version shown, and trusts no plugin that was not trusted.',
      )}
      onClose={onClose}
      notice={
        <>
          <TaskProgress task={batch} label={t('Working')} />
          <Failures failures={batch.failures} />
        </>
      }
      actions={
        <>
          <Button icon={RefreshCw} busy={batch.running} onClick={() => void check()}>
            {t('Check all')}
          </Button>
          <output className="mr-auto self-center text-muted">{result}</output>
          <Button disabled={ticked.length === 0 || batch.running} onClick={() => void skip()}>
            {t('Skip selected')}
          </Button>
          <Button
            variant="primary"
            disabled={ticked.length === 0 || batch.running}
            onClick={() => void accept()}
          >
            {t('Accept {count} selected', { count: ticked.length })}
          </Button>
        </>
      }
    >
      {updates.length === 0 && <p className="py-6 text-center text-muted">{t('No update is waiting.')}</p>}
      {updateLevels.map((level) => {
        const group = updates.filter((update) => update.level === level)
        const count = group.filter((update) => ticked.includes(update)).length
        const title = t(levelTitles[level])
        return (
          group.length > 0 && (
            <section key={level} aria-label={title} className="space-y-2">
              <div className="flex items-center gap-3 pl-3.25">
                <Checkbox
                  label={t('Select all: {group}', { group: title })}
                  checked={count === group.length || (count > 0 && 'some')}
                  onChange={(on) => decide(group, { ticked: on })}
                />
                <h3 className="font-semibold">{title}</h3>
                <p className="text-xs text-muted">{t(levelNotes[level])}</p>
              </div>
              <ul className="space-y-2">
                {group.map((update) => (
                  <InboxRow
                    key={keyOf(update)}
                    waiting={update}
                    defaultOpen={updates.indexOf(update) < openedRows}
                    decision={decisionOn(update)}
                    onDecide={(change) => decide([update], change)}
                  />
                ))}
              </ul>
            </section>
          )
        )
      })}
    </Dialog>
  )
}
