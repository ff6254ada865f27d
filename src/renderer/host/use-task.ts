import { useMutationState } from '@tanstack/react-query'
import { useEffect, useId } from 'react'
import { createStore, type StoreApi, useStore } from 'zustand'
import type { CallHooks } from '#shared/bridge.ts'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import type { Outcome, Problem } from '#shared/errors.ts'
import type { Progress } from '#shared/messages.ts'
import { bridge, type Result } from './bridge.ts'
import { queryClient } from './query-client.ts'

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

const cache = queryClient.getMutationCache()
const noProgress = createStore<Progress | undefined>(() => undefined)

/**
 * A command that the user starts, with its progress and outcome. With a `subject`, every component that
 * names it sees the same run, and the run outlives them: an install goes on showing after a change of screen.
 */
export function useTask<Name extends CommandName>(command: Name, subject?: string): Task<Name> {
  const owner = useId()
  const key = keyOf(command, subject ?? owner)
  const [state] = useMutationState({ filters: { mutationKey: [key] } })
  const active = state?.status === 'pending' ? (state.variables as Run) : undefined
  const outcome = state?.data as Result<Name> | undefined
  const progress = useStore(active?.progress ?? noProgress)

  useEffect(() => (subject === undefined ? () => removeRun(key) : undefined), [key, subject])

  return {
    running: active !== undefined,
    progress,
    value: outcome?.ok ? outcome.value : undefined,
    problem: outcome && !outcome.ok && outcome.problem.code !== 'cancelled' ? outcome.problem : undefined,
    cancel: () => cancelRun(key),
    reset: () => removeRun(key),
    run: (input, onQuestion) => runTask(command, subject ?? owner, input, onQuestion),
  }
}

/** Starts the run that `useTask` shows for this subject, from anywhere. */
export function runTask<Name extends CommandName>(
  command: Name,
  subject: string,
  input: Input<Name>,
  onQuestion?: CallHooks['onQuestion'],
): Promise<Result<Name>> {
  const key = keyOf(command, subject)
  const progress = createStore<Progress | undefined>(() => undefined)
  const onProgress = (next: Progress): void => progress.setState(next, true)
  removeRun(key)
  const mutation = cache.build(queryClient, { mutationKey: [key], mutationFn: outcomeOf })
  return mutation.execute({
    ...bridge.start(command, input, { onQuestion, onProgress }),
    progress,
  }) as Promise<Result<Name>>
}

function keyOf(command: CommandName, subject: string): string {
  return `${command} ${subject}`
}

function outcomeOf(run: Run): Promise<Outcome<unknown>> {
  return run.outcome
}

function cancelRun(key: string): void {
  cache.find<unknown, Error, Run>({ mutationKey: [key], status: 'pending' })?.state.variables?.cancel()
}

function removeRun(key: string): void {
  const mutation = cache.find({ mutationKey: [key] })
  if (mutation) cache.remove(mutation)
}
