import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { byRank, type Decision } from '#shared/tool-policy.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { choicesFrom, Select, TextInput } from '../widgets/fields.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Status } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'
import { decisionLabels, decisionLooks } from './rules.tsx'

export function showRules(): void {
  showDialog((close) => <RulesDialog onClose={close} />)
}

function RulesDialog({ onClose }: Closable): ReactNode {
  const { toolRules, agents } = useHost(({ workspace }) => workspace)
  const [draft, setDraft] = useState({ pattern: '', decision: 'ask' as Decision, agent: '' })
  const task = useTask('tools.setRule')
  const callers = [
    { value: '', label: t('Every agent') },
    ...agents.map(({ id, name }) => ({ value: id, label: name })),
  ]

  async function add(): Promise<void> {
    const rule = { ...draft, pattern: draft.pattern.trim(), agent: draft.agent || undefined }
    if ((await task.run(rule)).ok) setDraft({ ...draft, pattern: '' })
  }

  return (
    <Dialog
      title={t('Tool rules')}
      description={t('The first rule that matches a tool decides. A tool that none matches is allowed.')}
      onClose={onClose}
      onSubmit={() => void add()}
      notice={<ProblemNotice problem={task.problem} />}
    >
      <div className="flex gap-2">
        <TextInput
          aria-label={t('Pattern')}
          className="min-w-0 flex-1"
          placeholder="github__delete_*"
          value={draft.pattern}
          onChange={(pattern) => setDraft({ ...draft, pattern })}
        />
        <Select
          aria-label={t('Rule')}
          choices={choicesFrom(decisionLabels)}
          value={draft.decision}
          onChange={(decision) => setDraft({ ...draft, decision })}
        />
        <Select
          aria-label={t('Agent')}
          choices={callers}
          value={draft.agent}
          onChange={(agent) => setDraft({ ...draft, agent })}
        />
        <Button type="submit" disabled={draft.pattern.trim() === ''}>
          {t('Add')}
        </Button>
      </div>
      <ul className="divide-y rounded-lg border empty:hidden">
        {toolRules.toSorted(byRank).map(({ pattern, decision, agent }) => (
          <li key={`${pattern} ${agent}`} className="flex items-center gap-3 py-1.5 pr-2 pl-3">
            <Code text={pattern} className="min-w-0 flex-1" />
            <span className="text-muted">{callers.find(({ value }) => value === (agent ?? ''))?.label}</span>
            <span className="w-16">
              <Status {...decisionLooks[decision]} />
            </span>
            <IconButton
              icon={X}
              label={t('Remove the rule for {pattern}', { pattern })}
              onClick={() => void act('tools.setRule', { pattern, agent, decision: 'unset' })}
            />
          </li>
        ))}
      </ul>
    </Dialog>
  )
}
