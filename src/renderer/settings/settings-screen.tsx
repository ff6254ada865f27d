import type { ReactNode } from 'react'
import type { Settings } from '#shared/settings.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { shortcutKeys } from '../shell/shortcuts.ts'
import { choicesFrom, Select } from '../widgets/fields.tsx'
import { Screen } from '../widgets/screen.tsx'
import { Scroller } from '../widgets/scroller.tsx'
import { Section } from '../widgets/section.tsx'
import { Segments } from '../widgets/segments.tsx'
import { Setting, SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'

const themes = { system: 'System', light: 'Light', dark: 'Dark' } as const

// Each in its own language, so that someone who cannot read the current one still finds theirs.
const languages = [
  { value: 'en', label: 'English' },
  { value: 'zh-CN', label: '简体中文' },
] as const

function update(settings: Partial<Settings>): void {
  void act('settings.update', { settings })
}

export function SettingsScreen(): ReactNode {
  const settings = useHost(({ workspace }) => workspace.settings)

  function bind(key: Exclude<keyof Settings, 'language' | 'theme'>): {
    checked: boolean
    onChange: (on: boolean) => void
  } {
    return { checked: settings[key], onChange: (on) => update({ [key]: on }) }
  }

  return (
    <Screen title={t('Settings')} summary={t('Changes apply at once.')}>
      <Scroller className="flex-1 px-5 pt-2 pb-6">
        <div className="max-w-2xl space-y-5">
          <Section level={2} title={t('Appearance')}>
            <SettingsGroup>
              <Setting
                label={t('Language')}
                help={t('Text from servers and plugins stays in its own language.')}
              >
                <Select
                  aria-label={t('Language')}
                  choices={[{ value: 'system', label: t('System') }, ...languages]}
                  value={settings.language}
                  onChange={(language) => update({ language })}
                />
              </Setting>
              <Setting label={t('Theme')}>
                <Segments
                  label={t('Theme')}
                  choices={choicesFrom(themes)}
                  value={settings.theme}
                  onChange={(theme) => update({ theme })}
                />
              </Setting>
            </SettingsGroup>
          </Section>
          <Section level={2} title={t('In the background')}>
            <SettingsGroup>
              <SwitchSetting
                label={t('Keep running when the window closes')}
                help={t('Gatehouse stays in the tray, and your servers stay up.')}
                {...bind('keepRunning')}
              />
              <SwitchSetting
                label={t('Start at login')}
                help={t('Your servers are ready before the first agent asks.')}
                {...bind('startAtLogin')}
              />
              <SwitchSetting
                label={t('Notifications')}
                help={t('When a server needs sign-in or gives up, or trust is granted outside this window.')}
                {...bind('notifications')}
              />
            </SettingsGroup>
          </Section>
          <Section level={2} title={t('Privacy')}>
            <SettingsGroup>
              <SwitchSetting
                label={t('Log the arguments of calls')}
                help={t('They can hold private text, and are written to disk as they are.')}
                {...bind('logArguments')}
              />
            </SettingsGroup>
          </Section>
          <Section level={2} title={t('Keyboard')}>
            <SettingsGroup>
              <Shortcut label={t('Command palette')} keys={shortcutKeys('K')} />
              <Shortcut label={t('Go to a screen')} keys={shortcutKeys('1–7')} />
              <Shortcut label={t('Search this screen')} keys={shortcutKeys('F')} />
              <Shortcut label={t('Move in a list, open a row, go back')} keys="↑ ↓ · Enter · Esc" />
            </SettingsGroup>
          </Section>
        </div>
      </Scroller>
    </Screen>
  )
}

function Shortcut({ label, keys }: { label: string; keys: string }): ReactNode {
  return (
    <Setting label={label}>
      <kbd className="font-sans text-muted">{keys}</kbd>
    </Setting>
  )
}
