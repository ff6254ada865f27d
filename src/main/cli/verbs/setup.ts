import { resolve } from 'node:path'
import type { Command } from 'commander'
import { attempt, describeProblem } from '#shared/errors.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import type { Progress } from '#shared/messages.ts'
import {
  canApply,
  runningOf,
  type SetupDifference,
  type SetupNeed,
  setupNouns,
  type SetupResult,
  type SetupSubject,
} from '#shared/setup.ts'
import { plural } from '#shared/text.ts'
import { describeComponent } from '../plugin-text.ts'
import { summarizeRights } from '../rights-text.ts'
import type { Session } from '../session.ts'
import { confirm, isInteractive, oneLine, prompt, quoted, showProgress, tell } from '../terminal.ts'
import { signIn } from './mcp-access.ts'
import { requireConsent } from './plugin-trust.ts'

interface ApplyOptions {
  yes?: boolean
  allowScripts?: boolean
}

function titleOf({ kind, name }: SetupSubject): string {
  return `${setupNouns[kind]} ${oneLine(name)}`
}

function describe(difference: SetupDifference): string[] {
  const { changes, kept, runs, rights, components = [], warnings = [], problem } = difference
  const running = runningOf(components)
  const sentences = [
    ...changes.map(inEnglish),
    ...kept.map((text) => `Stays as it is: ${inEnglish(text)}`),
    ...(rights === undefined ? [] : [`Rights: ${summarizeRights(rights ?? undefined)}`]),
    ...warnings.map((text) => `Warning: ${inEnglish(text)}`),
    ...(problem ? [`Cannot be applied: ${describeProblem(problem)}`] : []),
  ]
  return [
    titleOf(difference),
    ...sentences.map((sentence) => `  ${oneLine(sentence)}`),
    ...(runs ? quoted(runs) : []),
    ...components.flatMap((component) =>
      describeComponent(running.has(component) ? 'would run ' : 'stays off ', component),
    ),
    '',
  ]
}

function inJson({ kind, name, changes, kept, runs, rights, problem }: SetupDifference): object {
  return { kind, name, changes: changes.map(inEnglish), kept: kept.map(inEnglish), runs, rights, problem }
}

/** A log has no line to redraw, so it gets every tenth of a long round. */
function progressForLog(): (progress: Progress) => void {
  let shown: number | undefined
  return (progress) => {
    const { count, position } = progress.translatable?.params ?? {}
    if (process.stderr.isTTY || typeof count !== 'number' || count < 10) return showProgress(progress)
    const tenth = Math.floor((10 * Number(position)) / count)
    if (tenth !== shown) tell(oneLine(progress.message))
    shown = tenth
  }
}

async function apply(
  session: Session,
  file: string | undefined,
  { yes, allowScripts }: ApplyOptions,
): Promise<void> {
  const progress = progressForLog()
  const review = await session.local('setup.review', { file }, { progress })
  const due = review.differences.filter(canApply)
  session.say(review.differences.flatMap(describe))
  if (due.length > 0) {
    session.say(
      'Trusted code runs with your rights, unless it is sandboxed. Gatehouse has not judged whether it is safe.',
    )
    await requireConsent(yes, `Apply ${plural(due.length, 'change')}?`, 'Nothing was changed.')
  }
  const input = { file, fingerprints: due.map(({ fingerprint }) => fingerprint), allowScripts }
  const result = await session
    .local('setup.apply', input, { progress })
    .finally(() => session.runningServers())
  const refused = review.differences.flatMap(({ kind, name, problem }) =>
    problem ? { kind, name, problem } : [],
  )
  const failed = [...refused, ...result.failed]
  for (const each of failed) session.partlyFailed(titleOf(each), each.problem)
  const needs = await askForNeeds(session, result)
  const kept = review.differences.filter((each) => each.kept.length > 0)
  session.done({ file: review.file, applied: result.applied, failed, kept: kept.map(inJson), needs }, [
    result.applied.length > 0
      ? `Applied ${plural(result.applied.length, 'change')}.`
      : 'Nothing was changed.',
    ...(kept.length > 0 ? [`Still differing, since they are yours: ${kept.map(titleOf).join(', ')}.`] : []),
    ...needs.map(stepFor),
  ])
}

