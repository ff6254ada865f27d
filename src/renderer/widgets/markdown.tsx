import type { ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { Link } from './link.tsx'
import { isAffordable } from './markdown-cost.ts'

const components: Components = {
  // A document's headings rank below those of the panel that shows it.
  h1: 'h4',
  h2: 'h4',
  h3: 'h5',
  h4: 'h5',
  h6: 'h5',
  a: ({ href = '', children }) => <Link url={href}>{children}</Link>,
  img: ({ alt }) => <span className="text-muted">[{visible(alt || t('Image'))}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
}

interface SyntaxNode {
  value?: string
  children?: SyntaxNode[]
}

/** Runs after parsing, since an entity such as `&#x202E;` only then becomes a hidden character. */
function reveal(node: SyntaxNode): void {
  node.value &&= visible(node.value)
  node.children?.forEach(reveal)
}

export function Markdown({ text }: { text: string }): ReactNode {
  if (!isAffordable(text)) return <div className="markdown whitespace-pre-wrap">{visible(text)}</div>
  return (
    <div className="markdown">
      <ReactMarkdown
        skipHtml
        remarkPlugins={[remarkGfm]}
        rehypePlugins={[() => reveal]}
        components={components}
      >
        {text}
      </ReactMarkdown>
    </div>
  )
}
