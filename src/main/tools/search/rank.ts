import type { Postings } from './postings.ts'
import type { Clause } from './query.ts'
import type { Weights } from './weights.ts'

/** The tools that match any clause, best first. Equals keep their order. */
export function rank<T extends { server: string }>(
  tools: readonly T[],
  postings: Postings,
  clauses: readonly Clause[],
  weights: Weights,
): { tool: T; score: number }[] {
  const scores = new SumOfBests(tools.length)
  const nameShares = new SumOfBests(tools.length)
  const rarityOf = (term: string): number => {
    const matches = postings.get(term)?.length ?? 0
    return Math.log(1 + (tools.length - matches + 0.5) / (matches + 0.5))
  }
  for (const { term: asked, weight, standIns } of clauses) {
    for (const [term, share] of new Map(standIns).set(asked, 1)) {
      // However rare `erase` is, it is worth no more than the `delete` it stands in for.
      const rarity = Math.min(share * rarityOf(term), rarityOf(asked))
      for (const { position, score, nameShare } of postings.get(term) ?? []) {
        scores.offer(position, weight * rarity * score)
        nameShares.offer(position, weight * share * nameShare)
      }
    }
    scores.nextRound()
    nameShares.nextRound()
  }
  const servers = new Map<string, { sum: number; size: number }>()
  const matches = tools.flatMap((tool, position) => {
    const server = servers.get(tool.server) ?? { sum: 0, size: 0 }
    servers.set(tool.server, server)
    server.sum += scores.at(position)
    server.size++
    return scores.at(position) > 0 ? { tool, server, position } : []
  })
  return matches
    .map(({ tool, server, position }) => {
      const own = scores.at(position)
      const forName = weights.wholeName * own * Math.min(1, nameShares.at(position))
      return { tool, score: own + forName + (weights.siblings * (server.sum - own)) / server.size }
    })
    .sort((a, b) => b.score - a.score)
}

/** For each position, adds up the best offer of every round. */
class SumOfBests {
  readonly #sums: Float64Array
  readonly #bests: Float64Array

  constructor(size: number) {
    this.#sums = new Float64Array(size)
    this.#bests = new Float64Array(size)
  }

  offer(position: number, value: number): void {
    const gain = value - (this.#bests[position] ?? 0)
    if (gain <= 0) return
    this.#sums[position] = this.at(position) + gain
    this.#bests[position] = value
  }

  nextRound(): void {
    this.#bests.fill(0)
  }

  at(position: number): number {
    return this.#sums[position] ?? 0
  }
}
