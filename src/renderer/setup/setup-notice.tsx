import { FileCog } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { canApply } from '#shared/setup.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { say, t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { Button } from '../widgets/button.tsx'
import { Prose } from '../widgets/text.tsx'
import { toast } from '../widgets/toasts.tsx'

export async function saveSetup(): Promise<void> {
  const saved = await act('setup.save', {})
  if (!saved.ok) return
  const { file, warnings } = saved.value
  const hint = warnings.map(say).join('\n')
  toast({ tone: hint ? 'warn' : 'good', message: t('Your set-up is in `{file}`.', { file }), hint })
}

/** Says that the open project's `gatehouse.json` asks for something, until it is applied or put off. */
export function SetupNotice(): ReactNode {
  const workspace = useHost((state) => state.workspace)
  const [putOff, setPutOff] = useState<string>()
  const stamp = workspace.pluginsPending ? undefined : workspace.setupFile?.stamp
  const isWanted = stamp !== undefined && stamp !== putOff
  const { outcome } = useQuery('setup.check', isWanted ? {} : undefined, workspace)
  const count = outcome?.ok ? outcome.value.differences.filter(canApply).length : undefined
  if (!isWanted || !outcome || count === 0) return null
  return (
    <section
      aria-label={t('Set-up file')}
      className="flex shrink-0 items-center gap-2.5 border-b bg-accent/5 px-5 py-2"
    >
      <FileCog className="text-accent" />
      <Prose
        className="min-w-0 flex-1"
        text={
          count === undefined
            ? t('This project’s `gatehouse.json` cannot be used.')
            : t('This project’s `gatehouse.json` asks for {count} [change|changes].', { count })
        }
      />
      <Button small onClick={() => setPutOff(stamp)}>
        {t('Not now')}
      </Button>
      <Button small onClick={() => openDialog('setup')}>
        {t('Show…')}
      </Button>
    </section>
  )
}
