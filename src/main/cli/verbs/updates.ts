import type { Command } from 'commander'
import { createProblem, type Outcome } from '#shared/errors.ts'
import { isOurs, levelTitles, type WaitingUpdate, waitingUpdates } from '#shared/updates.ts'
import { describePendingUpdate } from '../plugin-text.ts'
import type { Session } from '../session.ts'
import { describeUpdate } from './mcp-versions.ts'
import { requireConsent } from './plugin-trust.ts'

async function readInbox(session: Session): Promise<WaitingUpdate[]> {
  const { workspace, servers } = await session.local('host.snapshot', {})
  return waitingUpdates(workspace.plugins, servers)
}

function updateJson({ kind, id, level, digest, status, update }: WaitingUpdate): object {
  return { kind, id, level, digest, from: status.version, to: update.version, update }
}

async function describeOne(
  session: Session,
  { kind, id, digest, status, update }: WaitingUpdate,
): Promise<string[]> {
  if (kind === 'server') return describeUpdate(id, status, update)
  const diffs: string[] = []
  for (const { path } of update.files)
    diffs.push(await session.local('plugins.diff', { plugin: id, digest, path }))
  return [...describePendingUpdate(status, update, diffs), `Digest  ${digest}`]
}

async function describe(session: Session, updates: readonly WaitingUpdate[]): Promise<string[]> {
  const lines: string[] = []
  for (const [at, update] of updates.entries()) {
    if (update.level !== updates[at - 1]?.level) lines.push(`== ${levelTitles[update.level]} ==`, '')
    lines.push(...(await describeOne(session, update)), '')
  }
  return lines
}

async function list(session: Session, whenEmpty: string): Promise<void> {
  const updates = await readInbox(session)
  session.done(
    updates.map(updateJson),
    updates.length > 0
      ? [
          ...(await describe(session, updates)),
          'Accept those you want with `gatehouse updates accept DIGEST…`.',
        ]
      : whenEmpty,
  )
}

/** Returns those that did not fail. */
function listFailures<Item extends { id: string }>(
  session: Session,
  items: readonly Item[],
  outcomes: readonly Outcome<unknown>[],
): Item[] {
  return items.filter(({ id }, at) => {
    const outcome = outcomes[at]
    if (outcome?.ok === false) session.partlyFailed(id, outcome.problem)
    return outcome?.ok
  })
}

async function check(session: Session): Promise<void> {
  const { workspace, servers } = await session.local('host.snapshot', {})
  const [plugins, packaged] = [workspace.plugins.filter(isOurs), servers.filter((server) => server.package)]
  listFailures(
    session,
    [...plugins, ...packaged],
    [
      ...(await session.changeAll(
        'plugins.checkUpdate',
        plugins.map(({ id }) => ({ plugin: id })),
      )),
      ...(await session.changeAll(
        'packages.checkUpdate',
        packaged.map(({ id }) => ({ server: id })),
      )),
    ],
  )
  await list(session, 'No update was found.')
}

async function accept(
  session: Session,
  digests: string[],
  { yes, allowScripts }: { yes?: boolean; allowScripts?: boolean },
): Promise<void> {
  const updates = (await readInbox(session)).filter(({ digest }) => digests.includes(digest))
  for (const stale of digests.filter((digest) => !updates.some((update) => update.digest === digest)))
    session.partlyFailed(
      stale,
      createProblem(
        'not-found',
        'No waiting update has this digest. A newer one may have taken its place.',
        'See `gatehouse updates`.',
      ),
    )
  session.say(await describe(session, updates))
  if (updates.length > 0)
    await requireConsent(
      yes,
      `Update ${updates.map(({ id }) => `\`${id}\``).join(', ')}?`,
      'Nothing was updated.',
    )
  const plugins = updates.filter(({ kind }) => kind === 'plugin')
  const servers = updates.filter(({ kind }) => kind === 'server')
  const accepted = listFailures(
    session,
    [...plugins, ...servers],
    [
      ...(await session.changeAll(
        'plugins.acceptUpdate',
        plugins.map(({ id, digest }) => ({ plugin: id, digest })),
      )),
      ...(await session.changeAll(
        'packages.acceptUpdate',
        servers.map(({ id, digest }) => ({ server: id, digest, allowScripts })),
      )),
    ],
  )
  session.done(
    accepted.map(updateJson),
    accepted.map(({ id }) => `Updated \`${id}\`.`),
  )
}

export function addUpdatesVerbs(program: Command, session: Session): void {
  const updates = program
    .command('updates')
    .description('review the updates of all plugins and servers together')
  updates
    .command('list', { isDefault: true })
    .description('show those that wait, the most far-reaching first; fetches nothing')
    .action(() => list(session, 'No update is waiting. Look for some with `gatehouse updates check`.'))
  updates
    .command('check')
    .description('stage the newest version of each, and show them; nothing of them runs')
    .action(() => check(session))
  updates
    .command('accept <digest...>')
    .description('take the waiting versions that have these digests')
    .option('-y, --yes', 'do not ask')
    .option('--allow-scripts', "run the install scripts of the servers' packages")
    .action((digests: string[], options: { yes?: boolean; allowScripts?: boolean }) =>
      accept(session, digests, options),
    )
}
