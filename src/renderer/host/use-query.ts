import { keepPreviousData, skipToken, useQuery as useTanStackQuery } from '@tanstack/react-query'
import { useEffect, useId, useState } from 'react'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import type { Outcome } from '#shared/errors.ts'
import { bridge } from './bridge.ts'

export interface Query<T> {
  /** Absent until the first answer for this input. */
  outcome: Outcome<T> | undefined
  /** The last answer for any input, for a list that should not blink while someone types. */
  latest: Outcome<T> | undefined
  /** Clears `outcome` and asks again. */
  reload: () => void
}

/** Asks the host once for each `input` (not at all without one), and again whenever `revision` changes. */
export function useQuery<Name extends CommandName>(
  command: Name,
  input: Input<Name> | undefined,
  revision?: unknown,
): Query<Output<Name>> {
  // Components do not share answers, or one that reloads would change the review that another is showing.
  const owner = useId()
  const [reloads, setReloads] = useState(0)
  const { data, isPlaceholderData, refetch } = useTanStackQuery({
    queryKey: [command, input, owner, reloads],
    queryFn:
      input === undefined
        ? skipToken
        : async ({ signal }) => {
            const request = bridge.start(command, input)
            signal.addEventListener('abort', () => request.cancel())
            return { revision, outcome: await request.outcome }
          },
    placeholderData: keepPreviousData,
  })
  const current = isPlaceholderData ? undefined : data

  useEffect(() => {
    // Let a request in flight finish. If each revision cancelled it, a log that never pauses would never show.
    if (current && current.revision !== revision) void refetch({ cancelRefetch: false })
  }, [current, revision, refetch])

  return { outcome: current?.outcome, latest: data?.outcome, reload: () => setReloads((count) => count + 1) }
}
