import type { ReactNode } from 'react'
import type { AgentStatus } from '#shared/agents.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { listOf, sayField, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Prose } from '../widgets/text.tsx'

/** A change binds a running agent only once it has reloaded, which matters most right after a revocation. */
export function ReloadNotices(): ReactNode {
  const waiting = useHost(({ workspace }) => workspace.agents).filter(({ reload }) => reload)
  if (waiting.length === 0) return null

  function dismiss({ id }: AgentStatus): void {
    void act('agents.dismissReload', { agent: id })
  }

  return (
    <Notice
      tone="warn"
      message={t('Reload {agents} to apply your changes.', {
        agents: listOf(waiting.map(({ name }) => name)),
      })}
    >
      <ul className="-mt-1.5 min-w-40 flex-1 text-muted">
        {waiting.map(({ id, reload = '', translatableReload }) => (
          <li key={id}>
            <Prose text={sayField(reload, translatableReload)} />
          </li>
        ))}
      </ul>
      <Button small className="self-end" onClick={() => waiting.forEach(dismiss)}>
        {t('Dismiss')}
      </Button>
    </Notice>
  )
}
