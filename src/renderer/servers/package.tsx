import { Lock, LockOpen, RefreshCw, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PackageStatus } from '#shared/packages.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { act, reported } from '../host/bridge.ts'
import { runTask, useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Code } from '../widgets/text.tsx'
import { toast } from '../widgets/toasts.tsx'
import { Scripts, showPackageUpdate } from './package-update.tsx'

interface ServerProps {
  server: ServerStatus
}

/** Also installs a locked one again, and with `allowScripts` runs its scripts. */
export function showPin(server: ServerStatus, allowScripts = false): void {
  showDialog((close) => <PinDialog server={server} allowScripts={allowScripts} onClose={close} />)
}

export async function checkPackage({ id, name }: ServerStatus): Promise<void> {
  const checked = reported(await runTask('packages.checkUpdate', id, { server: id, evenIfSkipped: true }))
  if (!checked.ok) return
  if (checked.value.update) showPackageUpdate(id, checked.value)
  else toast({ tone: 'good', message: t('{name} is up to date.', { name }) })
}

export function PackageMark({ server: { unpinned, package: found } }: ServerProps): ReactNode {
  if (unpinned) return <Status tone="warn" icon={LockOpen} label="Not pinned" className="text-xs" />
  return found?.folder && <Status tone="quiet" icon={Lock} label="Locked" className="text-xs" />
}

/** What is left to do for a server that works. */
export function PackageStep({ server }: ServerProps): ReactNode {
  const { id, name, unpinned, package: found } = server
  if (unpinned)
    return (
      <Button small aria-label={t('Pin {name}', { name: visible(name) })} onClick={() => showPin(server)}>
        {t('Pin it…')}
      </Button>
    )
  return (
    found?.update && (
      <Button small onClick={() => showPackageUpdate(id)}>
        {t('Review update')}
      </Button>
    )
  )
}

export function PackageSection({ server }: ServerProps): ReactNode {
  const { unpinned, package: found } = server
  if (found) return <Provenance server={server} found={found} />
  return (
    unpinned && (
      <Notice
        tone="warn"
        message={t('Not pinned')}
        hint={t('At any start, npx may fetch and run other code for `{name}`, with its install scripts.', {
          name: unpinned,
        })}
      >
        <PackageStep server={server} />
      </Notice>
    )
  )
}

function Provenance({ server, found }: ServerProps & { found: PackageStatus }): ReactNode {
  const {
    via,
    name,
    version,
    publisher,
    integrity,
    listing,
    dependencyCount,
    scripts,
    scriptsRan,
    previous,
    update,
  } = found
  const check = useTask('packages.checkUpdate', server.id)
  return (
    <Section title={t('Package')} aside={<PackageMark server={server} />}>
      {update && (
        <Notice
          tone="quiet"
          message={t('Version {version} waits for your review.', { version: update.version })}
        >
          <PackageStep server={server} />
        </Notice>
      )}
      {scripts.length > 0 && !scriptsRan && (
        <Notice
          tone="warn"
          message={t('Its install scripts were not run.')}
          hint={t('Most servers work without them.')}
        >
          <Button small onClick={() => showPin(server, true)}>
            {t('Review the scripts')}
          </Button>
        </Notice>
      )}
      <Facts
        facts={{
          Version: <Code text={`${name} ${version}`} />,
          Publisher: publisher && visible(publisher),
          Source: listing && <Code text={listing} />,
          Integrity: integrity && <Code text={integrity} className="text-muted" />,
          Includes: via === 'npm' && t('{count} [dependency|dependencies]', { count: dependencyCount }),
        }}
      />
      <div className="flex flex-wrap gap-2 empty:hidden">
        {(via === 'npm' || listing) && (
          <Button small icon={RefreshCw} busy={check.running} onClick={() => void checkPackage(server)}>
            {t('Check for an update')}
          </Button>
        )}
        {previous && (
          <Button small icon={Undo2} onClick={() => void act('packages.rollback', { server: server.id })}>
            {t('Go back to {version}', { version: visible(previous) })}
          </Button>
        )}
        {via === 'npm' && (
          <Button small onClick={() => showPin(server)}>
            {t('Install again…')}
          </Button>
        )}
      </div>
    </Section>
  )
}

function PinDialog({
  server,
  allowScripts,
  onClose,
}: ServerProps & Closable & { allowScripts: boolean }): ReactNode {
  const { id, name, unpinned, package: found } = server
  const task = useTask('packages.pin', id)
  const [title, description, verb] = allowScripts
    ? [
        t('Run its install scripts'),
        t('They run once, with your full rights and outside any sandbox.'),
        t('Run the scripts'),
      ]
    : unpinned
      ? [
          t('Pin {name}', { name }),
          t(
            '`{name}` is installed once, without install scripts, and starts from that copy with the same arguments. Updates then wait for you, and Grok reaches it through Gatehouse.',
            { name: unpinned },
          ),
          t('Install and lock'),
        ]
      : [
          t('Install {name}', { name }),
          t('The same version is fetched again, which restores any file that was changed.'),
          t('Install'),
        ]
  return (
    <Dialog
      title={title}
      description={description}
      onClose={onClose}
      notice={<TaskProgress task={task} label={t('Installing')} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button
            variant="primary"
            busy={task.running}
            onClick={() => void task.run({ server: id, allowScripts }).then(({ ok }) => ok && onClose())}
          >
            {verb}
          </Button>
        </>
      }
    >
      {allowScripts && found && <Scripts scripts={found.scripts} />}
    </Dialog>
  )
}
