import { Ban, CircleCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { stringifyExact } from '#shared/exact-json.ts'
import { visible } from '#shared/text.ts'
import type { Content, ResourceContents, ToolResult } from '#shared/tools.ts'
import { t } from '../i18n/translate.ts'
import { CodeBlock } from '../widgets/code-block.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Link } from '../widgets/link.tsx'
import { Section } from '../widgets/section.tsx'
import { fileSize } from '../widgets/size.ts'
import { Status } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'

export function ResultView({ result }: { result: ToolResult }): ReactNode {
  const { content, structuredContent, isError } = result
  const status = isError ? (
    <Status tone="bad" icon={Ban} label="The tool reported an error" />
  ) : (
    <Status tone="good" icon={CircleCheck} label="Done" />
  )
  return (
    <Section title={t('Result')} aside={<output>{status}</output>}>
      {content.map((part, index) => (
        <ContentView key={index} content={part} />
      ))}
      {structuredContent !== undefined && (
        <Disclosure summary={t('Structured content')} defaultOpen={content.length === 0}>
          <CodeBlock text={stringifyExact(structuredContent, 2)} />
        </Disclosure>
      )}
      {content.length === 0 && structuredContent === undefined && (
        <p className="text-muted">{t('It returned nothing.')}</p>
      )}
    </Section>
  )
}

export function ContentView({ content }: { content: Content }): ReactNode {
  switch (content.type) {
    case 'text':
      return <CodeBlock text={content.text} />
    case 'image':
    case 'audio':
      return <Binary data={content.data} mimeType={content.mimeType} />
    case 'resource':
      return <ResourceView resource={content.resource} />
    case 'resource_link':
      return (
        <div className="rounded-lg border p-2.5">
          <p className="font-medium wrap-anywhere">{visible(content.name)}</p>
          <Link url={content.uri} />
        </div>
      )
  }
}

export function ResourceView({
  resource: { uri, mimeType, text, blob },
}: {
  resource: ResourceContents
}): ReactNode {
  return (
    <div className="space-y-1">
      <Code text={uri} className="block text-muted" />
      {typeof blob === 'string' ? (
        <Binary data={blob} mimeType={mimeType ?? undefined} />
      ) : (
        <CodeBlock text={text ?? ''} />
      )}
    </div>
  )
}

function Binary({
  data,
  mimeType = 'application/octet-stream',
}: {
  data: string
  mimeType?: string
}): ReactNode {
  const [, family] = /^(image|audio)\/[\w.+-]+$/.exec(mimeType) ?? []
  const source = `data:${mimeType};base64,${data}`
  if (family === 'image')
    return (
      <img
        src={source}
        alt={t('Returned as {type}', { type: mimeType })}
        className="max-w-full rounded-lg border"
      />
    )
  // oxlint-disable-next-line jsx-a11y/media-has-caption -- the protocol carries no captions
  if (family === 'audio') return <audio controls src={source} className="w-full" />
  return (
    <p className="rounded-lg border p-2.5 text-muted">
      {fileSize(Math.floor(data.length * 0.75))} · {visible(mimeType)}
    </p>
  )
}
