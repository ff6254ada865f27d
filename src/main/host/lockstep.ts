type Job = (pause: () => Promise<void>) => Promise<void>

/** A job that has paused. It goes on after `between`, or is thrown its failure, up to its next pause or its end. */
type Paused = (between: Promise<void>) => Promise<Paused | undefined>

/**
 * Runs jobs one at a time, each until it pauses or ends. Then `between` runs once for all that have paused, and they go
 * on in the same order.
 */
export async function inLockstep(jobs: readonly Job[], between: () => Promise<void>): Promise<void> {
  let waiting = jobs.map(pausedAtStart)
  let settled = Promise.resolve()
  while (waiting.length > 0) {
    const round = waiting
    waiting = []
    for (const resume of round) {
      const next = await resume(settled)
      if (next) waiting.push(next)
    }
    if (waiting.length > 0) await Promise.allSettled([(settled = between())])
  }
}

function pausedAtStart(job: Job): Paused {
  return () => {
    let onPause: (paused: Paused) => void
    const nextPause = (): Promise<Paused> => new Promise((resolve) => (onPause = resolve))
    const pause = (): Promise<void> =>
      new Promise((goOn) =>
        onPause((between) => {
          goOn(between)
          return Promise.race([nextPause(), ended])
        }),
      )
    const firstPause = nextPause()
    const ended: Promise<undefined> = job(pause).then(() => undefined)
    return Promise.race([firstPause, ended])
  }
}
