import { clsx } from 'clsx'
import { ShieldOff, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { listRights, type Right } from '#shared/rights.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Dash } from '../widgets/table.tsx'
import { hasProcesses, rightIcons, rightLabel } from './looks.ts'
import { useRefusals } from './refusals.tsx'

/** A plugin's files, network and steering at a glance. */
export function RightsCell({ plugin }: { plugin: PluginStatus }): ReactNode {
  const { id, rights, trusted, outlook } = plugin
  const refusals = useRefusals({ kind: 'plugin', id })
  if (!hasProcesses(plugin) || !trusted) return <Dash />
  if (!rights || outlook.some(({ loads }) => loads))
    return (
      <span title={t('Full rights')} className="flex items-center gap-1 text-xs text-warn">
        <ShieldOff />
        <span className="@max-xl:sr-only">{t('Full rights')}</span>
      </span>
    )
  const given = (...accesses: Right['access'][]): Right[] =>
    listRights(rights).filter(({ access }) => accesses.includes(access))
  const groups = [
    {
      Icon: rightIcons[rights.write.length > 0 ? 'write' : 'read'],
      none: t('No files'),
      list: given('read', 'write'),
    },
    { Icon: rightIcons.hosts, none: t('No network'), list: given('hosts') },
    { Icon: rightIcons.steer, none: t('No steering'), list: given('steer') },
  ]
  return (
    <span className="relative flex w-fit items-center gap-1 @max-xl:flex-col @max-xl:gap-0.5">
      {groups.map(({ Icon, none, list }) => {
        const label = list.length > 0 ? listOf(list.map(rightLabel)) : none
        return (
          <span key={none} title={label} className={clsx(list.length > 0 ? 'text-accent' : 'opacity-25')}>
            <Icon />
            <span className="sr-only">{label}</span>
          </span>
        )
      })}
      {refusals.length > 0 && (
        <span title={t('The sandbox refused something')} className="text-warn @max-xl:hidden">
          <TriangleAlert />
          <span className="sr-only">{t('The sandbox refused something')}</span>
        </span>
      )}
    </span>
  )
}
