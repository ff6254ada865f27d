import type { Command } from 'commander'
import type { Activity } from '#shared/activity.ts'
import { count } from '../options.ts'
import type { Session } from '../session.ts'
import { table } from '../terminal.ts'

function rowOf({
  at,
  agent,
  kind,
  subject,
  outcome,
  durationMs,
  plugin = '',
  commit,
  project = '',
  detail = '',
}: Activity): string[] {
  const took = durationMs === undefined ? '' : `${Math.round(durationMs)} ms`
  const origin = commit ? `${plugin} ${commit.slice(0, 7)}` : plugin
  return [
    new Date(at).toISOString().replace(/\.\d+/, ''),
    agent,
    kind,
    subject,
    outcome,
    took,
    origin,
    project,
    detail,
  ]
}

export function addActivityVerb(program: Command, session: Session): void {
  program
    .command('activity')
    .description('list recent calls, hook runs, grants, installs and sign-ins, newest first')
    .option('-n, --limit <count>', 'how many entries', count, 50)
    .action(async ({ limit }: { limit: number }) => {
      const entries = await session.live('activity.list', { limit })
      const heading = ['TIME', 'AGENT', 'KIND', 'SUBJECT', 'OUTCOME', 'TOOK', 'PLUGIN', 'PROJECT', 'DETAIL']
      session.done(
        entries,
        entries.length > 0 ? table([heading, ...entries.map(rowOf)]) : 'Nothing has happened yet.',
      )
    })
}
