import { type ReactNode, useId } from 'react'
import { Switch } from './switch.tsx'

export function SettingsGroup({ children }: { children: ReactNode }): ReactNode {
  return <div className="divide-y rounded-lg border">{children}</div>
}

interface SettingProps {
  label: string
  help?: string
  helpId?: string
  /** The control that a click on the label works. */
  controlId?: string
  children: ReactNode
}

export function Setting({ label, help, helpId, controlId, children }: SettingProps): ReactNode {
  return (
    <div className="flex items-center gap-4 px-3 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="font-medium">{controlId ? <label htmlFor={controlId}>{label}</label> : label}</p>
        {help && (
          <p id={helpId} className="text-xs text-muted">
            {help}
          </p>
        )}
      </div>
      {children}
    </div>
  )
}

interface SwitchSettingProps {
  label: string
  help: string
  checked: boolean
  onChange: (checked: boolean) => void
}

export function SwitchSetting({ help, ...control }: SwitchSettingProps): ReactNode {
  const helpId = useId()
  const controlId = useId()
  return (
    <Setting label={control.label} help={help} helpId={helpId} controlId={controlId}>
      <Switch id={controlId} describedBy={helpId} {...control} />
    </Setting>
  )
}
