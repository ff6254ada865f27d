import { type ReactNode, useState } from 'react'
import { canApply, type SetupDifference } from '#shared/setup.ts'
import { call } from '../host/bridge.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice } from '../widgets/notice.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { DifferenceCard } from './difference-card.tsx'
import { SetupOutcome } from './setup-outcome.tsx'

export function showSetup(): void {
  showDialog((close) => <SetupDialog onClose={close} />)
}

/** First what the file asks for, which fetches nothing; then one review of what was fetched; then what came of it. */
function SetupDialog({ onClose }: Closable): ReactNode {
  const asked = useQuery('setup.check', {})
  const review = useTask('setup.review')
  const apply = useTask('setup.apply')
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set())
  const differences = review.value?.differences ?? (asked.outcome?.ok ? asked.outcome.value.differences : [])
  const due = differences.filter(canApply)
  const chosen = due.filter(({ fingerprint }) => !leftOut.has(fingerprint))
  const isFetched = review.value !== undefined
  // What a plugin would run is known only from its files.
  const isReviewed = isFetched || due.every(({ kind }) => kind !== 'plugin')

  function close(): void {
    review.cancel()
    apply.cancel()
    void call('setup.discard', {})
    onClose()
  }

  function startOver(): void {
    review.reset()
    apply.reset()
    asked.reload()
  }

  function choose({ fingerprint }: SetupDifference, on: boolean): void {
    setLeftOut(new Set(on ? [...leftOut].filter((each) => each !== fingerprint) : [...leftOut, fingerprint]))
  }

  const next = isReviewed ? (
    // A key of its own, so that a second press of the key that fetched cannot also consent.
    <Button
      key="apply"
      variant="primary"
      busy={apply.running}
      disabled={chosen.length === 0}
      onClick={({ detail: clicks }) =>
        clicks > 1 || void apply.run({ fingerprints: chosen.map(({ fingerprint }) => fingerprint) })
      }
    >
      {t('Trust and apply {count} [change|changes]', { count: chosen.length })}
    </Button>
  ) : (
    <Button key="fetch" variant="primary" busy={review.running} onClick={() => void review.run({})}>
      {t('Fetch and review')}
    </Button>
  )

  return (
    <Dialog
      size="large"
      title={t('Set-up file')}
      description={
        apply.value
          ? t('Applied {count} [change|changes].', { count: apply.value.applied.length })
          : sentences(
              !isFetched &&
                t(
                  'Anyone may have written this project’s `gatehouse.json`. Nothing has been fetched, run or trusted.',
                ),
              isReviewed &&
                t(
                  'Only your consent grants anything, and only what is shown here. Gatehouse has not judged whether it is safe.',
                ),
            )
      }
      onClose={close}
      notice={
        <>
          <TaskProgress task={review} label={t('Fetching')} />
          <TaskProgress task={apply} label={t('Applying')}>
            <Button small onClick={startOver}>
              {t('Review again')}
            </Button>
          </TaskProgress>
        </>
      }
      actions={
        apply.value || due.length === 0 ? (
          <Button onClick={close}>{t('Done')}</Button>
        ) : (
          <>
            <Button onClick={close}>{t('Not now')}</Button>
            {next}
          </>
        )
      }
    >
      {apply.value ? (
        <SetupOutcome result={apply.value} refused={differences} onLeave={close} />
      ) : (
        <Loaded query={asked}>
          {() =>
            differences.length === 0 ? (
              <Notice tone="good" message={t('You have all that the file asks for.')} />
            ) : (
              <ul className="space-y-2">
                {differences.map((each) => (
                  <DifferenceCard
                    key={each.fingerprint}
                    difference={each}
                    chosen={!leftOut.has(each.fingerprint)}
                    onChoose={isReviewed && canApply(each) ? (on) => choose(each, on) : undefined}
                  />
                ))}
              </ul>
            )
          }
        </Loaded>
      )}
    </Dialog>
  )
}
