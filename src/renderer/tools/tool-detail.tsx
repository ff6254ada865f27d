import type { ReactNode } from 'react'
import { stringifyExact } from '#shared/exact-json.ts'
import type { Tool } from '#shared/tools.ts'
import { t } from '../i18n/translate.ts'
import { CodeBlock } from '../widgets/code-block.tsx'
import { Detail, DetailTabs } from '../widgets/detail.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Code, Prose } from '../widgets/text.tsx'
import { AudienceBadges } from './audience.tsx'
import { Playground } from './playground.tsx'
import { ToolRules } from './rules.tsx'

export function ToolDetail({ tool }: { tool: Tool }): ReactNode {
  return (
    <Detail title={tool.title ?? tool.name} tag={tool.server} description={tool.description}>
      <DetailTabs
        tabs={{
          Playground: <Playground tool={tool} />,
          Rules: <ToolRules tool={tool} />,
          Definition: <Definition tool={tool} />,
        }}
      />
    </Detail>
  )
}

function Definition({ tool }: { tool: Tool }): ReactNode {
  return (
    <>
      <Facts
        facts={{
          Id: <Code text={tool.id} />,
          Audience: <AudienceBadges tool={tool} />,
          UI: tool.uiResourceUri && <Code text={tool.uiResourceUri} />,
          Cost: t('About {count} [token|tokens]', { count: tool.tokens }),
        }}
      />
      <Section title={t('Description')}>
        <Prose text={tool.description || t('None given.')} className="block" />
      </Section>
      <Section title={t('Input schema')}>
        <CodeBlock text={stringifyExact(tool.inputSchema, 2)} />
      </Section>
    </>
  )
}
