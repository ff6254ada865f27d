import { Ban, Check, CircleHelp } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Decision, type Preset, type RuleChange, ruleFor, type ToolRule } from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { type Label, listOf, t } from '../i18n/translate.ts'
import { RouteButton } from '../servers/bypass.tsx'
import { Button } from '../widgets/button.tsx'
import { choicesFrom, Select } from '../widgets/fields.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Setting, SettingsGroup } from '../widgets/setting.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Note } from '../widgets/table.tsx'

export const decisionLooks: Record<Decision, Look> = {
  allow: { tone: 'quiet', icon: Check, label: 'Allow' },
  ask: { tone: 'warn', icon: CircleHelp, label: 'Ask' },
  deny: { tone: 'bad', icon: Ban, label: 'Deny' },
}

export const decisionLabels = { allow: 'Allow', ask: 'Ask', deny: 'Deny' } as const

export const presetLabels: Record<Preset, Label> = {
  'read-only': 'Read only',
  'ask-before-writes': 'Ask before writes',
  none: 'No rules',
}

function originOf(rule: ToolRule | undefined, id: string): string {
  if (!rule) return t('No rule')
  return rule.pattern === id ? t('Its own rule') : t('By {pattern}', { pattern: rule.pattern })
}

export function RuleCell({ tool: { id, otherIds, rule, enabled } }: { tool: Tool }): ReactNode {
  const { toolRules, agents } = useHost(({ workspace }) => workspace)
  const differing = agents.filter((agent) => ruleFor(toolRules, id, agent.id, otherIds)?.agent !== undefined)
  if (!enabled) return <Note text={t('Disabled')} />
  return (
    <>
      <Status {...decisionLooks[rule?.decision ?? 'allow']} />
      {(rule || differing.length > 0) && (
        <Note
          text={
            differing.length > 0
              ? t('Other in {agents}', { agents: listOf(differing.map(({ name }) => name)) })
              : originOf(rule, id)
          }
        />
      )}
    </>
  )
}

/** One tool's rule for everyone and for each agent, and its server's presets. */
export function ToolRules({ tool: { id, otherIds, server: serverId, readOnly } }: { tool: Tool }): ReactNode {
  const { toolRules, agents } = useHost(({ workspace }) => workspace)
  const server = useHost(({ servers }) => servers.find((each) => each.id === serverId))
  const callers = [
    { id: undefined, name: t('Every agent') },
    ...agents.filter((agent) => agent.connected || toolRules.some((rule) => rule.agent === agent.id)),
  ]
  return (
    <>
      {server?.bypassedBy?.length ? (
        <Notice
          tone="warn"
          message={t(
            'No rule holds in {agents}: an agent that loads a server by itself does not ask Gatehouse.',
            {
              agents: listOf(server.bypassedBy),
            },
          )}
        >
          <RouteButton server={server} />
        </Notice>
      ) : null}
      <SettingsGroup>
        {callers.map(({ id: agent, name }) => {
          const rule = ruleFor(toolRules, id, agent, otherIds)
          const own = rule?.pattern === id && rule.agent === agent ? rule.decision : 'unset'
          const decided = t(decisionLabels[rule?.decision ?? 'allow'])
          return (
            <Setting key={name} label={name} help={`${decided} · ${originOf(rule, id)}`}>
              <Select<RuleChange['decision']>
                aria-label={t('Rule for {name}', { name })}
                choices={choicesFrom({ unset: 'Inherit', ...decisionLabels })}
                value={own}
                onChange={(decision) => void act('tools.setRule', { pattern: id, agent, decision })}
              />
            </Setting>
          )
        })}
      </SettingsGroup>
      <Section title={t('All tools of {server}', { server: serverId })}>
        <div className="flex flex-wrap gap-2">
          {(Object.keys(presetLabels) as Preset[]).map((preset) => (
            <Button
              key={preset}
              small
              onClick={() => void act('tools.applyPreset', { server: serverId, preset })}
            >
              {t(presetLabels[preset])}
            </Button>
          ))}
        </div>
        <p className="text-xs text-muted">
          {t(
            'Each replaces the server’s general rules, going by its own word on which tools only read. Only “No rules” lifts the denial of a tool.',
          )}{' '}
          {readOnly ? t('It says that this one does.') : t('It does not say that of this one.')}
        </p>
      </Section>
    </>
  )
}
