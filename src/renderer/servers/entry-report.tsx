import { ArrowRightLeft, Check, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { EntryReport, FieldReport } from '#shared/servers.ts'
import { sayReason, t } from '../i18n/translate.ts'
import { TextInput } from '../widgets/fields.tsx'
import { Warnings } from '../widgets/notice.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Code, Prose } from '../widgets/text.tsx'

const fateLooks: Record<FieldReport['fate'], Look> = {
  kept: { tone: 'quiet', icon: Check, label: 'Kept' },
  translated: { tone: 'quiet', icon: ArrowRightLeft, label: 'Translated' },
  'left-out': { tone: 'warn', icon: TriangleAlert, label: 'Left out' },
}

interface ServerPreviewProps {
  number: number
  name: string
  onRename: (name: string) => void
  /** What is wrong with the name, or why it was changed. */
  warning?: string
  report: EntryReport
}

/** One server that is about to be added: its name, which can be changed, and what becomes of each field. */
export function ServerPreview({ number, name, onRename, warning, report }: ServerPreviewProps): ReactNode {
  const { target, fields, notes } = report
  return (
    <fieldset
      aria-label={t('Server {number}', { number })}
      className="min-w-0 space-y-2 rounded-lg border p-3"
    >
      <div className="grid grid-cols-[10rem_minmax(0,1fr)] items-center gap-3">
        <TextInput
          aria-label={t('Name of server {number}', { number })}
          required
          value={name}
          onChange={onRename}
        />
        <Code text={target} className="text-muted" />
      </div>
      <Warnings warnings={warning ? [warning] : []} />
      <ul className="space-y-1 text-xs">
        {fields.map(({ key, fate, note }) => (
          <li key={key} className="grid grid-cols-[10rem_5.5rem_minmax(0,1fr)] items-start gap-3">
            <Code text={key} />
            <Status {...fateLooks[fate]} />
            {note && <Prose text={sayReason(note)} className="text-muted" />}
          </li>
        ))}
      </ul>
      {notes.map((note) => (
        <Prose key={note.reason} text={sayReason(note)} className="block text-xs text-muted" />
      ))}
    </fieldset>
  )
}
