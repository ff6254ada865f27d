import { type ReactNode, useState } from 'react'
import type { InstallScript, PackageStatus } from '#shared/packages.ts'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { CodeBlock } from '../widgets/code-block.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import { Badge } from '../widgets/status.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Code } from '../widgets/text.tsx'

/** The dialog keeps the version that it opened with, whatever is staged meanwhile. */
export function showPackageUpdate(
  server: string,
  status = useHost.getState().servers.find(({ id }) => id === server)?.package,
): void {
  if (status?.update) showDialog((close) => <UpdateDialog server={server} status={status} onClose={close} />)
}

export function Scripts({
  scripts,
}: {
  scripts: readonly (InstallScript & { isNew?: boolean })[]
}): ReactNode {
  return (
    <ul className="space-y-2">
      {scripts.map(({ package: name, event, command, isNew }, at) => (
        <li key={at} className="space-y-1">
          <p className="flex items-center gap-2 text-xs text-muted">
            {visible(name)} · {event} {isNew && <Badge label={t('New')} />}
          </p>
          <CodeBlock text={command} />
        </li>
      ))}
    </ul>
  )
}

export function PackageUpdateReview({ status }: { status: PackageStatus }): ReactNode {
  if (!status.update) return null
  const { version, publisher, newDependencies, scripts, runs } = status.update
  const isOther = status.publisher !== undefined && publisher !== status.publisher
  return (
    <>
      {isOther && (
        <Notice
          tone="warn"
          message={t('Its publisher has changed. The version in use is from {name}.', {
            name: status.publisher ?? '',
          })}
        />
      )}
      <Facts
        facts={{
          Package: <Code text={status.name} />,
          Version: visible(`${status.version} → ${version}`),
          Publisher: publisher && visible(publisher),
          Command: runs && <Code text={runs} />,
        }}
      />
      {status.via === 'npm' && (
        <Section title={t('New dependencies')}>
          {newDependencies.length > 0 ? (
            <Code text={newDependencies.join('\n')} className="block" />
          ) : (
            <p>{t('None')}</p>
          )}
        </Section>
      )}
      {status.via === 'npm' && (
        <Section title={t('Install scripts')}>
          {scripts.length > 0 ? <Scripts scripts={scripts} /> : <p>{t('None')}</p>}
        </Section>
      )}
    </>
  )
}

export function ScriptsSwitch(control: { checked: boolean; onChange: (on: boolean) => void }): ReactNode {
  return (
    <SettingsGroup>
      <SwitchSetting
        label={t('Run its install scripts')}
        help={t('They run once, with your full rights and outside any sandbox.')}
        {...control}
      />
    </SettingsGroup>
  )
}

function UpdateDialog({
  server,
  status,
  onClose,
}: Closable & { server: string; status: PackageStatus }): ReactNode {
  const [allowScripts, setAllowScripts] = useState(false)
  const accept = useTask('packages.acceptUpdate')
  const skip = useTask('packages.skipUpdate')
  const { digest = '', scripts = [] } = status.update ?? {}
  const closeIfDone = ({ ok }: { ok: boolean }): unknown => ok && onClose()
  return (
    <Dialog
      title={t('Update {name}', { name: server })}
      description={t(
        'The version in use keeps running until you accept. Tools that change are then held until you have seen them.',
      )}
      onClose={onClose}
      notice={<TaskProgress task={skip.problem ? skip : accept} label={t('Installing')} />}
      actions={
        <>
          <Button
            className="mr-auto"
            busy={skip.running}
            onClick={() => void skip.run({ server }).then(closeIfDone)}
          >
            {t('Skip this version')}
          </Button>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button
            variant="primary"
            busy={accept.running}
            onClick={() => void accept.run({ server, digest, allowScripts }).then(closeIfDone)}
          >
            {t('Accept the update')}
          </Button>
        </>
      }
    >
      <PackageUpdateReview status={status} />
      {scripts.length > 0 && <ScriptsSwitch checked={allowScripts} onChange={setAllowScripts} />}
    </Dialog>
  )
}
