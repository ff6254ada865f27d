import { type ReactNode, useState } from 'react'
import type { AgentStatus } from '#shared/agents.ts'
import { visible } from '#shared/text.ts'
import { useTask } from '../host/use-task.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import { Badge } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'
import { toast } from '../widgets/toasts.tsx'

export function Importable({
  agent: { id, importable, movable, hasRules },
}: {
  agent: AgentStatus
}): ReactNode {
  const task = useTask('agents.import')
  const [move, setMove] = useState(hasRules)
  const free = move ? movable : importable.filter(({ taken }) => !taken).map(({ name }) => name)

  async function bringIn(servers: string[]): Promise<void> {
    const outcome = await task.run({ agent: id, servers, move })
    if (outcome.ok) toast({ tone: 'good', message: t('Imported {names}.', { names: listOf(outcome.value) }) })
  }

  if (importable.length === 0) return null
  return (
    <Section
      title={t('Its own servers')}
      aside={
        free.length > 1 && (
          <Button small className="text-ink" busy={task.running} onClick={() => void bringIn(free)}>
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
      <ProblemNotice problem={task.problem} />
      <ul className="divide-y rounded-lg border">
        {importable.map(({ name, target }) => (
          <li key={name} className="flex items-center gap-2 px-3 py-2">
            <div className="min-w-0 flex-1">
              <p className="font-medium wrap-anywhere">{visible(name)}</p>
              <Code text={target} className="block text-muted" />
            </div>
            {!free.includes(name) ? (
              <Badge label={t('Name in use here')} />
            ) : (
              <Button
                small
                aria-label={t('Import {name}', { name: visible(name) })}
                busy={task.running}
                onClick={() => void bringIn([name])}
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
