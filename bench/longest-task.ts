import type { Page } from '@playwright/test'

interface TraceEvent {
  name: string
  pid: number
  tid: number
  dur?: number
  /** The part of it for which the thread had a processor. */
  tdur?: number
  args?: { name?: string }
}

/** From Chromium's trace, since the page's own observer is blind to tasks under 50 ms. */
export async function longestTask(
  page: Page,
  work: () => Promise<void>,
): Promise<{ ms: number; cpuMs: number }> {
  const session = await page.context().newCDPSession(page)
  const events: TraceEvent[] = []
  session.on('Tracing.dataCollected', ({ value }) => events.push(...(value as unknown as TraceEvent[])))
  await session.send('Tracing.start', {
    // Unless they are excluded, the default categories are recorded too, and that slows what is measured.
    traceConfig: { includedCategories: ['disabled-by-default-devtools.timeline'], excludedCategories: ['*'] },
  })
  await work()
  await Promise.all([
    new Promise((resolve) => session.once('Tracing.tracingComplete', resolve)),
    session.send('Tracing.end'),
  ])
  await session.detach()

  const threads = events.filter(({ args }) => args?.name === 'CrRendererMain')
  const tasks = events.filter(
    ({ name, pid, tid }) =>
      name === 'RunTask' && threads.some((main) => main.pid === pid && main.tid === tid),
  )
  if (tasks.length === 0) throw new Error('The trace holds no task of the renderer.')
  const longest = (key: 'dur' | 'tdur') =>
    tasks.reduce((most, task) => Math.max(most, task[key] ?? 0), 0) / 1000
  return { ms: longest('dur'), cpuMs: longest('tdur') }
}
