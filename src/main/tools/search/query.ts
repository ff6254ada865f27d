import { synonymsOf } from './synonyms.ts'
import { topicsOf } from './topics.ts'
import type { Vocabulary } from './vocabulary.ts'
import type { Weights } from './weights.ts'
import { termOf, withoutStopWords, wordsOf } from './words.ts'

/** One thing asked for. A tool scores by the term or its best stand-in, never by several of them. */
export interface Clause {
  term: string
  weight: number
  /** Other terms, each with the share of the weight that it earns. */
  standIns: Map<string, number>
}

const longestQuery = 2000
const [completionWeight, compoundWeight] = [0.6, 0.5]
// Paths, addresses and placeholders are what a tool is to be given, and say less about which tool that is.
const argument = /<[^<>]*>|(?<!\S)["'(]?(?:\w+:\/\/|[~.]*\/|\w:\\)\S+/g

export function parseQuery(query: string, vocabulary: Vocabulary, weights: Weights): Clause[] {
  const text = query.slice(0, longestQuery)
  const written = wordsOf(text)
  const prose = new Set(wordsOf(text.replace(argument, ' ')).map(termOf))
  const clauses = new Map<string, Clause>()

  for (const [index, word] of withoutStopWords(written).entries()) {
    const term = termOf(word)
    if (clauses.has(term)) continue
    const completions = vocabulary.has(term) ? [] : vocabulary.complete(word)
    const standIns = new Map<string, number>()
    for (const completion of completions) standIns.set(completion, completionWeight)
    for (const synonym of synonymsOf(term)) standIns.set(synonym, weights.synonym)
    const weight = (prose.has(term) ? 1 : weights.argument) / (1 + index * weights.position)
    clauses.set(term, { term, weight, standIns })
  }

  for (const term of [...clauses.keys()].flatMap(topicsOf)) {
    if (weights.topic > 0 && !clauses.has(term))
      clauses.set(term, { term, weight: weights.topic, standIns: new Map() })
  }

  // Names often run words together: `time zone` should find `get_timezone`.
  for (const [index, word] of written.slice(1).entries()) {
    const term = termOf(`${written[index]}${word}`)
    if (vocabulary.has(term) && !clauses.has(term))
      clauses.set(term, { term, weight: compoundWeight, standIns: new Map() })
  }
  return [...clauses.values()]
}
