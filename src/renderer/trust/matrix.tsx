import { clsx } from 'clsx'
import { Box, Ellipsis, Power, ShieldCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { pluginActions } from '../bulk/plugins.ts'
import { act } from '../host/bridge.ts'
import { t } from '../i18n/translate.ts'
import { kindLooks } from '../plugins/kinds.ts'
import { originLabel, originOf } from '../plugins/provenance.tsx'
import { RightsCell } from '../rights/cell.tsx'
import { Status } from '../widgets/status.tsx'
import { Switch } from '../widgets/switch.tsx'
import { type Column, Dash, Table } from '../widgets/table.tsx'
import { toneText } from '../widgets/tone.ts'
import { isRefused, lookOf, looks } from './access.ts'
import { showReview } from './review-dialog.tsx'

/** The kinds that most plugins have get a column each, and the others share one. */
const commonKinds = {
  skills: 'Skills',
  commands: 'Commands',
  agents: 'Agents',
  hooks: 'Hooks',
  mcpServers: 'MCP',
  lspServers: 'LSP',
  scripts: 'Scripts',
} as const

/** Where room is short, the plugin's name and what it can run matter more than these. */
const textKinds = new Set(['skills', 'commands', 'agents'])

const columns: Column<PluginStatus>[] = [
  {
    title: 'Enabled',
    icon: Power,
    className: 'w-11 @3xl:w-15 @4xl:w-20',
    cell: ({ id, name, enabled }) => (
      <Switch
        label={t('Enable {name}', { name })}
        checked={enabled}
        onChange={(on) => void act('plugins.setEnabled', { plugin: id, enabled: on })}
      />
    ),
  },
  {
    title: 'Trusted',
    icon: ShieldCheck,
    className: 'w-12 @3xl:w-16 @4xl:w-22',
    cell: (plugin) => (
      <Switch
        label={t('Trust {name}', { name: plugin.name })}
        checked={plugin.trusted}
        disabled={!plugin.trusted && isRefused(plugin)}
        onChange={(on) => (on ? showReview(plugin) : void act('plugins.revoke', { plugin: plugin.id }))}
      />
    ),
  },
  {
    title: 'Rights',
    icon: Box,
    className: 'w-8 @xl:w-22',
    cell: (plugin) => <RightsCell plugin={plugin} />,
  },
  ...(Object.keys(commonKinds) as (keyof typeof commonKinds)[]).map((kind) => ({
    title: commonKinds[kind],
    icon: kindLooks[kind].icon,
    className: clsx(
      kind === 'commands' ? 'w-9.5 @3xl:w-20 @4xl:w-24' : 'w-9.5 @3xl:w-13 @4xl:w-18',
      textKinds.has(kind) && '@max-xl:hidden',
    ),
    cell: (plugin: PluginStatus) => (
      <Cell components={plugin.components.filter((each) => each.kind === kind)} />
    ),
  })),
  {
    title: 'Other',
    icon: Ellipsis,
    className: 'w-9.5 @3xl:w-13 @4xl:w-18',
    cell: ({ components }) => <Cell components={components.filter(({ kind }) => !(kind in commonKinds))} />,
  },
]

export function Matrix({
  plugins,
  all,
  selected,
}: {
  plugins: PluginStatus[]
  /** Before any filter. */
  all: PluginStatus[]
  selected: PluginStatus | undefined
}): ReactNode {
  return (
    <>
      <Table
        label={t('Permissions')}
        rows={plugins}
        selected={selected}
        subject={{ title: t('Plugin'), name: ({ name }) => name, note: noteOf }}
        columns={columns}
        bulk={{ all, actions: pluginActions }}
      />
      <p className="flex gap-4 border-t px-5 py-2.5 text-xs">
        {looks.map((look) => (
          <Status key={look.label} {...look} />
        ))}
      </p>
    </>
  )
}

/** Whatever would make the row mislead comes before its origin. */
function noteOf(plugin: PluginStatus): string {
  const { changes, losesTo, update, bypassedBy, components } = plugin
  const [agent] = bypassedBy
  if (agent)
    return components.some(({ access }) => access === 'allowed')
      ? t('{agent} ignores these switches', { agent })
      : t('{agent} loads it anyway', { agent })
  if (losesTo) return t('Shadowed by {origin}', { origin: originLabel(losesTo.origin) })
  if (changes.length > 0) return t('Changed since trusted')
  return update ? t('Update to review') : originOf(plugin)
}

function Cell({ components }: Pick<PluginStatus, 'components'>): ReactNode {
  if (components.length === 0) return <Dash />
  return looks.map((look) => {
    const count = components.filter((component) => lookOf(component) === look).length
    const { icon: Icon, tone, label } = look
    return (
      count > 0 && (
        <span key={label} className={clsx('flex items-center gap-1 tabular-nums', toneText[tone])}>
          <Icon />
          {count} <span className="sr-only">{t(label).toLowerCase()}</span>
        </span>
      )
    )
  })
}
