import { type MouseEvent, type ReactNode, useTransition } from 'react'
import type { Account, ServerStatus } from '#shared/servers.ts'
import { act, bridge, reported } from '../host/bridge.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'
import { fromNow, useNow } from '../widgets/time.ts'
import { toast } from '../widgets/toasts.tsx'

export function SignInButton({ server }: { server: ServerStatus }): ReactNode {
  const task = useTask('servers.signIn', server.id)
  const input = { server: server.id }

  const waiting = task.running || server.signingIn

  function toggle({ detail: clicks }: MouseEvent): void {
    // The second click of a double click would land on what the first has turned the button into.
    if (clicks > 1) return
    if (!waiting) void task.run(input).then(reported)
    else if (task.running) task.cancel()
    // A sign-in that began elsewhere can only be ended by joining it.
    else bridge.start('servers.signIn', input).cancel()
  }

  return waiting ? (
    <Button small aria-label={t('Cancel sign-in')} onClick={toggle}>
      {t('Cancel')}
    </Button>
  ) : (
    <Button small variant="primary" onClick={toggle}>
      {t('Sign in')}
    </Button>
  )
}

export async function signOut({ id, name }: ServerStatus): Promise<void> {
  const outcome = await act('servers.signOut', { server: id })
  if (!outcome.ok) return
  const hint = outcome.value.revoked
    ? t('The server revoked the token.')
    : t('The token is gone from this computer, but the server did not confirm revoking it.')
  toast({
    tone: outcome.value.revoked ? 'good' : 'warn',
    message: t('Signed out of {name}.', { name }),
    hint,
  })
}

export function AccountSection({ server, account }: { server: ServerStatus; account: Account }): ReactNode {
  const now = useNow(30_000)
  const [busy, start] = useTransition()
  const { scopes, expiresAt, renews } = account

  return (
    <Section title={t('Account')}>
      <Facts
        facts={{
          Scopes: scopes.length > 0 ? <Code text={scopes.join(' ')} /> : t('None named'),
          Token: expiresAt
            ? t(expiresAt > now ? 'Expires {when}' : 'Expired {when}', { when: fromNow(expiresAt, now) })
            : t('No expiry given'),
          Renewal: renews ? t('Automatic') : t('By signing in again'),
        }}
      />
      <Button small busy={busy} onClick={() => start(() => signOut(server))}>
        {t('Sign out')}
      </Button>
    </Section>
  )
}
