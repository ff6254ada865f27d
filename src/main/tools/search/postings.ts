import { clip, fields, type Searchable } from './fields.ts'
import type { Vocabulary } from './vocabulary.ts'
import type { Weights } from './weights.ts'

/** What one term is worth to one tool. */
interface Posting {
  position: number
  score: number
  /** The part of the tool's name that the term makes up. */
  nameShare: number
}

export type Postings = ReadonlyMap<string, readonly Posting[]>

const saturation = 1.2

/** The half of BM25F that depends on a tool alone: how often a term occurs, in which fields, and their length. */
export function buildPostings(
  tools: readonly Searchable[],
  vocabulary: Vocabulary,
  weights: Weights,
): Postings {
  const columns = fields.map(({ name, lengthPenalty, textOf }) => {
    const texts = tools.map((tool) => vocabulary.learn(textOf(tool)))
    const meanLength = texts.reduce((sum, terms) => sum + terms.length, 0) / texts.length
    return texts.map((terms) => ({
      terms,
      worth: weights[name] / (1 - lengthPenalty + (lengthPenalty * terms.length) / meanLength),
    }))
  })

  const postings = new Map<string, Posting[]>()
  for (const [position, tool] of tools.entries()) {
    const frequencies = new Map<string, number>()
    for (const { terms, worth } of columns.flatMap((column) => column[position] ?? [])) {
      for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + worth)
    }
    const name = new Set(vocabulary.learn(clip(tool.name)))
    for (const [term, frequency] of frequencies) {
      const list = postings.get(term) ?? []
      list.push({
        position,
        score: frequency / (frequency + saturation),
        nameShare: name.has(term) ? 1 / name.size : 0,
      })
      postings.set(term, list)
    }
  }
  return postings
}
