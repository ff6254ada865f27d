import { clsx } from 'clsx'
import type { ComponentProps, ReactNode } from 'react'
import { visible } from '#shared/text.ts'

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'checked' | 'onChange'> {
  label: string
  checked: boolean | 'some'
  onChange: (checked: boolean, withShift: boolean) => void
}

export function Checkbox({ label, checked, onChange, className, ...input }: CheckboxProps): ReactNode {
  return (
    <input
      ref={(box) => {
        if (box) box.indeterminate = checked === 'some'
      }}
      type="checkbox"
      aria-label={visible(label)}
      checked={checked === true}
      onChange={({ target, nativeEvent }) => onChange(target.checked, (nativeEvent as MouseEvent).shiftKey)}
      className={clsx(
        'relative block size-3.5 shrink-0 accent-accent before:absolute before:-inset-2',
        className,
      )}
      {...input}
    />
  )
}
