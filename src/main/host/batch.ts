import { groupBy } from '#shared/collections.ts'
import { attempt, type Outcome } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { progressOf, type Task, throwIfCancelled } from '../storage/task.ts'
import type { Context, Pace } from './call.ts'
import { inLockstep } from './lockstep.ts'
import type { Workspace } from './workspace/workspace.ts'

/** What an input may be about. */
interface Subject {
  plugin?: string
  server?: string
  tool?: string
  marketplace?: string
}

/**
 * Carries out one command for many inputs. Each takes its usual steps, but all write before the files are read again,
 * so that a hundred cost as many readings as one. One that fails leaves the others alone.
 */
export async function runBatch<Input extends object, Output>(
  host: Pace,
  context: Pick<Context, 'workspace' | 'run'>,
  inputs: readonly Input[],
  task: Task,
  carryOut: (input: Input, task: Task, pace: Pace) => Promise<Output>,
): Promise<Outcome<Output>[]> {
  if (inputs.length === 0) return []
  const outcomes: Outcome<Output>[] = []
  const run = onceEach(context.run)
  const { signal, progress } = task
  let started = 0

  function start(input: Input, refresh: Pace['refresh']): Promise<Output> {
    throwIfCancelled(signal)
    const pace = { reload: async () => undefined, refresh, run }
    if (inputs.length === 1) return carryOut(input, task, pace)
    const [name, fraction] = [subjectOf(input), started / inputs.length]
    const step = msg('{name} ({position} of {count})', { name, position: ++started, count: inputs.length })
    progress(progressOf(step, fraction))
    return carryOut(input, { signal, progress: () => undefined }, pace)
  }

  await host.reload()
  for (const wave of wavesOf(inputs, context.workspace)) {
    await inLockstep(
      wave.map(([at, input]) => async (pause) => {
        outcomes[at] = await attempt(() => start(input, pause))
      }),
      () => host.refresh(),
    )
  }
  return outcomes
}

function subjectOf({ plugin, server, tool, marketplace }: Subject): string {
  return plugin ?? server ?? tool ?? marketplace ?? ''
}

/** Namesakes share switches, so each has to see what the one before it wrote. No two are in one wave. */
function wavesOf<Input extends Subject>(
  inputs: readonly Input[],
  { plugins, servers }: Workspace,
): [number, Input][][] {
  const pluginNames = new Map(plugins.map(({ plugin }) => [plugin.id, plugin.name]))
  const serverNames = new Map(servers.map(({ identity, claim }) => [identity.id, claim.name]))
  const nameOf = (input: Input): string =>
    (input.plugin === undefined ? serverNames : pluginNames).get(subjectOf(input)) ?? subjectOf(input)
  const waves: [number, Input][][] = []
  for (const namesakes of groupBy(inputs.entries(), ([, input]) => nameOf(input)).values())
    namesakes.forEach((entry, at) => (waves[at] ??= []).push(entry))
  return waves
}

/** A step that several need, such as fetching their marketplace, is taken for the first of them. */
function onceEach(run: Context['run']): Context['run'] {
  const taken = new Map<string, Promise<unknown>>()
  return (name, input) => {
    const key = JSON.stringify([name, input])
    if (!taken.has(key)) taken.set(key, run(name, input))
    return taken.get(key) as never
  }
}
