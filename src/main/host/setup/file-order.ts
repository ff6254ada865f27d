import type { Rights } from '#shared/rights.ts'
import { isBlank } from '../../config/server-edits.ts'
import { mapValues } from '../../config/variables.ts'
import { type Setup, setupSchema, sorted } from './format.ts'

/** The same set-up always gives the same text: names in order, keys as the schema has them, and nothing that is empty. */
export function inFileOrder(setup: Setup): object {
  const { $schema, version, marketplaces, plugins, servers, toolPolicy, profiles, use } =
    setupSchema.parse(setup)
  const byName = <Value>(entries: Record<string, Value> = {}): Record<string, Value> =>
    Object.fromEntries(Object.entries(entries).toSorted(([a], [b]) => (a < b ? -1 : 1)))
  const tidy = <Entry extends { rights?: Rights }>(entry: Entry, more: Partial<Entry>): object => ({
    ...withoutEmpty({
      ...mapValues(entry, (value, key) => more[key as keyof Entry] ?? value),
      rights: undefined,
    }),
    // An empty sandbox is one that allows nothing.
    rights: entry.rights && withoutEmpty({ ...entry.rights, steer: entry.rights.steer || undefined }),
  })
  return withoutEmpty({
    $schema,
    version,
    marketplaces: byName(marketplaces),
    plugins: byName(
      mapValues(plugins, (entry) => tidy(entry, { off: sorted(entry.off), options: byName(entry.options) })),
    ),
    servers: byName(
      mapValues(servers, (entry) =>
        tidy(entry, {
          env: byName(entry.env),
          headers: byName(entry.headers),
          disabledTools: sorted(entry.disabledTools),
        }),
      ),
    ),
    toolPolicy: byName(mapValues(toolPolicy, (rules) => byName(rules))),
    profiles: byName(mapValues(profiles, (items) => sorted(items))),
    use: use.toSorted((a, b) => (`${a.here} ${a.agent ?? ''}` < `${b.here} ${b.agent ?? ''}` ? -1 : 1)),
  })
}

export function withoutEmpty(entry: object): object {
  return Object.fromEntries(Object.entries(entry).filter(([key, value]) => !isBlank(key, value)))
}
