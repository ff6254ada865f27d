import { type ReactNode, useState } from 'react'
import type { AgentStatus } from '#shared/agents.ts'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { showImport } from '../servers/import-dialog.tsx'
import { Button } from '../widgets/button.tsx'
import { Section } from '../widgets/section.tsx'
import { SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import { Badge } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'

export function Importable({
  agent: { id, importable, movable, hasRules },
}: {
  agent: AgentStatus
}): ReactNode {
  const [move, setMove] = useState(hasRules)
  const waiting = importable.filter((server) => (move && movable.includes(server.id)) || !server.imported)
  const bringIn = (servers: string[]): void => showImport({ agent: id, servers, move })

  if (importable.length === 0) return null
  return (
    <Section
      title={t('Its own servers')}
      aside={
        waiting.length > 1 && (
          <Button small className="text-ink" onClick={() => bringIn(waiting.map((server) => server.id))}>
            {t('Import all')}
          </Button>
        )
      }
    >
      <p className="text-xs text-muted">
        {t('An imported server starts here at once, and serves every connected agent.')}
      </p>
      <SettingsGroup>
        <SwitchSetting
          label={t('Point its entries at Gatehouse')}
          help={t('They keep their names and its rules. Otherwise it goes on running its own copies.')}
          checked={move}
          onChange={setMove}
        />
      </SettingsGroup>
      <ul className="divide-y rounded-lg border">
        {importable.map(({ id: name, target }) => (
          <li key={name} className="flex items-center gap-2 px-3 py-2">
            <div className="min-w-0 flex-1">
              <p className="font-medium wrap-anywhere">{visible(name)}</p>
              <Code text={target} className="block text-muted" />
            </div>
            {!waiting.some((server) => server.id === name) ? (
              <Badge label={t('Imported')} />
            ) : (
              <Button
                small
                aria-label={t('Import {name}', { name: visible(name) })}
                onClick={() => bringIn([name])}
              >
                {t('Import')}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  )
}