function stepFor({ need, id, key }: SetupNeed): string {
  if (need === 'option') return `\`${id}\` needs \`${key}\`. Run \`gatehouse plugin configure ${id} ${key}\`.`
  if (need === 'variable')
    return `\`${id}\` needs ${key}. Export it, or run \`gatehouse mcp secret set ${id} ${key}\`.`
  return need === 'scripts'
    ? `\`${id}\` has install scripts, which did not run. See them with \`gatehouse mcp pin ${id}\`.`
    : `If \`${id}\` needs a sign-in, run \`gatehouse mcp login ${id}\`.`
}

/** Returns those that are still open, which without a terminal is all. */
async function askForNeeds(session: Session, { needs }: SetupResult): Promise<SetupNeed[]> {
  const open: SetupNeed[] = []
  for (const need of needs) {
    const met = await attempt(() => isInteractive() && meet(session, need))
    if (!met.ok && met.problem.code === 'cancelled') return [...open, ...needs.slice(needs.indexOf(need))]
    if (!met.ok) tell(describeProblem(met.problem))
    if (!met.ok || !met.value) open.push(need)
  }
  return open
}

async function meet(session: Session, { need, id, key = '' }: SetupNeed): Promise<boolean> {
  if (need === 'scripts') return false
  if (need === 'sign-in') {
    const [status] = await session.live('servers.check', { server: id })
    if (status?.connection.state !== 'needs-auth') return true
    if (!(await confirm(`Sign in to \`${id}\` now?`))) return false
    return (await signIn(session, id, true)).connection.state === 'ready'
  }
  const value = await prompt(`${key} for \`${id}\` (empty to skip): `, { hidden: true })
  if (value === '') return false
  await (need === 'option'
    ? session.change('plugins.configure', { plugin: id, values: { [key]: value } })
    : session.change('servers.setSecret', { server: id, name: key, value }))
  return true
}

export function addSetupVerbs(program: Command, session: Session): void {
  const setup = program.command('setup').description('share a whole set-up, or carry it to another computer')
  const verb = (name: string, description: string, yes = 'has no effect: this asks nothing'): Command =>
    setup
      .command(name)
      .description(description)
      .argument('[file]', "without one, the project's gatehouse.json", (file) => resolve(file))
      .option('-y, --yes', yes)

  verb('save', 'write what you have into a file').action(async (file: string | undefined) => {
    const { warnings, ...saved } = await session.change('setup.save', { file })
    tell(warnings.map((text) => `Warning: ${oneLine(inEnglish(text))}`))
    const holds = `${plural(saved.plugins, 'plugin')} and ${plural(saved.servers, 'server')}`
    session.done(
      { ...saved, warnings: warnings.map(inEnglish) },
      saved.changed ? `Saved ${holds} to ${saved.file}.` : `${saved.file} is up to date, with ${holds}.`,
    )
  })

  verb('apply', 'review what a file asks for, and set it up', 'do not ask')
    .option('--allow-scripts', "run the install scripts of the file's npm packages")
    .action((file: string | undefined, options: ApplyOptions) =>
      apply(session, file, options).finally(() => attempt(() => session.local('setup.discard', {}))),
    )

  verb('check', 'list how you differ from a file, and fail if you do')
    .option('--exact', 'also fail for what you have beyond the file')
    .action(async (file: string | undefined, { exact }: { exact?: boolean }) => {
      const { differences, extras, file: checked } = await session.local('setup.check', { file })
      const matches = differences.length === 0 && !(exact && extras.length > 0)
      session.done({ file: checked, matches, differences: differences.map(inJson), extras }, [
        ...differences.flatMap(describe),
        ...(extras.length > 0 ? [`Not in the file: ${extras.map(titleOf).join(', ')}.`] : []),
        `Your set-up ${matches ? 'matches' : 'differs from'} ${checked}.`,
      ])
      if (!matches) process.exitCode = 1
    })

  setup
    .command('schema')
    .description('print the JSON Schema of the file')
    .action(async () => {
      const schema = (await import('../../host/setup/format.ts')).setupJsonSchema()
      session.done(schema, JSON.stringify(schema, null, 2))
    })
}
