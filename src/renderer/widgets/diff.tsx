import { clsx } from 'clsx'
import { type ReactNode, useState } from 'react'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { Button } from './button.tsx'

const pageLength = 1000
const lineStyles: Record<string, string> = { '+': 'bg-good/12', '-': 'bg-bad/12', '@': 'text-muted' }

export function Diff({ text }: { text: string }): ReactNode {
  const [length, setLength] = useState(pageLength)
  const lines = withoutFileNames(text.replace(/\n$/, '').split('\n'))
  return (
    <>
      <pre className="rounded-lg border bg-sunken py-1.5 text-xs wrap-anywhere whitespace-pre-wrap">
        {lines.slice(0, length).map((line, index) => (
          <span key={index} className={clsx('block px-2.5', lineStyles[line.charAt(0)])}>
            {visible(line) || ' '}
          </span>
        ))}
      </pre>
      {lines.length > length && (
        <Button small onClick={() => setLength(length + pageLength)}>
          {t('Show more ({count} [line|lines] left)', { count: lines.length - length })}
        </Button>
      )}
    </>
  )
}

/** A patch begins by repeating the file's name. A note before that, as on a change of mode, stays. */
function withoutFileNames(lines: string[]): string[] {
  const hunk = lines.findIndex((line) => /^@@ -\d/.test(line))
  if (!lines[hunk - 1]?.startsWith('+++ ')) return lines
  const notes = lines.slice(0, hunk - 2)
  return [...(notes.at(-1)?.startsWith('===') ? [] : notes), ...lines.slice(hunk)]
}
