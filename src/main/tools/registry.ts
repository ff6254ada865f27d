import { type Profile, toolsAllowed } from '#shared/profiles.ts'
import { matches } from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import type { Instance } from '../mcp/instance.ts'
import type { ServerSpec } from '../scope/server-spec.ts'
import { type Audience, isVisibleTo, registerTools } from './audiences.ts'
import { ToolIndex } from './search/tool-index.ts'

const keptIndexes = 4

export interface ToolSnapshot {
  tools: Tool[]
  servers: { name: string; description: string | undefined }[]
  /** False while a server is starting, when a missing tool may only be undiscovered. */
  mcp_initialized: boolean
}

interface Registered {
  id: string
  offered: Instance['tools']
  rules: ServerSpec['toolRules']
  /** For everyone, for each agent that has a rule of its own, and for each set of patterns that narrows it. */
  lists: Map<string, Tool[]>
}

/** The agent whose rules apply, and the profile that narrows what it sees. */
type Viewer = () => { agent?: string; profile?: Profile }

interface Caches {
  registered: WeakMap<Instance, Registered>
  indexes: { audience: Audience; lists: Tool[][]; index: ToolIndex<Tool> }[]
}

/** The tools of the servers that are ready now. It is derived from them on demand, so it cannot go stale. */
export class ToolRegistry {
  readonly instances: () => Instance[]
  readonly #viewer: Viewer
  readonly #caches: Caches

  constructor(
    instances: () => Instance[],
    viewer: Viewer = () => ({}),
    caches: Caches = { registered: new WeakMap(), indexes: [] },
  ) {
    this.instances = instances
    this.#viewer = viewer
    this.#caches = caches
  }

  /** The same for another caller. Registries that see the same tools share an index. */
  over(instances: () => Instance[], viewer: Viewer): ToolRegistry {
    return new ToolRegistry(instances, viewer, this.#caches)
  }

  toolsOf(instance: Instance): Tool[] {
    const { identity, toolRules: rules } = instance.spec
    let known = this.#caches.registered.get(instance)
    if (known?.offered !== instance.tools || known.rules !== rules || known.id !== identity.id) {
      known = { id: identity.id, offered: instance.tools, rules, lists: new Map() }
      this.#caches.registered.set(instance, known)
    }
    const viewer = this.#viewer()
    const agent = rules.policy.find((rule) => rule.agent && rule.agent === viewer.agent)?.agent
    const allowed = toolsAllowed(viewer.profile, identity)
    const key = JSON.stringify([agent, allowed])
    const tools =
      known.lists.get(key) ?? narrow(registerTools(identity.id, instance.tools, rules, agent), allowed)
    known.lists.set(key, tools)
    return tools
  }

  snapshot(audience: Audience): ToolSnapshot {
    const instances = this.instances()
    return {
      tools: instances
        .flatMap((instance) => this.toolsOf(instance))
        .filter((tool) => isVisibleTo(audience, tool)),
      servers: instances.flatMap(({ spec, connection }) =>
        connection.state === 'ready' ? { name: spec.identity.id, description: connection.instructions } : [],
      ),
      mcp_initialized: instances.every(({ connection }) => connection.state !== 'initializing'),
    }
  }

  async discovered(): Promise<void> {
    await Promise.all(this.instances().map((instance) => instance.settled()))
  }

  search(audience: Audience, query: string, limit: number): { tool: Tool; score: number }[] {
    const { indexes } = this.#caches
    const lists = this.instances().map((instance) => this.toolsOf(instance))
    let known = indexes.find(
      (each) =>
        each.audience === audience &&
        each.lists.length === lists.length &&
        each.lists.every((list, at) => list === lists[at]),
    )
    if (!known) {
      known = { audience, lists, index: new ToolIndex(this.snapshot(audience).tools) }
      if (indexes.push(known) > keptIndexes) indexes.shift()
    }
    return known.index.search(query, limit)
  }
}

/** A tool that is left out keeps its place, since the list runs parallel to the server's own. */
function narrow(tools: Tool[], allowed: 'all' | string[]): Tool[] {
  return tools.map((tool) =>
    allowed === 'all' || allowed.some((pattern) => matches(pattern, tool.id))
      ? tool
      : { ...tool, modelVisible: false, appOnly: undefined, held: undefined },
  )
}
