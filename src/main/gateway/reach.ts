import type { ClientCapabilities } from '@modelcontextprotocol/server'
import { attempt } from '#shared/errors.ts'
import { readFolderTrust } from '../config/folder-trust.ts'
import { findProject } from '../config/project.ts'
import type { Clock } from '../mcp/clock.ts'
import type { Change, Instance } from '../mcp/instance.ts'
import type { Supervisor } from '../mcp/supervisor.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { ReadTracker } from '../storage/read-tracker.ts'
import type { CallParts } from '../tools/call.ts'
import type { ToolRegistry } from '../tools/registry.ts'
import type { Address } from './wire.ts'

export interface GatewayParts extends Pick<CallParts, 'tools' | 'activity'> {
  homes: Homes
  clock: Clock
  supervisor: Supervisor
  refresh: () => Promise<void>
  projectRoot: () => string | undefined
  /** The ids of the servers that an agent loads by itself. */
  loadedBy: (agent: string) => readonly string[]
}

/** The servers that one client can reach, and the processes that it has for itself. */
export class Reach implements CallParts {
  readonly tools: ToolRegistry
  readonly activity: CallParts['activity']
  /** As the client last declared them. */
  capabilities: ClientCapabilities = {}
  readonly #parts: GatewayParts
  readonly #address: Address
  readonly #onChange: (change: Change) => void
  readonly #own = new Map<string, Instance>()
  #trustedFolder: string | undefined
  #closed = false

  constructor(parts: GatewayParts, address: Address, onChange: (change: Change) => void) {
    this.#parts = parts
    this.#address = address
    this.#onChange = onChange
    this.tools = parts.tools.over(() => this.instances())
    this.activity = parts.activity
  }

  /** Until its own instance of a server is ready, the shared one speaks for it. */
  instances(): Instance[] {
    return this.#shared().map((shared) => {
      const own = this.#own.get(shared.spec.identity.id)
      return own?.connection.state === 'ready' ? own : shared
    })
  }

  /** The instance that does this client's work. */
  ownInstance(instance: Instance): Instance {
    const { supervisor } = this.#parts
    const { id, mode } = instance.spec.identity
    const shared = supervisor.get(id)
    if (!mode.perClient || !shared || this.#closed) return instance
    const known = this.#own.get(id)
    if (known && supervisor.keeps(known)) {
      const { state } = known.connection
      if (state === 'unavailable' || state === 'needs-auth') known.restart('Needed for a request')
      return known
    }
    const client = { folder: this.#trustedFolder, capabilities: this.capabilities }
    const own = supervisor.createPrivate(shared, client, this.#onChange)
    this.#own.set(id, own)
    return own
  }

  /** A command such as `npx x` loads code from its working folder, so only a trusted one may be that folder. */
  async checkFolder(): Promise<void> {
    const { folder } = this.#address
    const { homes } = this.#parts
    if (folder === undefined) return
    const trusted = await attempt(async () => {
      const project = await findProject(folder, homes, new ReadTracker())
      return (await readFolderTrust(homes, project.root)).recorded ? project.folder : undefined
    })
    const now = trusted.ok ? trusted.value : undefined
    if (now !== this.#trustedFolder) this.#dismissOwn()
    this.#trustedFolder = now
  }

  close(): void {
    this.#closed = true
    this.#dismissOwn()
  }

  #shared(): Instance[] {
    const { supervisor, loadedBy, projectRoot } = this.#parts
    const { server, agent, folder } = this.#address
    if (server !== undefined) return [supervisor.get(server) ?? []].flat()
    const direct = agent === undefined ? [] : loadedBy(agent)
    const elsewhere = (): boolean => folder !== undefined && !isWithin(projectRoot() ?? folder, folder)
    return supervisor
      .all()
      .filter(
        ({ spec: { identity } }) =>
          !direct.includes(identity.id) && !(identity.source.kind === 'project' && elsewhere()),
      )
  }

  #dismissOwn(): void {
    for (const own of this.#own.values()) this.#parts.supervisor.dismiss(own)
    this.#own.clear()
  }
}
