import { attempt, GatehouseError, type Outcome, unwrap } from '#shared/errors.ts'
import type { Session } from './session.ts'

/** What a verb prints for one of its arguments. */
export interface Report {
  json: unknown
  text: string | readonly string[]
}

/**
 * Prints what became of each argument of a verb that takes several. With one, its report is the result, and its failure
 * the verb's. With more, the JSON is a list in their order, in which a failure is `{ name, error }`.
 */
export async function reportEach<Value>(
  session: Session,
  names: readonly string[],
  outcomes: readonly Outcome<Value>[],
  describe: (value: Value, name: string) => Report | Promise<Report>,
): Promise<void> {
  const reports: Report[] = []
  for (const [at, outcome] of outcomes.entries()) {
    const name = names[at] ?? ''
    const report = await attempt(() => describe(unwrap(outcome), name))
    if (names.length === 1) return session.done(unwrap(report).json, unwrap(report).text)
    if (!report.ok) session.partlyFailed(name, report.problem)
    reports.push(report.ok ? report.value : { json: { name, error: report.problem }, text: [] })
  }
  session.done(
    reports.map(({ json }) => json),
    reports.flatMap(({ text }) => text),
  )
}

export function checkOneDigest(digest: string | undefined, plugins: readonly string[]): void {
  if (digest !== undefined && plugins.length !== 1)
    throw new GatehouseError('usage', 'A digest is for one plugin.', 'Name the plugin.')
}
