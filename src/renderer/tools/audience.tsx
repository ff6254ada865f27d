import { AppWindow, Bot, CirclePause, EyeOff, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tool } from '#shared/tools.ts'
import { act } from '../host/bridge.ts'
import { type Label, t } from '../i18n/translate.ts'
import { Badge } from '../widgets/status.tsx'
import { Switch } from '../widgets/switch.tsx'
import { ChangeBadge } from './changes.tsx'

interface Audience {
  value: string
  label: Label
  icon: LucideIcon
  includes: (tool: Tool) => boolean
}

export const audiences: Audience[] = [
  { value: 'model', label: 'Model', icon: Bot, includes: isOfferedToModel },
  {
    value: 'app',
    label: 'App only',
    icon: EyeOff,
    includes: (tool) => tool.enabled && !tool.modelVisible && !tool.held && tool.rule?.decision !== 'deny',
  },
  { value: 'ui', label: 'UI', icon: AppWindow, includes: (tool) => tool.uiResourceUri !== undefined },
  { value: 'off', label: 'Disabled', icon: CirclePause, includes: (tool) => !tool.enabled },
]

export function isOfferedToModel({ enabled, modelVisible, held }: Tool): boolean {
  return enabled && modelVisible && !held
}

export function AudienceBadges({ tool }: { tool: Tool }): ReactNode {
  return (
    <span className="flex flex-wrap items-center gap-x-1.5 gap-y-0.5">
      {audiences
        .filter(({ includes }) => includes(tool))
        .map(({ value, icon, label }) => (
          <Badge key={value} icon={icon} label={t(label)} />
        ))}
      <ChangeBadge tool={tool} />
    </span>
  )
}

export function ToolSwitch({ tool: { id, enabled } }: { tool: Tool }): ReactNode {
  return (
    <Switch
      label={t('Enable {name}', { name: id })}
      checked={enabled}
      onChange={(on) => void act('tools.setEnabled', { tool: id, enabled: on })}
    />
  )
}
