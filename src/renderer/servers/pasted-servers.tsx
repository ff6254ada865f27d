import type { ReactNode } from 'react'
import type { Problem } from '#shared/errors.ts'
import type { PastedServer } from '#shared/servers.ts'
import { sayProblem, t } from '../i18n/translate.ts'
import { TextArea } from '../widgets/fields.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { ServerPreview } from './entry-report.tsx'

const example = 'npx -y @modelcontextprotocol/server-filesystem ~/notes'

interface PastedServersProps {
  text: string
  drafts: PastedServer[]
  /** Their names that other servers have. */
  taken: string[]
  problem: Problem | undefined
  onText: (text: string) => void
  onRename: (index: number, name: string) => void
}

export function PastedServers({
  text,
  drafts,
  taken,
  problem,
  onText,
  onRename,
}: PastedServersProps): ReactNode {
  return (
    <>
      <TextArea
        aria-label={t('JSON, TOML, a URL or a command line')}
        placeholder={`${t('JSON, TOML, a URL or a command line, such as')}\n${example}`}
        className="min-h-32 shrink-0 font-mono text-xs"
        value={text}
        onChange={onText}
      />
      {problem && <Notice tone="warn" {...sayProblem(problem)} />}
      {drafts.length > 0 && (
        <Section title={t('Found {count} [server|servers]', { count: drafts.length })}>
          {drafts.map((draft, index) => (
            <ServerPreview
              key={index}
              number={index + 1}
              name={draft.name}
              onRename={(renamed) => onRename(index, renamed)}
              warning={
                taken.includes(draft.name)
                  ? t('There is already a server named `{name}`.', { name: draft.name })
                  : undefined
              }
              report={draft}
            />
          ))}
        </Section>
      )}
    </>
  )
}
