import type { ReactNode } from 'react'
import type { Problem } from '#shared/errors.ts'
import type { ServerDraft } from '#shared/servers.ts'
import { sayProblem, t } from '../i18n/translate.ts'
import { TextArea, TextInput } from '../widgets/fields.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'

const example = 'npx -y @modelcontextprotocol/server-filesystem ~/notes'

interface PastedServersProps {
  text: string
  drafts: ServerDraft[]
  problem: Problem | undefined
  onText: (text: string) => void
  onRename: (index: number, name: string) => void
}

export function PastedServers({ text, drafts, problem, onText, onRename }: PastedServersProps): ReactNode {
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
          {drafts.map(({ name, settings: { url, command, args = [] } }, index) => (
            <div key={index} className="grid grid-cols-[10rem_minmax(0,1fr)] items-center gap-3">
              <TextInput
                aria-label={t('Name of server {number}', { number: index + 1 })}
                required
                value={name}
                onChange={(renamed) => onRename(index, renamed)}
              />
              <Code text={url ?? [command, ...args].join(' ')} className="text-muted" />
            </div>
          ))}
        </Section>
      )}
    </>
  )
}
