import { type ReactNode, useState } from 'react'
import { type Cost, type Costs, howEstimated, type Usage, usualDays } from '#shared/costs.ts'
import { visible } from '#shared/text.ts'
import { act } from '../host/bridge.ts'
import { useBatch } from '../host/use-batch.ts'
import { listOf, sayReason, sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Failures } from '../widgets/failures.tsx'
import { Select } from '../widgets/fields.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Section } from '../widgets/section.tsx'
import { Segments } from '../widgets/segments.tsx'
import { Switch } from '../widgets/switch.tsx'
import { Code } from '../widgets/text.tsx'
import { dayOf, timeOfDay } from '../widgets/time.ts'
import { formatTokens, useCosts } from './use-costs.ts'

const periods = [7, usualDays, 90]
const modeLabels = { search: 'Search mode', all: 'Every tool listed', each: 'Every tool listed' } as const

export function showCosts(): void {
  showDialog((close) => <CostsDialog onClose={close} />)
}

function CostsDialog({ onClose }: Closable): ReactNode {
  const [days, setDays] = useState(usualDays)
  const [shown, setShown] = useState<'all' | 'unused'>('all')
  const { latest, reload } = useCosts(days)
  return (
    <Dialog size="large" title={t('What it costs the model')} description={t(howEstimated)} onClose={onClose}>
      <div className="flex items-center justify-between gap-2">
        <Segments
          label={t('Show')}
          choices={[
            { value: 'all', label: t('Everything') },
            { value: 'unused', label: t('Unused') },
          ]}
          value={shown}
          onChange={setShown}
        />
        <Select
          aria-label={t('Period')}
          choices={periods.map((count) => ({
            value: String(count),
            label: t('Use in the last {count} days', { count }),
          }))}
          value={String(days)}
          onChange={(chosen) => setDays(Number(chosen))}
        />
      </div>
      <Loaded query={{ outcome: latest, reload }}>
        {(costs) => <Estimates key={shown} costs={costs} onlyUnused={shown === 'unused'} />}
      </Loaded>
    </Dialog>
  )
}

function Estimates({ costs, onlyUnused }: { costs: Costs; onlyUnused: boolean }): ReactNode {
  const { since } = costs
  const isListed = ({ usage, unusedTools = [] }: Partial<Costs['servers'][number]>): boolean =>
    !onlyUnused || usage?.state === 'unused' || unusedTools.length > 0
  const agents = useSteadyRows(costs.agents, isListed)
  const profiles = useSteadyRows(costs.profiles, isListed)
  const plugins = useSteadyRows(costs.plugins, isListed)
  const servers = useSteadyRows(costs.servers, isListed)
  const uncounted = [...new Set([...costs.agents, ...costs.servers].flatMap((each) => each.uncounted))]
  return (
    <>
      <Group title={t('Agents')}>
        {agents.map((agent) => (
          <Row
            key={agent.id}
            cost={agent}
            note={listOf([
              t(modeLabels[agent.mode]),
              agent.profile && t('profile {name}', { name: agent.profile }),
            ])}
          />
        ))}
      </Group>
      <Group title={t('Profiles')}>
        {profiles.map((profile) => (
          <Row
            key={profile.id}
            cost={profile}
            note={t('{tokens} in search mode', { tokens: formatTokens({ tokens: profile.searchTokens }) })}
          />
        ))}
      </Group>
      <Group title={t('Plugins')}>
        {plugins.map((plugin) => (
          <SwitchableRow
            key={plugin.id}
            cost={plugin}
            onSwitch={(enabled) => act('plugins.setEnabled', { plugin: plugin.id, enabled })}
          />
        ))}
      </Group>
      <Group title={t('Servers')}>
        {servers.map((server) => (
          <SwitchableRow
            key={server.id}
            cost={server}
            onSwitch={(enabled) => act('servers.setEnabled', { server: server.id, enabled })}
          >
            {server.usage.state !== 'unused' && server.unusedTools.length > 0 && (
              <UnusedTools server={server} />
            )}
          </SwitchableRow>
        ))}
      </Group>
      <p className="text-xs text-muted">
        {sentences(
          plugins.length + servers.length === 0 &&
            (onlyUnused ? t('Nothing is known to be unused.') : t('There is no plugin or server yet.')),
          since !== undefined &&
            t('Use is what Activity has recorded since {moment}.', { moment: momentOf(since) }),
          uncounted.length > 0 &&
            t('+ leaves out {list}, whose tools are not known.', { list: visible(listOf(uncounted)) }),
        )}
      </p>
    </>
  )
}

