import { ShieldAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { grantDetails, type GrantNotice, grantTarget, switchedOnDetail } from '#shared/activity.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { Prose } from '../widgets/text.tsx'
import { dayOf, timeOfDay } from '../widgets/time.ts'
import { openDialog } from './dialogs.ts'
import { goTo } from './navigation.ts'

/** A system notification can be missed, switched off or unavailable, so these stay until they are dismissed. */
export function GrantNotices(): ReactNode {
  const notices = useHost(({ workspace }) => workspace.grantNotices)
  if (!notices?.length) return null
  return (
    <section
      aria-label={t('Allowed outside this window')}
      className="flex max-h-36 shrink-0 items-start gap-2.5 overflow-y-auto border-b bg-warn/8 px-5 py-2.5"
    >
      <ShieldAlert className="mt-1.5 text-warn" />
      <div aria-live="polite" className="min-w-0 flex-1 space-y-1.5">
        {notices.map((notice) => (
          <div key={notice.id} className="flex items-center gap-2">
            <p className="min-w-0 flex-1">
              <Prose text={describe(notice)} />{' '}
              <span className="whitespace-nowrap text-muted">
                {dayOf(notice.at)} {timeOfDay(notice.at)}
              </span>
            </p>
            <Undo notice={notice} />
            <IconButton
              icon={X}
              label={t('Dismiss the notice about {name}', { name: notice.subject })}
              onClick={() => dismiss([notice])}
            />
          </div>
        ))}
      </div>
      {notices.length > 1 && (
        <Button small onClick={() => dismiss(notices)}>
          {t('Dismiss all')}
        </Button>
      )}
    </section>
  )
}

function dismiss(notices: readonly GrantNotice[]): void {
  void act('desktop.dismissGrantNotices', { ids: notices.map(({ id }) => id) })
}

function describe(notice: GrantNotice): string {
  const name = notice.subject
  const target = grantTarget(notice)
  if (target === 'rule') return t('The rule for `{name}` was loosened outside this window.', { name })
  if (notice.detail === grantDetails.pluginRights || notice.detail === grantDetails.serverRights)
    return t('`{name}` was given more rights from the command line.', { name })
  if (target === 'server' && notice.kind === 'grant')
    return t('Changed tools of `{name}` were allowed from the command line.', { name })
  if (target === 'folder') return t('The folder `{name}` was trusted from the command line.', { name })
  if (notice.detail?.startsWith(switchedOnDetail))
    return t('A part of `{name}` was switched on from the command line.', { name })
  return notice.kind === 'update'
    ? t('`{name}` was changed to another version from the command line.', { name })
    : t('`{name}` was given trust from the command line.', { name })
}

function Undo({ notice }: { notice: GrantNotice }): ReactNode {
  const { subject } = notice
  const target = grantTarget(notice)

  // Opening the folder in order to revoke its trust would first start its servers.
  async function untrust(): Promise<void> {
    if ((await act('desktop.untrustFolder', { root: subject })).ok) dismiss([notice])
  }

  if (target === 'rule')
    return (
      <Button small onClick={() => openDialog('rules')}>
        {t('Show the rules')}
      </Button>
    )
  if (target === 'folder')
    return (
      <Button small onClick={() => void untrust()}>
        {t('Stop trusting it')}
      </Button>
    )
  return (
    <Button small onClick={() => goTo(target === 'server' ? 'servers' : 'trust', subject)}>
      {target === 'server' ? t('Show in Servers') : t('Show in Trust')}
    </Button>
  )
}
