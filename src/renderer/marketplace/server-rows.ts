import { useMemo } from 'react'
import type { Problem } from '#shared/errors.ts'
import type { Listing } from '#shared/marketplaces.ts'
import { listingKey, type Registry, type ServerListing } from '#shared/packages.ts'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { wordsOf } from '../widgets/search-box.tsx'

export interface ServerRow {
  id: string
  name: string
  server: ServerListing
}

/** A plugin of a marketplace, or a server of a registry. */
export type Row = Listing | ServerRow

interface ServerSearch {
  rows: ServerRow[]
  /** With those beyond the limit. */
  total: number
  problem: Problem | undefined
  isLoading: boolean
}

const noRegistries: Registry[] = []

export function isServerRow(row: { id: string }): row is ServerRow {
  return 'server' in row
}

export function useRegistries(): Registry[] {
  return useHost(({ workspace }) => workspace.registries) ?? noRegistries
}

/** The host searches, so that the window never holds more of a registry than it shows. */
export function useServerSearch(
  search: { query: string; registry?: string; limit: number } | undefined,
): ServerSearch {
  const registries = useRegistries()
  const wanted = registries.length > 0 ? search : undefined
  const { latest } = useQuery('registries.search', wanted, JSON.stringify(registries))
  const found = wanted && latest?.ok ? latest.value : undefined
  const rows = useMemo(
    () => (found?.listings ?? []).map((server) => ({ id: listingKey(server), name: nameOf(server), server })),
    [found],
  )
  const problem = wanted && latest?.ok === false ? latest.problem : found?.problem
  return { rows, total: found?.total ?? 0, problem, isLoading: wanted !== undefined && !latest }
}

export function nameOf({ id, title }: ServerListing): string {
  return title || id.slice(id.indexOf('/') + 1)
}

/** Each list is best first. What matches by name goes before the rest of either. */
export function mergeRows(plugins: Listing[], servers: readonly ServerRow[], query: string): Row[] {
  if (servers.length === 0) return plugins
  const words = wordsOf(query)
  const named: Row[] = []
  const others: Row[] = []
  for (const row of [...plugins, ...servers]) {
    const name = row.name.toLowerCase()
    const isWithdrawn = isServerRow(row) && row.server.status !== 'active'
    ;(words.every((word) => name.includes(word)) && !isWithdrawn ? named : others).push(row)
  }
  return named.concat(others)
}
