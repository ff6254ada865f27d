import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { listRights } from '#shared/rights.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import type { RightsSubject } from './dialog.tsx'
import { fullRightsLook, hasHooks, rightIcons, rightLabel, sandboxedLook } from './looks.ts'
import { Refusals } from './refusals.tsx'

export function pluginSubject(plugin: PluginStatus): RightsSubject {
  const { id, name, rights } = plugin
  return { holder: { kind: 'plugin', id }, name, rights, canSteer: hasHooks(plugin) }
}

/** A plugin's server has the plugin's rights. Nothing for a server that no sandbox can bind. */
export function serverSubject(
  { id, name, source, transport, rights, mode }: ServerStatus,
  plugins: readonly PluginStatus[],
): RightsSubject | undefined {
  if (transport !== 'stdio' || source.kind === 'agent') return undefined
  const plugin = plugins.find((each) => each.id === source.pluginId)
  if (source.kind === 'plugin') return plugin && pluginSubject(plugin)
  const isDirect = source.kind === 'user' && !mode.routed
  return { holder: { kind: 'server', id }, name, rights, canSteer: false, isDirect }
}

export async function editRights(subject: RightsSubject): Promise<void> {
  const { showRights } = await import('./dialog.tsx')
  showRights(subject)
}

/** `outside` are the agents that run it by themselves. */
export function RightsSection({
  subject,
  outside = [],
}: {
  subject: RightsSubject
  outside?: string[]
}): ReactNode {
  const { rights, holder } = subject
  const list = rights ? listRights(rights) : []
  const isBypassed = rights && outside.length > 0
  return (
    <Section title={t('Rights')}>
      <Refusals holder={holder} />
      <div className="flex items-center justify-between gap-2">
        <Status {...(rights ? sandboxedLook : fullRightsLook)} />
        <Button small onClick={() => void editRights(subject)}>
          {rights ? t('Change rights…') : t('Sandbox it…')}
        </Button>
      </div>
      <ul className="space-y-1 empty:hidden">
        {list.map((right) => {
          const [Icon, label] = [rightIcons[right.access], rightLabel(right)]
          return (
            <li key={label} className="flex gap-1.5 wrap-anywhere">
              <Icon className="mt-0.75 text-muted" />
              {label}
            </li>
          )
        })}
      </ul>
      {rights && list.length === 0 && <p className="text-muted">{t('It has only its own files.')}</p>}
      <Warnings
        warnings={
          isBypassed ? [t('It runs outside the sandbox in {agents}.', { agents: listOf(outside) })] : []
        }
      />
    </Section>
  )
}
