import { Plus, X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { flushSync } from 'react-dom'
import { type Label, t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import type { NameFault } from './form-values.ts'
import { TextBox } from './text-box.tsx'

interface RowsFieldProps {
  label: string
  noun: string
  /** The placeholder of each input in a row. */
  parts: string[]
  /** By row. A form is not submitted while it has one. */
  faults?: (NameFault | undefined)[]
  value: string[][]
  onChange: (rows: string[][]) => void
}

const faultLabels: Record<NameFault, Label> = {
  blank: 'Give this value a name, or remove its row.',
  repeated: 'An earlier row has this name. Rename or remove one of them.',
}

export function RowsField({
  label,
  noun,
  parts,
  faults = [],
  value: rows,
  onChange,
}: RowsFieldProps): ReactNode {
  const fieldset = useRef<HTMLFieldSetElement>(null)
  const messages = faults.map((fault) => fault && t(faultLabels[fault]))

  function add(): void {
    flushSync(() => onChange([...rows, parts.map(() => '')]))
    fieldset.current?.querySelectorAll('textarea')[rows.length * parts.length]?.focus()
  }

  return (
    <fieldset ref={fieldset} className="min-w-0 space-y-1.5">
      <legend className="mb-1 font-medium">{label}</legend>
      {rows.map((row, index) => (
        <div key={index} className="space-y-1">
          <div className="flex items-start gap-1.5">
            {parts.map((part, column) => (
              <TextBox
                key={part}
                aria-label={t('{part} of {noun} {number}', { part, noun, number: index + 1 })}
                ref={(box) => box?.setCustomValidity((column === 0 && messages[index]) || '')}
                aria-invalid={column === 0 && messages[index] !== undefined}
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
          {messages[index] && <p className="text-xs text-bad">{messages[index]}</p>}
        </div>
      ))}
      <Button small icon={Plus} onClick={add}>
        {t('Add {noun}', { noun })}
      </Button>
    </fieldset>
  )
}
