import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  listRights,
  noRights,
  projectWord,
  type Right,
  type Rights,
  withoutRight,
  withRight,
} from '#shared/rights.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { choicesFrom, Select, TextInput } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Segments } from '../widgets/segments.tsx'
import { Setting, SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import type { RightsDraft } from './draft.ts'
import { rightIcons, rightLabel } from './looks.ts'

interface EditorProps {
  draft: RightsDraft
  /** Only hooks can. */
  canSteer: boolean
}

export function RightsEditor({ draft, canSteer }: EditorProps): ReactNode {
  const { sandboxed, rights, setSandboxed, setRights } = draft
  const check = useQuery('sandbox.check', sandboxed ? {} : undefined)
  if (!rights) return null
  return (
    <div className="space-y-2">
      <Segments
        label={t('Rights')}
        choices={choicesFrom({ sandboxed: 'Sandboxed', full: 'Full rights' })}
        value={sandboxed ? 'sandboxed' : 'full'}
        onChange={(chosen) => setSandboxed(chosen === 'sandboxed')}
      />
      {sandboxed ? (
        <>
          {check.outcome?.ok === false && (
            <ProblemNotice problem={check.outcome.problem}>
              <Button small onClick={check.reload}>
                {t('Check again')}
              </Button>
            </ProblemNotice>
          )}
          <Lists rights={rights} canSteer={canSteer} onChange={setRights} />
          <p className="text-xs text-muted">
            {t(
              'Besides these it has only its own files, and the variables that it names. A sandbox binds neither a remote server nor what a skill tells the agent to run.',
            )}
          </p>
        </>
      ) : (
        <p className="text-warn">{t('It can read, change and send anything that you can.')}</p>
      )}
    </div>
  )
}

interface ListsProps {
  rights: Rights
  onChange: (rights: Rights) => void
}

function Lists({ rights, canSteer, onChange }: ListsProps & Pick<EditorProps, 'canSteer'>): ReactNode {
  const others = listRights(rights).filter(
    ({ access, target }) => access !== 'steer' && target !== projectWord,
  )
  const inProject = (['write', 'read'] as const).find((access) => rights[access].includes(projectWord))

  function setProject(access: 'none' | 'read' | 'write'): void {
    const outside = { ...rights, read: rights.read.filter(isPath), write: rights.write.filter(isPath) }
    onChange(access === 'none' ? outside : withRight(outside, { access, target: projectWord }))
  }

  return (
    <SettingsGroup>
      <Setting label={t('The project')} help={t('The agent’s folder, if you trust that folder.')}>
        <Select
          aria-label={t('The project')}
          choices={choicesFrom({ none: 'No access', read: 'May read', write: 'May change' })}
          value={inProject ?? 'none'}
          onChange={setProject}
        />
      </Setting>
      {others.map((right) => {
        const [Icon, label] = [rightIcons[right.access], rightLabel(right)]
        return (
          <div key={label} className="flex items-center gap-2 py-1.5 pr-2 pl-3">
            <Icon className="text-muted" />
            <span className="min-w-0 flex-1 wrap-anywhere">{label}</span>
            <IconButton
              icon={X}
              label={t('Take away: {right}', { right: label })}
              onClick={() => onChange(withoutRight(rights, right))}
            />
          </div>
        )
      })}
      <AddRight rights={rights} onChange={onChange} />
      {canSteer && (
        <SwitchSetting
          label={t('Steer the agent')}
          help={t('Its hooks may approve and rewrite the agent’s calls, which is a way out of the sandbox.')}
          checked={rights.steer}
          onChange={(steer) => onChange({ ...rights, steer })}
        />
      )}
    </SettingsGroup>
  )
}

function isPath(target: string): boolean {
  return target !== projectWord
}

function AddRight({ rights, onChange }: ListsProps): ReactNode {
  const [right, setRight] = useState<Right>({ access: 'hosts', target: '' })
  const task = useTask('sandbox.checkRights')

  async function add(): Promise<void> {
    const checked = await task.run({ rights: withRight(noRights, { ...right, target: right.target.trim() }) })
    if (!checked.ok) return
    onChange(listRights(checked.value).reduce(withRight, rights))
    setRight({ ...right, target: '' })
  }

  return (
    <Form className="space-y-2 px-3 py-2.5" onSubmit={() => void add()}>
      <div className="flex gap-2">
        <Select
          aria-label={t('Kind of right')}
          choices={choicesFrom({ hosts: 'May reach', read: 'May read', write: 'May change' })}
          value={right.access}
          onChange={(access) => setRight({ ...right, access })}
        />
        <TextInput
          aria-label={t('Host or path')}
          className="min-w-0 flex-1"
          placeholder={right.access === 'hosts' ? 'api.example.com' : '~/notes'}
          value={right.target}
          onChange={(target) => setRight({ ...right, target })}
        />
        <Button type="submit" disabled={right.target.trim() === ''}>
          {t('Add')}
        </Button>
      </div>
      {right.target.trim() !== '' && !task.problem && (
        <p className="text-xs text-warn">{t('It is not given until you press Add.')}</p>
      )}
      <ProblemNotice problem={task.problem} />
    </Form>
  )
}
