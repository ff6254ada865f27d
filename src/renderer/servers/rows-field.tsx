import { Plus, X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { flushSync } from 'react-dom'
import { t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { TextBox } from './text-box.tsx'

interface RowsFieldProps {
  label: string
  noun: string
  /** The placeholder of each input in a row. */
  parts: string[]
  value: string[][]
  onChange: (rows: string[][]) => void
}

export function RowsField({ label, noun, parts, value: rows, onChange }: RowsFieldProps): ReactNode {
  const fieldset = useRef<HTMLFieldSetElement>(null)

  function add(): void {
    flushSync(() => onChange([...rows, parts.map(() => '')]))
    fieldset.current?.querySelectorAll('textarea')[rows.length * parts.length]?.focus()
  }

  return (
    <fieldset ref={fieldset} className="min-w-0 space-y-1.5">
      <legend className="mb-1 font-medium">{label}</legend>
      {rows.map((row, index) => (
        <div key={index} className="flex items-start gap-1.5">
          {parts.map((part, column) => (
            <TextBox
              key={part}
              aria-label={t('{part} of {noun} {number}', { part, noun, number: index + 1 })}
              placeholder={part}
              value={row[column] ?? ''}
              onChange={(text) => onChange(rows.with(index, row.with(column, text)))}
            />
          ))}
          <IconButton
            icon={X}
            label={t('Remove {noun} {number}', { noun, number: index + 1 })}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button small icon={Plus} onClick={add}>
        {t('Add {noun}', { noun })}
      </Button>
    </fieldset>
  )
}
