import { useState } from 'react'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import type { Outcome, Problem } from '#shared/errors.ts'
import { type TaskStatus, useTask } from './use-task.ts'

export interface Failure {
  name: string
  problem: Problem
}

export interface Batch extends TaskStatus {
  /** Of every run since the last `reset`. Being cancelled is no failure. */
  failures: Failure[]
  reset: () => void
  /** Carries out one command for each item. Returns those for which it was done, with its output. */
  run: <Name extends CommandName, Item extends { id: string }>(
    command: Name,
    items: readonly Item[],
    inputOf: (item: Item) => Input<Name>,
  ) => Promise<{ item: Item; value: Output<Name> }[]>
}

export function useBatch(): Batch {
  const task = useTask('batch.run')
  const [failures, setFailures] = useState<Failure[]>([])
  return {
    ...task,
    failures,
    reset: () => setFailures([]),
    run: async (command, items, inputOf) => {
      if (items.length === 0) return []
      const all = await task.run({ command, inputs: items.map(inputOf) })
      const outcomes = all.ok ? (all.value as Outcome<never>[]) : []
      const failed = items.flatMap(({ id }, at) => {
        const outcome = outcomes[at]
        return outcome?.ok === false && outcome.problem.code !== 'cancelled'
          ? { name: id, problem: outcome.problem }
          : []
      })
      setFailures((before) => [...before, ...failed])
      return items.flatMap((item, at) => (outcomes[at]?.ok ? { item, value: outcomes[at].value } : []))
    },
  }
}
