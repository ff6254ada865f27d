import type { ServerCapabilities, Tool } from '@modelcontextprotocol/client'
import { GatehouseError, messageOf, type Problem } from '#shared/errors.ts'
import { because, msg, reasonOf, type Translatable, type Wording } from '#shared/i18n/translatable.ts'
import type { Connection, Hold } from '#shared/servers.ts'
import { grouped } from '#shared/text.ts'
import type { ServerSpec } from '../scope/server-spec.ts'
import type { Link } from './link.ts'
import type { Lists } from './lists.ts'
import type { Session } from './session.ts'

type Ready = Extract<Connection, { state: 'ready' }>
type Unavailable = Extract<Connection, { state: 'unavailable' }>

/** What a server said of itself when it last ran. */
export interface Description {
  connection: Omit<Ready, 'idle'>
  capabilities?: ServerCapabilities
  tools: readonly Tool[]
  /** Kept only for an on-demand server, so that listing them again need not start it. */
  lists: Partial<Lists>
}

/**
 *   unstarted ─→ starting ─→ running ─→ asleep ─→ waking ─→ running
 *       └─→ recalling ─→ asleep, or starting if nothing is remembered
 *
 * Any state with a session can lead to `failed`, which a retry leaves for `starting`. A change of the files can
 * lead from any state to `held`, to `failed`, or back to the beginning.
 */
export type InstanceState =
  /** It may run, and nobody has needed it yet. `note` is for the timeline, once somebody does. */
  | { name: 'unstarted'; note: Wording }
  /** An on-demand server's description is being read from disk. */
  | { name: 'recalling' }
  | { name: 'starting'; session: Session }
  | { name: 'running'; session: Session; link: Link; description: Description }
  /** An on-demand server without a process. It shows as Ready, so that its tools do not come and go. */
  | { name: 'asleep'; description: Description }
  | { name: 'waking'; session: Session; description: Description }
  | { name: 'failed'; cause: Problem; retry?: Unavailable['retry'] }
  | { name: 'held'; hold: Hold }

export function sessionOf(state: InstanceState): Session | undefined {
  return 'session' in state ? state.session : undefined
}

export function descriptionIn(state: InstanceState): Description | undefined {
  return 'description' in state ? state.description : undefined
}

export function readyNote({ tools }: Description): Translatable {
  return msg('Ready with {count} [tool|tools]', { count: grouped(tools.length) })
}

/** How a state looks from outside. */
export function connectionOf(
  state: InstanceState,
  { accepted, holdChanges }: ServerSpec['toolRules'],
): Connection {
  if (state.name === 'held') return { state: 'disabled', hold: state.hold }
  if (state.name === 'failed') {
    const { cause, retry } = state
    return cause.code === 'needs-auth'
      ? { state: 'needs-auth', ...because(messageOf(cause)) }
      : { state: 'unavailable', cause, retry }
  }
  if (!('description' in state)) return { state: 'initializing' }
  const { connection } = state.description
  // Every endpoint reads the instructions from the connection, so this is the one place that holds them back.
  const changed = accepted.instructions !== undefined && accepted.instructions !== connection.instructions
  return {
    ...connection,
    instructions: holdChanges && changed ? undefined : connection.instructions,
    ...(state.name !== 'running' && { idle: true }),
  }
}

/** Whether it would run if only the caller's folder were trusted. */
export function needsFolder(connection: Connection): boolean {
  return connection.state === 'disabled' && connection.hold.kind === 'folder'
}

export function whyNotReady(connection: Connection, { id, name }: ServerSpec['identity']): GatehouseError {
  switch (connection.state) {
    case 'needs-auth':
      return new GatehouseError(
        'needs-auth',
        msg('`{name}` needs sign-in. {reason}', { name, reason: reasonOf(connection) }),
        msg('Run `gatehouse mcp login {id}`.', { id }),
      )
    case 'unavailable':
      return GatehouseError.from(connection.cause)
    case 'disabled':
      return new GatehouseError(
        'refused',
        msg('`{name}` is disabled. {reason}', { name, reason: reasonOf(connection.hold) }),
      )
    default:
      return new GatehouseError(
        'unavailable',
        msg('`{name}` is still starting.', { name }),
        'Try again in a moment.',
      )
  }
}
