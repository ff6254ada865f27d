import { type ReactNode, useState } from 'react'
import type { AgentStatus, AgentMode, FileEdit } from '#shared/agents.ts'
import { visible } from '#shared/text.ts'
import { useQuery } from '../host/use-query.ts'
import { useTask } from '../host/use-task.ts'
import { type Label, listOf, sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Diff } from '../widgets/diff.tsx'
import { choicesFrom } from '../widgets/fields.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Segments } from '../widgets/segments.tsx'
import { SettingsGroup, SwitchSetting } from '../widgets/setting.tsx'
import { Code } from '../widgets/text.tsx'

const toolModes = { each: 'Each server', search: 'Search', all: 'All tools' } as const

const modeHelp: Record<AgentMode, Label> = {
  each: 'Each server gets an entry under its own name, so the agent’s rules, hooks and tool search keep working. A project’s servers are left to the agent.',
  search:
    'The model gets two tools, one to search and one to call. Its context stays small however many you have.',
  all: 'The model gets every tool by its id. That suits a few tools, or an agent with a search of its own.',
}

export function showConnect(agent: AgentStatus, connect: boolean): void {
  showDialog((close) => <ConnectDialog agent={agent} connect={connect} onClose={close} />)
}

export function ConnectButton({
  agent,
  ...look
}: {
  agent: AgentStatus
  small?: boolean
  className?: string
}): ReactNode {
  return (
    <Button
      variant={agent.connected ? 'plain' : 'primary'}
      onClick={() => showConnect(agent, !agent.connected)}
      {...look}
    >
      {agent.connected ? t('Disconnect…') : t('Connect…')}
    </Button>
  )
}

function ConnectDialog({
  agent: { id, name, takesPlugins, hasRules, connected, movable, moved, modes, tools: current },
  connect,
  onClose,
}: { agent: AgentStatus; connect: boolean } & Closable): ReactNode {
  const [tools, setTools] = useState<AgentMode>(current ?? (hasRules ? 'each' : 'search'))
  const [moves, setMoves] = useState(hasRules && !connected)
  const move = connect && moves ? movable : []
  const moving = useTask('agents.import')
  const input = connect ? { agent: id, tools } : { agent: id }
  const preview = useQuery('agents.preview', { ...input, connect, move })
  const task = useTask(connect ? 'agents.connect' : 'agents.disconnect')

  async function apply(): Promise<void> {
    if (move.length > 0 && !(await moving.run({ agent: id, servers: move, move: true })).ok) return
    if ((await task.run(input)).ok) onClose()
  }

  return (
    <Dialog
      size="large"
      title={t(connect ? 'Connect {name}?' : 'Disconnect {name}?', { name })}
      description={sentences(
        move.length === 0 && (connect || moved.length === 0) && t('Only Gatehouse’s own entries change.'),
        !connect &&
          moved.length > 0 &&
          t('Its own entries for {list} return.', { list: visible(listOf(moved)) }),
        connect && t('Each file is backed up first.'),
        takesPlugins &&
          (connect
            ? t('It also gets the plugins that you enable and trust.')
            : t('The plugins that Gatehouse gave it are withdrawn.')),
      )}
      onClose={onClose}
      notice={<ProblemNotice problem={moving.problem ?? task.problem} />}
      actions={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button
            variant="primary"
            disabled={!preview.outcome?.ok}
            busy={moving.running || task.running}
            onClick={() => void apply()}
          >
            {connect ? t('Connect') : t('Disconnect')}
          </Button>
        </>
      }
    >
      {connect && (
        <Section title={t('How it finds tools')}>
          <Segments
            label={t('How it finds tools')}
            choices={choicesFrom(toolModes).filter(({ value }) => modes.includes(value))}
            value={tools}
            onChange={setTools}
          />
          <p className="text-muted">{t(modeHelp[tools])}</p>
          {hasRules && tools !== 'each' && (
            <Notice
              tone="warn"
              message={t(
                'Tools get other names this way, so rules and hooks of {name} that name a tool do not match them.',
                { name },
              )}
            />
          )}
          {movable.length > 0 && (
            <SettingsGroup>
              <SwitchSetting
                label={t('Move its own servers here')}
                help={t(
                  '{list} will run through Gatehouse, under the same names. Disconnecting moves them back.',
                  { list: visible(listOf(movable)) },
                )}
                checked={moves}
                onChange={setMoves}
              />
            </SettingsGroup>
          )}
        </Section>
      )}
      <Section title={t('The edit')}>
        <Loaded query={{ ...preview, outcome: preview.outcome ?? preview.latest }}>
          {(edits) => <Edits edits={edits} />}
        </Loaded>
      </Section>
    </Dialog>
  )
}

function Edits({ edits }: { edits: FileEdit[] }): ReactNode {
  if (edits.length === 0) return <p className="text-muted">{t('No file needs to change.')}</p>
  return edits.map(({ file, diff }) => (
    <div key={file} className="space-y-1.5">
      <Code text={file} className="block font-semibold" />
      <Diff text={diff} />
    </div>
  ))
}
