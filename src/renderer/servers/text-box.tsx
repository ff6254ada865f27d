import { clsx } from 'clsx'
import type { ComponentProps, KeyboardEvent, ReactNode } from 'react'
import { TextArea } from '../widgets/fields.tsx'

/**
 * Looks and acts like an input until its value has several lines, which an input would join. Shift+Enter begins a
 * second line.
 */
export function TextBox({
  value,
  onChange,
  className,
  ...textarea
}: ComponentProps<typeof TextArea>): ReactNode {
  function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing || value.includes('\n'))
      return
    event.preventDefault()
    event.currentTarget.form?.requestSubmit()
  }

  return (
    <TextArea
      rows={1}
      className={clsx('font-mono text-xs leading-4.5 break-all', className)}
      value={value}
      // The browser gives every line end as LF.
      onChange={(text) => onChange(value.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text)}
      onKeyDown={submitOnEnter}
      {...textarea}
    />
  )
}
