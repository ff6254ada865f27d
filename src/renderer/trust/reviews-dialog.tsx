import { type ReactNode, type Ref, useImperativeHandle, useRef, useState } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { visible } from '#shared/text.ts'
import { useBatch } from '../host/use-batch.ts'
import { sentences, t } from '../i18n/translate.ts'
import { FilesButton } from '../plugins/files-dialog.tsx'
import { Button } from '../widgets/button.tsx'
import { Checkbox } from '../widgets/checkbox.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Failures } from '../widgets/failures.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { type Consent, ConsentForm, useConsent } from './consent.tsx'
import { showReview, trustScope } from './review-dialog.tsx'

/** One review for any number of plugins. */
export function showReviews(plugins: readonly PluginStatus[]): void {
  if (plugins.length > 1) showDialog((close) => <ReviewsDialog listed={plugins} onClose={close} />)
  else if (plugins[0]) showReview(plugins[0])
}

function ReviewsDialog({ listed, onClose }: { listed: readonly PluginStatus[] } & Closable): ReactNode {
  const [waiting, setWaiting] = useState(listed)
  const [leftOut, setLeftOut] = useState<string[]>([])
  const consents = useRef(new Map<string, Consent | null>())
  const batch = useBatch()
  const chosen = waiting.filter(({ id }) => !leftOut.includes(id))

  async function trust(enable: boolean): Promise<void> {
    // One whose review has not appeared yet stays in the dialog.
    const ready = chosen.flatMap(({ id }) => {
      const consent = consents.current.get(id)?.ready
      return consent ? { id, ...consent } : []
    })
    batch.reset()
    const trusted = (await batch.run('plugins.trust', ready, ({ input }) => input)).map(({ item }) => item)
    const off = trusted.filter(({ shown }) => enable && !shown.enabled)
    const enabled = await batch.run('plugins.setEnabled', off, ({ id }) => ({ plugin: id, enabled: true }))
    if (trusted.length === chosen.length && enabled.length === off.length) onClose()
    else setWaiting(waiting.filter(({ id }) => !trusted.some((each) => each.id === id)))
  }

  function reviewAgain(): void {
    batch.reset()
    for (const consent of consents.current.values()) consent?.query.reload()
  }

  const blocked = chosen.length === 0
  return (
    <Dialog
      size="large"
      title={t('Trust {count} [plugin|plugins]?', { count: chosen.length })}
      description={sentences(
        t('Gatehouse points out plain risks, but cannot tell what the code does.'),
        t('Untick a plugin to leave it as it is.'),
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
          {batch.failures.length > 0 && (
            <Button className="mr-auto" onClick={reviewAgain}>
              {t('Review again')}
            </Button>
          )}
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button disabled={blocked || batch.running} onClick={() => void trust(false)}>
            {t('Trust only')}
          </Button>
          <Button variant="primary" disabled={blocked} busy={batch.running} onClick={() => void trust(true)}>
            {t('Trust and enable')}
          </Button>
        </>
      }
    >
      {waiting.map((plugin) => (
        <OneReview
          key={plugin.id}
          ref={(consent) => void consents.current.set(plugin.id, consent)}
          listed={plugin}
          included={chosen.includes(plugin)}
          onInclude={(included) =>
            setLeftOut(included ? leftOut.filter((id) => id !== plugin.id) : [...leftOut, plugin.id])
          }
        />
      ))}
    </Dialog>
  )
}

interface OneReviewProps {
  ref: Ref<Consent>
  listed: PluginStatus
  included: boolean
  onInclude: (included: boolean) => void
}

function OneReview({ ref, listed, included, onInclude }: OneReviewProps): ReactNode {
  const consent = useConsent(listed)
  useImperativeHandle(ref, () => consent)
  return (
    <section aria-label={visible(listed.id)} className="rounded-lg border">
      <div className="sticky -top-1 z-10 flex items-center gap-3 rounded-lg bg-sunken px-4 py-2">
        <Checkbox label={t('Trust {name}', { name: listed.id })} checked={included} onChange={onInclude} />
        <div className="min-w-0 flex-1">
          <h3 className="font-semibold wrap-anywhere">{visible(listed.id)}</h3>
          <p className="text-xs text-muted">{trustScope(listed)}</p>
        </div>
        {consent.ready && <FilesButton small plugin={consent.ready.shown} />}
      </div>
      {included && (
        <div className="flex flex-col gap-4 p-4">
          <ConsentForm consent={consent} />
        </div>
      )}
    </section>
  )
}
