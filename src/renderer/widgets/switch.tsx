import type { ReactNode } from 'react'
import { visible } from '#shared/text.ts'

interface SwitchProps {
  id?: string
  label: string
  checked: boolean
  disabled?: boolean
  describedBy?: string
  onChange: (checked: boolean) => void
}

export function Switch({ id, label, checked, disabled, describedBy, onChange }: SwitchProps): ReactNode {
  return (
    <button
      id={id}
      type="button"
      role="switch"
      aria-label={visible(label)}
      aria-describedby={describedBy}
      aria-checked={checked}
      disabled={disabled}
      onClick={() => onChange(!checked)}
      className="relative block h-4.5 w-8 shrink-0 rounded-full bg-track p-0.5 transition-colors before:absolute before:-inset-1.5 disabled:opacity-40 aria-checked:bg-accent"
    >
      <span className="block size-3.5 rounded-full bg-white shadow-sm in-aria-checked:translate-x-3.5 motion-safe:transition-transform" />
    </button>
  )
}
