import { tunedWeights, type Weights } from '#main/tools/search/weights.ts'
import { groupBy } from '#shared/collections.ts'
import { type Figure, mean } from './figure.ts'
import { gatehouse, metrics, rankOf, readSearchCorpus } from './search-corpus.ts'

const folds = 5

/** Tuning starts from the first of each, which favours nothing, so no fold inherits what the others have learnt. */
const choices: Record<keyof Weights, number[]> = {
  siblings: [0, 0.5, 1, 2],
  topic: [0, 0.5, 0.75, 1],
  wholeName: [0, 0.25, 0.5, 0.75],
  server: [1, 2, 4],
  name: [1, 2, 3],
  firstSentence: [1, 0.5, 2],
  description: [1, 0.25, 0.5],
  parameterNames: [1, 0.25, 0.5],
  parameterHelp: [1, 0.1, 0.3],
  synonym: [0.5, 0.7],
  argument: [1, 0.25, 0.5],
  position: [0, 0.02, 0.05],
}
const names = Object.keys(choices) as (keyof Weights)[]

/** Cross-validation: each query is ranked with weights that were chosen without it and the rest of its fold. */
export async function benchSearchTuning(): Promise<Figure[]> {
  const { tools, known } = await readSearchCorpus()
  const measured = new Map<string, number[]>()
  const ranksWith = (weights: Weights): number[] => {
    const key = JSON.stringify(weights)
    if (!measured.has(key)) {
      const search = gatehouse(tools, weights)
      measured.set(
        key,
        known.map((query) => rankOf(query, search)),
      )
    }
    return measured.get(key)!
  }
  const all = [...known.keys()]
  const tuneOn = (lines: number[]): Weights =>
    climb((weights) => mean(lines.map((line) => 1 / ranksWith(weights)[line]!)))

  const byFold = Array.from({ length: folds }, (_, fold) =>
    ranksWith(tuneOn(all.filter((line) => line % folds !== fold))),
  )
  const best = tuneOn(all)
  console.log(`  Chosen on all: ${JSON.stringify(best)}`)
  const groups = groupBy(all, (line) => known[line]!.group)
  groups.set(
    'all published',
    all.filter((line) => known[line]!.group !== 'development'),
  )
  return [
    ...[...groups].flatMap(([group, lines]) =>
      metrics.map(({ name, score }) => ({
        name: `Cross-validated ${name}, ${group}`,
        value: mean(lines.map((line) => score(byFold[line % folds]![line]!))),
      })),
    ),
    {
      name: 'Shipped weights that differ from those chosen',
      value: names.filter((name) => best[name] !== tunedWeights[name]).length,
      atMost: 0,
    },
  ]
}

/** Tries each choice for one weight after another, in two passes. */
function climb(quality: (weights: Weights) => number): Weights {
  let best = Object.fromEntries(names.map((name) => [name, choices[name][0]])) as Weights
  for (const name of [...names, ...names]) {
    for (const value of choices[name]) {
      const next = { ...best, [name]: value }
      if (quality(next) > quality(best)) best = next
    }
  }
  return best
}
