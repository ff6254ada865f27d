import type { ReactNode } from 'react'
import type { Connection, Hold, ServerStatus } from '#shared/servers.ts'
import { type Label, t } from '../i18n/translate.ts'
import type { Holder } from '../rights/draft.ts'
import { useRefusals } from '../rights/refusals.tsx'
import { Status } from '../widgets/status.tsx'
import { Note } from '../widgets/table.tsx'
import { useNow } from '../widgets/time.ts'
import { lookOf } from './states.ts'

type Retry = NonNullable<Extract<Connection, { state: 'unavailable' }>['retry']>

const holdNotes: Record<Hold['kind'], Label | undefined> = {
  off: undefined,
  plugin: 'Held by its plugin',
  project: 'Waits for your review',
  folder: 'Needs a trusted folder',
  import: 'Not imported',
  unconfigured: 'Needs setting up',
  policy: 'Blocked by policy',
}

export function StateCell({ server }: { server: ServerStatus }): ReactNode {
  const { connection } = server
  const retry = connection.state === 'unavailable' ? connection.retry : undefined
  const refusals = useRefusals(holderOf(server))
  const note = refusals.length > 0 ? 'Refused by its sandbox' : noteOf(server)
  return (
    <>
      <Status {...lookOf(connection)} />
      {retry ? <Countdown key={retry.at} {...retry} /> : note && <Note text={t(note)} />}
    </>
  )
}

function holderOf({ id, source: { pluginId } }: ServerStatus): Holder {
  return pluginId === undefined ? { kind: 'server', id } : { kind: 'plugin', id: pluginId }
}

function noteOf({ connection, account, signingIn, copiedIn }: ServerStatus): Label | undefined {
  if (signingIn) return 'Waiting for browser'
  if (connection.state === 'disabled' && copiedIn?.length) return 'An agent still runs it'
  if (connection.state === 'disabled') return holdNotes[connection.hold.kind]
  if (connection.state === 'unavailable') return 'Not retrying'
  return connection.state === 'ready' && account ? 'Signed in' : undefined
}

function Countdown({ at, attempt, of }: Retry): ReactNode {
  const seconds = Math.ceil((at - useNow(500)) / 1000)
  const which = of ? t('Retry {attempt} of {of}', { attempt, of }) : t('Retry {attempt}', { attempt })
  return (
    <Note
      text={seconds > 0 ? t('{which} in {seconds} s', { which, seconds }) : t('{which} now', { which })}
    />
  )
}
