import type { ReactNode } from 'react'
import type { Output } from '#shared/contract.ts'
import { descriptionOf } from '#shared/errors.ts'
import { listOf, say, sentences, t } from '../i18n/translate.ts'
import { Notice } from '../widgets/notice.tsx'

interface SecretsChoiceProps {
  found: Output<'servers.findSecrets'>
  keychain: boolean
  onChange: (keychain: boolean) => void
}

export function SecretsChoice({
  found: { variables, keychainProblem },
  keychain,
  onChange,
}: SecretsChoiceProps): ReactNode {
  const names = listOf(variables.map((name) => `\`${name}\``))
  const message = t('This holds {count} [secret|secrets]: {names}.', { count: variables.length, names })
  if (keychainProblem) {
    const hint = sentences(
      t('Secrets would be written into Grok’s config as plain text.'),
      say(descriptionOf(keychainProblem)),
    )
    return <Notice tone="warn" message={message} hint={hint} />
  }
  return (
    <Notice
      tone="warn"
      message={message}
      hint={t(
        'Grok’s config is plain text. With the keychain, the server is routed: Grok reaches it through Gatehouse, and never sees the secret.',
      )}
    >
      <label className="flex items-center gap-2 font-medium">
        <input type="checkbox" checked={keychain} onChange={({ target }) => onChange(target.checked)} />
        {t('Keep secrets in the keychain')}
      </label>
    </Notice>
  )
}
