import { isDeepStrictEqual } from 'node:util'
import type { Tool } from '@modelcontextprotocol/client'
import { because, type Wording } from '#shared/i18n/translatable.ts'
import type { Connection, ServerStatus } from '#shared/servers.ts'
import type { ServerSpec } from '../scope/server-spec.ts'
import { connectionOf, descriptionIn, type InstanceState } from './instance-state.ts'

const keptTransitions = 100

export type Change = 'status' | 'tools' | 'log' | 'resources' | 'prompts'

/** What others see of an instance. Each part stays the same object until it differs, and only then is announced. */
export class InstanceStatus {
  readonly timeline: ServerStatus['timeline'] = []
  connection: Connection = { state: 'initializing' }
  tools: readonly Tool[] = []
  /** As the server gave them, before anything is held back. */
  instructions: string | undefined
  readonly #announce: (change: Change) => void

  constructor(announce: (change: Change) => void) {
    this.#announce = announce
  }

  show(state: InstanceState, rules: ServerSpec['toolRules']): void {
    const before = { connection: this.connection, tools: this.tools, instructions: this.instructions }
    const description = descriptionIn(state)
    const [connection, tools] = [connectionOf(state, rules), description?.tools ?? []]
    this.instructions = description?.connection.instructions
    if (!isDeepStrictEqual(tools, before.tools)) {
      this.tools = tools
      this.#announce('tools')
    }
    if (connection.state !== 'ready' || !isDeepStrictEqual(connection, before.connection))
      this.connection = connection
    // The status also counts the tools that are offered, and those that are missing.
    const sameNames =
      tools.length === before.tools.length && tools.every(({ name }, at) => name === before.tools[at]?.name)
    if (this.connection !== before.connection || !sameNames || this.instructions !== before.instructions)
      this.#announce('status')
  }

  addToTimeline(at: number, wording: Wording): void {
    const { reason: note, translatable } = because(wording)
    if (this.timeline.push({ at, state: this.connection.state, note, translatable }) > keptTransitions)
      this.timeline.shift()
  }
}
