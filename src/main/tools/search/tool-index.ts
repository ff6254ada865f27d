import type { Searchable } from './fields.ts'
import { buildPostings, type Postings } from './postings.ts'
import { parseQuery } from './query.ts'
import { rank } from './rank.ts'
import { Vocabulary } from './vocabulary.ts'
import { tunedWeights, type Weights } from './weights.ts'

export type { Searchable }

/** Search over a fixed set of tools. Build another when the set changes. */
export class ToolIndex<T extends Searchable> {
  readonly #tools: readonly T[]
  readonly #vocabulary = new Vocabulary()
  readonly #postings: Postings
  readonly #named = new Map<string, Set<T>>()
  readonly #weights: Weights

  constructor(tools: readonly T[], weights = tunedWeights) {
    this.#weights = weights
    this.#tools = [...tools]
    this.#postings = buildPostings(tools, this.#vocabulary, weights)
    // Ids go in first, so that no tool can take another's place by naming itself after that one's id.
    for (const tool of tools) this.#name(tool.id, tool)
    for (const tool of tools) this.#name(`${tool.server}__${tool.name}`, tool)
    for (const tool of tools) this.#name(tool.name, tool)
  }

  /** The tools that `query` names exactly, then the best matches. Scores compare only within one answer. */
  search(query: string, limit: number): { tool: T; score: number }[] {
    if (limit < 1) return []
    const named = this.#named.get(query.trim().toLowerCase()) ?? new Set()
    const clauses = parseQuery(query, this.#vocabulary, this.#weights)
    const ranked = rank(this.#tools, this.#postings, clauses, this.#weights)
      .slice(0, limit)
      .filter(({ tool }) => !named.has(tool))
    const top = (ranked[0]?.score ?? 0) + 1
    return [...[...named].map((tool) => ({ tool, score: top })), ...ranked].slice(0, limit)
  }

  #name(name: string, tool: T): void {
    const key = name.trim().toLowerCase()
    this.#named.set(key, (this.#named.get(key) ?? new Set<T>()).add(tool))
  }
}
