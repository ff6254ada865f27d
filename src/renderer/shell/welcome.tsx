import { Bot, type LucideIcon, Puzzle, Server, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { AgentStatus } from '#shared/agents.ts'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { openDialog } from './dialogs.ts'
import { goTo } from './navigation.ts'

const dismissedKey = 'welcomed'

/** What was found on this computer. It shows until it is dismissed, or an agent is connected. */
export function Welcome(): ReactNode {
  const [dismissed, setDismissed] = useState(() => localStorage.getItem(dismissedKey) !== null)
  const { agents, plugins, pluginsPending } = useHost(({ workspace }) => workspace)
  const servers = useHost((state) => state.servers.length)
  if (dismissed || pluginsPending || agents.some(({ connected }) => connected)) return null
  const detected = agents.filter((agent) => agent.detected)
  const waitingIn = (agent: AgentStatus): number =>
    agent.importable.filter(({ imported }) => !imported).length
  const importable = agents.reduce((sum, agent) => sum + waitingIn(agent), 0)
  const exporter = agents.find((agent) => waitingIn(agent) > 0)

  function dismiss(): void {
    localStorage.setItem(dismissedKey, 'true')
    setDismissed(true)
  }

  return (
    <section aria-label={t('Found on this computer')} className="relative rounded-lg border bg-sunken p-3.5">
      <h2 className="font-semibold">{t('Found on this computer')}</h2>
      <p className="pr-8 text-muted">
        {t(
          'Servers that Grok already uses start here too. Nothing else is started or fetched until you ask.',
        )}
      </p>
      <ul className="mt-3 grid grid-cols-3 gap-2.5">
        <Finding
          icon={Bot}
          title={t('{count} [agent|agents]', { count: detected.length })}
          text={visible(listOf(detected.map(({ name }) => name))) || t('Any MCP client can connect.')}
        >
          <Button small onClick={() => goTo('agents')}>
            {t('Connect an agent')}
          </Button>
        </Finding>
        <Finding
          icon={Server}
          title={t('{count} [server|servers]', { count: servers })}
          text={
            importable > 0
              ? t('{count} of other agents [waits|wait] to be imported.', { count: importable })
              : t('Add one from its README, a URL or a command.')
          }
        >
          {exporter ? (
            <Button small onClick={() => goTo('agents', exporter.id)}>
              {t('Import servers')}
            </Button>
          ) : (
            <Button small onClick={() => openDialog('add-server')}>
              {t('Paste a server')}
            </Button>
          )}
        </Finding>
        <Finding
          icon={Puzzle}
          title={t('{count} [plugin|plugins]', { count: plugins.length })}
          text={
            plugins.length > 0
              ? t('The official marketplaces have more.')
              : t('The official marketplaces have some to start with.')
          }
        >
          <Button small onClick={() => goTo('marketplace')}>
            {t('See marketplaces')}
          </Button>
        </Finding>
      </ul>
      <IconButton icon={X} label={t('Hide this')} className="absolute top-2 right-2" onClick={dismiss} />
    </section>
  )
}

interface FindingProps {
  icon: LucideIcon
  title: string
  text: string
  children: ReactNode
}

function Finding({ icon: Icon, title, text, children }: FindingProps): ReactNode {
  return (
    <li className="flex flex-col items-start gap-0.5 rounded-md border bg-raised p-2.5">
      <p className="flex items-center gap-1.5 font-semibold">
        <Icon className="text-muted" />
        {title}
      </p>
      <p className="mb-1.5 flex-1 text-xs text-muted">{text}</p>
      {children}
    </li>
  )
}