/** The dearest first. A row that has been listed keeps its place, so that it does not leave the pointer when switched. */
function useSteadyRows<Item extends Cost>(items: readonly Item[], isListed: (item: Item) => boolean): Item[] {
  const [order, setOrder] = useState<string[]>([])
  const added = items.filter((item) => isListed(item) && !order.includes(item.id))
  if (added.length > 0)
    setOrder([...order, ...added.toSorted((a, b) => b.tokens - a.tokens).map(({ id }) => id)])
  return order.flatMap((id) => items.find((item) => item.id === id) ?? [])
}

function momentOf(at: number): string {
  return `${dayOf(at)} ${timeOfDay(at)}`
}

function describeUsage(usage: Usage): string {
  if (usage.state === 'used')
    return t('Used {count} [time|times], last on {day}', { count: usage.count, day: dayOf(usage.lastAt) })
  if (usage.state === 'unused') return t('Unused since {moment}', { moment: momentOf(usage.since) })
  return usage.state === 'off' ? t('Not running') : sentences(t('Its use is not known.'), sayReason(usage))
}

function Group({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  return (
    children.length > 0 && (
      <Section title={title} aside={<span className="pr-15">{t('Tokens')}</span>}>
        <ul aria-label={title} className="divide-y rounded-lg border">
          {children}
        </ul>
      </Section>
    )
  )
}

interface RowProps {
  cost: Cost
  note: ReactNode
  control?: ReactNode
  children?: ReactNode
}

function Row({ cost, note, control, children }: RowProps): ReactNode {
  return (
    <li className="px-3 py-2">
      <div className="flex items-center gap-4">
        <div className="min-w-0 flex-1">
          <p className="font-medium wrap-anywhere">{visible(cost.name)}</p>
          <p className="text-xs text-muted">{note}</p>
        </div>
        <p className="tabular-nums">{formatTokens(cost)}</p>
        <div className="w-8">{control}</div>
      </div>
      {children}
    </li>
  )
}

interface SwitchableRowProps {
  cost: Costs['plugins'][number]
  onSwitch: (enabled: boolean) => unknown
  children?: ReactNode
}

function SwitchableRow({ cost, onSwitch, children }: SwitchableRowProps): ReactNode {
  const { id, enabled, usage } = cost
  return (
    <Row
      cost={{ ...cost, name: id }}
      note={
        <span className={usage.state === 'unused' ? 'font-medium text-warn' : ''}>
          {describeUsage(usage)}
        </span>
      }
      control={<Switch label={t('Enable {name}', { name: id })} checked={enabled} onChange={onSwitch} />}
    >
      {children}
    </Row>
  )
}

function UnusedTools({
  server: { unusedTools, toolCount },
}: {
  server: Costs['servers'][number]
}): ReactNode {
  const batch = useBatch()
  const tokens = unusedTools.reduce((total, tool) => total + tool.tokens, 0)
  const switchOff = (tools: typeof unusedTools): void => {
    batch.reset()
    void batch.run('tools.setEnabled', tools, ({ id }) => ({ tool: id, enabled: false }))
  }
  const summary = t('{count} of {total} [tool|tools] had no calls: {tokens}', {
    count: unusedTools.length,
    total: toolCount,
    tokens: formatTokens({ tokens }),
  })
  return (
    <Disclosure summary={<span className="pt-0.5 text-xs font-normal">{summary}</span>}>
      <ul className="space-y-1.5 pl-5">
        {unusedTools.map((tool) => (
          <li key={tool.id} className="flex items-center gap-4">
            <Code text={tool.id} className="flex-1" />
            <span className="text-muted tabular-nums">{formatTokens(tool)}</span>
            <Switch
              checked
              label={t('Enable {name}', { name: tool.id })}
              onChange={() => switchOff([tool])}
            />
          </li>
        ))}
      </ul>
      <Failures failures={batch.failures} />
      <Button small className="ml-5" busy={batch.running} onClick={() => switchOff(unusedTools)}>
        {t('Switch all of these off')}
      </Button>
    </Disclosure>
  )
}
