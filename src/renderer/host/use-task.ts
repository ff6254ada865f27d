import { type MutationCache, useMutation, useMutationState, useQueryClient } from '@tanstack/react-query'
import { useEffect, useId } from 'react'
import { createStore, type StoreApi, useStore } from 'zustand'
import type { CallHooks } from '#shared/bridge.ts'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import type { Outcome, Problem } from '#shared/errors.ts'
import type { Progress } from '#shared/messages.ts'
import { bridge, type Result } from './bridge.ts'

export interface TaskStatus {
  running: boolean
  progress?: Progress
  /** Why the last run failed. Being cancelled is no failure. */
  problem?: Problem
  cancel: () => void
}

export interface Task<Name extends CommandName> extends TaskStatus {
  value?: Output<Name>
  run: (input: Input<Name>, onQuestion?: CallHooks['onQuestion']) => Promise<Result<Name>>
  reset: () => void
}

/**
 * The variables of a task's mutation. The mutation cache keeps them, so they are the started request and not its
 * input, which can be a secret. Mutations have no progress or cancelling of their own.
 */
interface Run {
  outcome: Promise<Outcome<unknown>>
  cancel: () => void
  progress: StoreApi<Progress | undefined>
}

const noProgress = createStore<Progress | undefined>(() => undefined)

/**
 * A command that the user starts, with its progress and outcome. With a `subject`, every component that
 * names it sees the same run, and the run outlives them: an install goes on showing after a change of screen.
 */
export function useTask<Name extends CommandName>(command: Name, subject?: string): Task<Name> {
  const owner = useId()
  const key = `${command} ${subject ?? owner}`
  const cache = useQueryClient().getMutationCache()
  const { mutateAsync } = useMutation({ mutationKey: [key], mutationFn: outcomeOf })
  // Read from the cache, since `useMutation` reports only the runs that this component started.
  const [state] = useMutationState({ filters: { mutationKey: [key] } })
  const active = state?.status === 'pending' ? (state.variables as Run) : undefined
  const outcome = state?.data as Result<Name> | undefined
  const progress = useStore(active?.progress ?? noProgress)

  useEffect(() => (subject === undefined ? () => removeRun(cache, key) : undefined), [cache, key, subject])

  return {
    running: active !== undefined,
    progress,
    value: outcome?.ok ? outcome.value : undefined,
    problem: outcome && !outcome.ok && outcome.problem.code !== 'cancelled' ? outcome.problem : undefined,
    cancel: () => cancelRun(cache, key),
    reset: () => removeRun(cache, key),
    run(input, onQuestion) {
      removeRun(cache, key)
      return mutateAsync(startRun(command, input, onQuestion)) as Promise<Result<Name>>
    },
  }
}

function startRun<Name extends CommandName>(
  command: Name,
  input: Input<Name>,
  onQuestion: CallHooks['onQuestion'],
): Run {
  const progress = createStore<Progress | undefined>(() => undefined)
  const onProgress = (next: Progress): void => progress.setState(next, true)
  return { ...bridge.start(command, input, { onQuestion, onProgress }), progress }
}

function outcomeOf(run: Run): Promise<Outcome<unknown>> {
  return run.outcome
}

function cancelRun(cache: MutationCache, key: string): void {
  cache.find<unknown, Error, Run>({ mutationKey: [key], status: 'pending' })?.state.variables?.cancel()
}

function removeRun(cache: MutationCache, key: string): void {
  const mutation = cache.find({ mutationKey: [key] })
  if (mutation) cache.remove(mutation)
}
