import { join } from 'node:path'
import { z } from 'zod'
import { type Searchable, ToolIndex } from '#main/tools/search/tool-index.ts'
import type { Weights } from '#main/tools/search/weights.ts'
import { nameSchema, readCorpus, toolSchema } from './corpus.ts'

export interface Query {
  group: string
  query: string
  relevant: string[]
}

/** The ids of the ten best tools. */
export type Search = (query: string) => string[]

/** Each scores the rank of a query's first relevant result. */
export const metrics = [
  { name: 'hit@1', score: (rank: number) => Number(rank === 1) },
  { name: 'hit@5', score: (rank: number) => Number(rank <= 5) },
  { name: 'MRR@10', score: (rank: number) => 1 / rank },
]

const querySchema = z.object({
  query: z.string(),
  relevant: z.array(z.union([z.string(), nameSchema.transform(idOf)])),
})

/** Weights and word lists may be chosen by the `known` queries. Nobody who changes the ranking should read the others. */
export async function readSearchCorpus() {
  const own = async (group: string): Promise<Query[]> =>
    (await readCorpus(join(import.meta.dirname, 'queries', `${group}.jsonl`), querySchema)).map((query) => ({
      ...query,
      group,
    }))
  // The lines of each group, as the corpus's README gives them.
  const published = (await readCorpus('queries.jsonl', querySchema)).map((query, line) => ({
    ...query,
    group: line < 237 ? 'Azure prompts' : line < 271 ? 'steps' : 'tasks',
  }))
  return {
    tools: (await readCorpus('tools.jsonl', toolSchema)).map((tool) => ({ ...tool, id: idOf(tool) })),
    known: [...published, ...(await own('development'))],
    heldOut: await own('held-out'),
  }
}

export function gatehouse(tools: Searchable[], weights?: Weights): Search {
  const index = new ToolIndex(tools, weights)
  return (query) => index.search(query, 10).map(({ tool }) => tool.id)
}

export function rankOf({ query, relevant }: Query, search: Search): number {
  return search(query).findIndex((id) => relevant.includes(id)) + 1 || Infinity
}

export function idOf({ server, name }: z.infer<typeof nameSchema>): string {
  return `${server}__${name}`
}
