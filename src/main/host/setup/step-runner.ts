import type { CommandName, Input } from '#shared/contract.ts'
import { attempt, type Problem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { progressOf, type Task, throwIfCancelled } from '../../storage/task.ts'
import type { Context } from '../call.ts'
import type { Step } from './step.ts'

/** Tells of each step as its turn comes. */
export function* counting<Each extends { name: string }>(
  steps: readonly Each[],
  task: Task,
): Generator<Each> {
  for (const [at, step] of steps.entries()) {
    throwIfCancelled(task.signal)
    const place = msg('{name} ({position} of {count})', {
      name: step.name,
      position: at + 1,
      count: steps.length,
    })
    task.progress(progressOf(place, at / steps.length))
    yield step
  }
}

/** Takes many steps forward together. One that fails goes no further, and leaves the others alone. */
export class StepRunner {
  readonly failures = new Map<Step<unknown>, Problem>()
  readonly task: Task
  readonly #runAll: Context['runAll']

  constructor(runAll: Context['runAll'], task: Task) {
    this.#runAll = runAll
    this.task = task
  }

  going<Each extends Step<unknown>>(steps: readonly Each[], ...aspects: string[]): Each[] {
    const writes = (step: Each): boolean =>
      aspects.length === 0 || aspects.some((each) => step.writes.has(each))
    return steps.filter((step) => !this.failures.has(step) && writes(step))
  }

  /** For work that only writes. */
  async each<Each extends Step<unknown>>(
    steps: readonly Each[],
    work: (step: Each) => unknown,
  ): Promise<void> {
    for (const step of counting(this.going(steps), this.task)) {
      const outcome = await attempt(() => work(step))
      if (!outcome.ok) this.failures.set(step, outcome.problem)
    }
  }

  /** Carries out a command for all of them, at the cost of reading the files once. */
  async run<Name extends CommandName, Each extends Step<unknown>>(
    name: Name,
    steps: readonly Each[],
    inputsOf: (step: Each) => Input<Name>[] | Promise<Input<Name>[]>,
  ): Promise<void> {
    const asked: { step: Each; input: Input<Name> }[] = []
    for (const step of this.going(steps)) {
      const inputs = await attempt(() => inputsOf(step))
      if (inputs.ok) asked.push(...inputs.value.map((input) => ({ step, input })))
      else this.failures.set(step, inputs.problem)
    }
    throwIfCancelled(this.task.signal)
    const outcomes = await this.#runAll(
      name,
      asked.map(({ input }) => input),
    )
    for (const [at, { step }] of asked.entries()) {
      const outcome = outcomes[at]
      if (outcome && !outcome.ok) this.failures.set(step, outcome.problem)
    }
  }
}
