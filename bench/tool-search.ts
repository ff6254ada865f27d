import MiniSearch from 'minisearch'
import type { Searchable } from '#main/tools/search/tool-index.ts'
import { type Figure, mean, median, timed } from './figure.ts'
import {
  gatehouse,
  idOf,
  metrics,
  type Query,
  rankOf,
  readSearchCorpus,
  type Search,
} from './search-corpus.ts'

const manyTools = 10_000
const bounds = [0.72, 0.91, 0.8]

/** The baseline of every figure is MiniSearch with its default options. */
export async function benchToolSearch(): Promise<Figure[]> {
  const { tools, known, heldOut } = await readSearchCorpus()
  const [ours, theirs] = [gatehouse(tools), miniSearch(tools)]
  const figures = (group: string, queries: Query[]): Figure[] =>
    metrics.map(({ name, score }) => ({
      name: `Tool search ${name}, ${group}`,
      value: mean(queries.map((query) => score(rankOf(query, ours)))),
      baseline: mean(queries.map((query) => score(rankOf(query, theirs)))),
    }))
  const published = known.filter(({ group }) => group !== 'development')
  return [
    ...figures('the published queries, tuned on', published).map((figure, at) => ({
      ...figure,
      atLeast: bounds[at],
    })),
    ...figures('held-out requests', heldOut),
    ...exactNames(tools, ours, theirs),
    ...speed(tools, published),
  ]
}

function exactNames(tools: Searchable[], ours: Search, theirs: Search): Figure[] {
  return (['id', 'name'] as const).map((key) => {
    const share = (search: Search) =>
      mean(
        tools.map((tool) => {
          const owners = tools.filter((other) => other[key].toLowerCase() === tool[key].toLowerCase())
          return Number(search(tool[key]).slice(0, owners.length).includes(tool.id))
        }),
      )
    const name = `Tool search, share of ${key === 'id' ? 'qualified' : 'bare'} names that come first`
    return { name, value: share(ours), baseline: share(theirs), atLeast: 1 }
  })
}

function speed(tools: Searchable[], queries: Query[]): Figure[] {
  const many = Array.from({ length: Math.ceil(manyTools / tools.length) }, (_, copy) =>
    tools.map((tool) => {
      const renamed = { ...tool, server: `${tool.server}-${copy}` }
      return { ...renamed, id: idOf(renamed) }
    }),
  )
    .flat()
    .slice(0, manyTools)
  const [ours, theirs] = [timed(() => gatehouse(many)), timed(() => miniSearch(many))]
  // The two take turns, so that a busy moment on the machine slows both.
  const turns = queries.map(({ query }) => ({
    ours: timed(() => ours.result(query)).milliseconds,
    theirs: timed(() => theirs.result(query)).milliseconds,
  }))
  const value = median(turns.map((turn) => turn.ours))
  const baseline = median(turns.map((turn) => turn.theirs))
  return [
    {
      name: 'Tool search, indexing 10,000 tools (ms)',
      value: ours.milliseconds,
      baseline: theirs.milliseconds,
    },
    { name: 'Tool search, median query at 10,000 tools (ms)', value, baseline },
    { name: 'Tool search, query time over that of MiniSearch', value: value / baseline, atMost: 1 },
  ]
}

function miniSearch(tools: Searchable[]): Search {
  const index = new MiniSearch({ fields: ['server', 'name', 'description', 'parameters'] })
  index.addAll(
    tools.map((tool) => ({ ...tool, parameters: Object.keys(tool.inputSchema.properties ?? {}).join(' ') })),
  )
  return (query) =>
    index
      .search(query)
      .slice(0, 10)
      .map(({ id }) => String(id))
}
