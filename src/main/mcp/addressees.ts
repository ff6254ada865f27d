import { remember } from '#shared/collections.ts'
import { isTable } from '../storage/documents.ts'
import { addresseeOf, type Caller, type Channel, type Peer } from './callers.ts'

const relatedTaskKey = 'io.modelcontextprotocol/related-task'

/** An agent through all its requests, or a person for the length of one. */
type Party = Peer | Caller

/** Decides who may hear what one process of a server sends. Where that cannot be told, nobody does. */
export class Addressees {
  readonly #owner: () => Peer | undefined
  readonly #open: Caller[] = []
  readonly #tasks = new Map<string, { party: Party; progressToken: unknown }>()
  readonly #elicitations = new Map<string, Party>()
  /** The one agent that has used a shared process, until anyone else does. */
  #user: Peer | 'nobody' | 'several' = 'nobody'

  /** `owner` gives the agent of a per-client process. */
  constructor(owner: () => Peer | undefined) {
    this.#owner = owner
  }

  get busy(): boolean {
    return this.#open.length > 0
  }

  get shared(): boolean {
    return this.#user === 'several' && !this.#owner()
  }

  /** Without a `peer`, the user is a person. */
  usedBy(peer: Peer | undefined): void {
    this.#user = peer && (this.#user === 'nobody' || this.#user === peer) ? peer : 'several'
  }

  /** Returns the way to say that the request has ended. */
  enter(caller: Caller): () => void {
    this.#open.push(caller)
    return () => void this.#open.splice(this.#open.indexOf(caller), 1)
  }

  noteTask(taskId: string, caller: Caller): void {
    remember(this.#tasks, taskId, { party: partyOf(caller), progressToken: caller.relay?.progressToken })
  }

  ownsTask(taskId: unknown, caller: Caller): boolean {
    return typeof taskId === 'string' && this.#tasks.get(taskId)?.party === partyOf(caller)
  }

  reportProgress(taskId: string, progress: object): void {
    const { party, progressToken } = this.#tasks.get(taskId) ?? {}
    if (progressToken !== undefined)
      this.#channelTo(party)?.notify({
        method: 'notifications/progress',
        params: { ...progress, progressToken },
      })
  }

  /** Notes who was sent to a URL, since the server says later that they have finished there. */
  noteElicitation(params: unknown, party: Party | undefined): void {
    if (party && isTable(params) && typeof params.elicitationId === 'string')
      remember(this.#elicitations, params.elicitationId, party)
  }

  takeElicitation(params: unknown): Channel | undefined {
    const id = isTable(params) ? String(params.elicitationId) : ''
    const party = this.#elicitations.get(id)
    return this.#elicitations.delete(id) ? this.#channelTo(party) : undefined
  }

  /** For a question or a log message, which most likely belongs to a request that is running. */
  callerFor(params: unknown): Caller | undefined {
    const taskId = relatedTask(params)
    return taskId === undefined ? addresseeOf(this.#open) : this.#newestOf(this.#tasks.get(taskId)?.party)
  }

  /** The agent whose task a message names, or else the only one that the process has served. */
  peerFor(params: unknown, taskId = relatedTask(params)): Peer | undefined {
    const only = this.#owner() ?? (typeof this.#user === 'string' ? undefined : this.#user)
    const party = (taskId === undefined ? undefined : this.#tasks.get(taskId)?.party) ?? only
    return party && 'notify' in party ? party : undefined
  }

  channelFor(params: unknown, taskId?: string): Channel | undefined {
    return this.#channelTo(this.peerFor(params, taskId))
  }

  /** A running request is the better way, since some clients listen on no other. */
  #channelTo(party: Party | undefined): Channel | undefined {
    return this.#newestOf(party)?.relay ?? (party && 'notify' in party ? party : undefined)
  }

  #newestOf(party: Party | undefined): Caller | undefined {
    return addresseeOf(this.#open.filter((caller) => partyOf(caller) === party))
  }
}

export function partyOf(caller: Caller): Party {
  return caller.relay?.peer ?? caller
}

export function relatedTask(params: unknown): string | undefined {
  const related = isTable(params) && isTable(params._meta) && params._meta[relatedTaskKey]
  return isTable(related) ? String(related.taskId) : undefined
}
