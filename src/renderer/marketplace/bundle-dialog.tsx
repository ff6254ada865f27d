import type { ReactNode } from 'react'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Facts } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'
import { InstallButton, InstallForm, InstallProgress } from './install-form.tsx'
import { useServerInstall } from './use-server-install.ts'

export function showBundle(file: File): void {
  const path = window.gatehouseFiles.pathOf(file)
  if (path) showDialog((close) => <BundleDialog path={path} onClose={close} />)
}

/** Opens the system's file dialog. */
export function chooseBundle(): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', accept: '.mcpb,.dxt' })
  input.addEventListener('change', () => input.files?.[0] && showBundle(input.files[0]))
  input.click()
}

function BundleDialog({ path, onClose }: Closable & { path: string }): ReactNode {
  const form = useServerInstall(path)
  const found = form.plan?.definition.package
  return (
    <Dialog
      title={t('Install a bundle')}
      description={t('Its files are unpacked and locked. Nothing of it runs until you install it.')}
      onClose={onClose}
      notice={<InstallProgress form={form} onInstalled={onClose} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <InstallButton form={form} onInstalled={onClose} />
        </>
      }
    >
      <Facts
        facts={{
          File: <Code text={path} />,
          Bundle: found && <Code text={`${found.name} ${found.version}`} />,
          Author: form.plan?.publisher && <Code text={form.plan.publisher} />,
        }}
      />
      <InstallForm form={form} />
    </Dialog>
  )
}
