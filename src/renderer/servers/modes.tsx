import type { ReactNode } from 'react'
import type { ServerMode, ServerStatus } from '#shared/servers.ts'
import { act } from '../host/bridge.ts'
import { t } from '../i18n/translate.ts'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import { bypassWarning, RouteButton } from './bypass.tsx'

export function Modes({ server }: { server: ServerStatus }): ReactNode {
  const { id, source, transport, mode } = server
  const bypass = bypassWarning(server)

  function bind(key: keyof ServerMode): { checked: boolean; onChange: (on: boolean) => void } {
    return {
      checked: mode[key],
      onChange: (on) => void act('servers.setMode', { server: id, mode: { [key]: on } }),
    }
  }

  // An entry that cannot be read has no transport, and its form comes first.
  if (source.kind === 'agent' || !transport) return null
  return (
    <Section title={t('How it runs')}>
      <SettingsGroup>
        {source.kind === 'user' && (
          <SwitchSetting
            label={t('Route through Gatehouse')}
            help={
              mode.routed
                ? t('Routed: Grok’s calls pass through Gatehouse, which logs them and applies your switches.')
                : t(
                    'Direct: Grok connects by itself, so its calls bypass Gatehouse and are not logged or held.',
                  )
            }
            {...bind('routed')}
          />
        )}
        <SwitchSetting
          label={t('On demand')}
          help={t('It stops when idle, keeps its tool list, and starts for the next call.')}
          {...bind('onDemand')}
        />
        {transport !== 'http' && (
          <SwitchSetting
            label={t('One process per agent')}
            help={[
              source.kind === 'project'
                ? t('Each agent gets its own, in the folder that you reviewed.')
                : t('Each agent gets its own, in its working folder if you trust that folder.'),
              t(
                'A process that agents share gets no roots, sampling or extensions from them, and its own notifications reach none of them.',
              ),
            ].join(' ')}
            {...bind('perClient')}
          />
        )}
        {source.kind !== 'project' && (
          <SwitchSetting
            label={t('Shared by all projects')}
            help={t(
              'One process serves every folder, and is told of none. Otherwise each project gets its own.',
            )}
            {...bind('shared')}
          />
        )}
        <SwitchSetting
          label={t('Hold changed tools')}
          help={t('Gatehouse passes on new or changed tools and instructions only once you accept them.')}
          {...bind('holdChanges')}
        />
      </SettingsGroup>
      {bypass && (
        <Notice tone="warn" message={bypass}>
          <RouteButton server={server} />
        </Notice>
      )}
    </Section>
  )
}
