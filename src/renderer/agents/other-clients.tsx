import { KeyRound } from 'lucide-react'
import type { ReactNode } from 'react'
import type { GatewayStatus } from '#shared/agents.ts'
import { act } from '../host/bridge.ts'
import { useQuery } from '../host/use-query.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { CodeBlock } from '../widgets/code-block.tsx'
import { CopyButton } from '../widgets/copy-button.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'
import { toast } from '../widgets/toasts.tsx'

export function OtherClients(): ReactNode {
  const snippet = useQuery('agents.snippet', {})
  const gateway = useQuery('gateway.status', {})
  return (
    <Detail
      title={t('Any other client')}
      description={t('Any MCP client can use your servers and their sign-ins.')}
    >
      <DetailBody>
        <Section title={t('Paste into its config')}>
          <Loaded query={snippet}>
            {(text) => (
              <>
                <CodeBlock text={text} />
                <CopyButton label={t('Copy snippet')} text={text} />
              </>
            )}
          </Loaded>
        </Section>
        <Section title={t('Or connect over HTTP')}>
          <Loaded query={gateway}>{(status) => <Gateway {...status} />}</Loaded>
        </Section>
      </DetailBody>
    </Detail>
  )
}

export async function copyToken(): Promise<void> {
  if ((await act('desktop.copyGatewayToken', {})).ok) toast({ tone: 'good', message: t('Copied.') })
}

function Gateway({ url, tokenFile, problem }: GatewayStatus): ReactNode {
  if (!url)
    return problem ? (
      <ProblemNotice problem={problem} />
    ) : (
      <p className="text-muted">{t('The gateway is not listening.')}</p>
    )
  return (
    <>
      <ProblemNotice problem={problem} />
      <Facts facts={{ Address: <Code text={url} />, 'Token file': <Code text={tokenFile} /> }} />
      <p className="text-xs text-muted">
        {t('It answers only on this computer, and only to a client that sends the token as a bearer token.')}
      </p>
      <div className="flex flex-wrap gap-2">
        <CopyButton label={t('Copy address')} text={url} />
        <Button small icon={KeyRound} onClick={() => void copyToken()}>
          {t('Copy token')}
        </Button>
      </div>
    </>
  )
}
