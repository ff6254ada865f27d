import type { Command } from 'commander'
import { attempt, GatehouseError, unwrap } from '#shared/errors.ts'
import type { InstallScript, PackageStatus } from '#shared/packages.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { findServer } from '../../tools/caller-servers.ts'
import type { Session } from '../session.ts'
import { confirm, oneLine, quoted, table, tell } from '../terminal.ts'
import { requireConsent } from './plugin-trust.ts'

export const allowScriptsOption = [
  '--allow-scripts',
  "run the package's install scripts, with your full rights",
] as const

interface Options {
  yes?: boolean
  allowScripts?: boolean
  digest?: string
  skip?: boolean
}

function describeScripts(scripts: readonly (InstallScript & { isNew?: boolean })[]): string[] {
  return scripts.flatMap(({ package: name, event, command, isNew }) => [
    `  ${oneLine(name)}, ${event}${isNew ? ' (new)' : ''}:`,
    ...quoted(command),
  ])
}

export function warnOfScripts(id: string, { scripts, scriptsRan }: PackageStatus): void {
  if (scripts.length === 0 || scriptsRan) return
  tell([
    'Warning: it has install scripts, which were not run:',
    ...describeScripts(scripts),
    `If it does not work without them, run \`gatehouse mcp pin ${id} --allow-scripts\`.`,
  ])
}

export function describeUpdate(
  id: string,
  status: PackageStatus,
  update: NonNullable<PackageStatus['update']>,
): string[] {
  const { version, publisher = 'unknown', newDependencies, scripts, runs, digest } = update
  const isOther = status.publisher !== undefined && status.publisher !== publisher
  return [
    oneLine(`${id}: ${status.name} ${status.version} → ${version}`),
    ...table([
      ['', 'Publisher', isOther ? `${publisher} (was ${status.publisher})` : publisher],
      ...(status.via === 'npm' ? [['', 'New dependencies', newDependencies.join(', ') || 'none']] : []),
      ...(runs ? [['', 'Runs', runs]] : []),
      ['', 'Digest', digest],
    ]),
    ...(scripts.length > 0
      ? ['Its install scripts, which run only with --allow-scripts:', ...describeScripts(scripts)]
      : []),
  ]
}

async function statusOf(session: Session, wanted: string): Promise<ServerStatus> {
  const { servers } = await session.local('host.snapshot', {})
  return findServer(
    servers.map((identity) => ({ identity })),
    wanted,
  ).identity
}

async function showToolChanges(session: Session, server: string): Promise<void> {
  const [status] = await session.live('servers.check', { server })
  if (status?.connection.state === 'unavailable')
    return tell(
      `Warning: ${status.connection.cause.message} To go back, run \`gatehouse mcp rollback ${server}\`.`,
    )
  const changes = await session.live('servers.toolChanges', { server })
  if (changes.length === 0) return
  session.say([
    'Its tools have changed:',
    ...changes.map(({ name, change }) => `  ${oneLine(name)} (${change})`),
    `Models get the new and changed ones after \`gatehouse tool review ${server}\`.`,
  ])
}

async function update(
  session: Session,
  { id: server, package: before }: ServerStatus,
  options: Options,
  isNamed: boolean,
): Promise<PackageStatus> {
  const { yes, allowScripts } = options
  const check = (): Promise<PackageStatus> =>
    session.change('packages.checkUpdate', { server, evenIfSkipped: isNamed })
  // What was shown is what is taken, whatever has been published since.
  const wasWaiting = yes && before?.update
  const status = wasWaiting ? before : await check()
  if (!status.update) {
    const isFile = status.via === 'mcpb' && status.listing === undefined
    session.say(
      isFile ? `${server} is from a file. Install a newer one with --force.` : `${server} is up to date.`,
    )
    return status
  }
  session.say(describeUpdate(server, status, status.update))
  if (!yes && !(await confirm('Accept this update?'))) {
    session.say(`It waits, and ${oneLine(status.version)} keeps running. To accept it, add --yes.`)
    return status
  }
  // A version that has never run has left no list of tools to compare the next one with.
  await session.live('servers.check', { server })
  const digest = options.digest ?? status.update.digest
  const accepted = await session.change('packages.acceptUpdate', { server, digest, allowScripts })
  session.say(`Updated ${server} to ${oneLine(accepted.version)}.`)
  warnOfScripts(server, accepted)
  await showToolChanges(session, server)
  const after = wasWaiting ? await attempt(check) : undefined
  if (!after?.ok || !after.value.update) return accepted
  session.say([
    'A newer version has been published since, and waits:',
    ...describeUpdate(server, after.value, after.value.update),
  ])
  return after.value
}

export function addVersionVerbs(mcp: Command, session: Session): void {
  mcp
    .command('pin <name>')
    .description('turn `npx -y package` into a locked install, or install a locked one again')
    .option(...allowScriptsOption)
    .option('-y, --yes', 'do not ask')
    .action(async (wanted: string, { yes, allowScripts }: Options) => {
      const { id, name, unpinned, package: before } = await statusOf(session, wanted)
      const fetched = unpinned ?? (before?.via === 'npm' ? before.name : undefined)
      if (fetched !== undefined && (allowScripts || !before)) {
        const scripts = allowScripts
          ? 'Its install scripts will run, with your full rights.'
          : 'No install script will run.'
        session.say([
          `\`${fetched}\` will be installed once, and \`${name}\` will start from that copy. ${scripts}`,
          ...describeScripts(before?.scripts ?? []),
        ])
        await requireConsent(yes, `Pin \`${name}\`?`, 'Nothing was installed.')
      }
      const pinned = await session.change('packages.pin', { server: id, allowScripts })
      warnOfScripts(id, pinned)
      session.done(
        { name, id, package: pinned },
        oneLine(`Locked \`${name}\` to ${pinned.name} ${pinned.version}.`),
      )
    })

  mcp
    .command('update [name]')
    .description('stage the newest version of an installed server, and show what would change')
    .option('-y, --yes', 'accept it; where a version is staged already, that one')
    .option(...allowScriptsOption)
    .option('--digest <digest>', 'refuse any version but the one that was shown with this digest')
    .option('--skip', 'discard the staged version, and do not offer it again')
    .action(async (wanted: string | undefined, options: Options) => {
      if (options.digest !== undefined && wanted === undefined)
        throw new GatehouseError('usage', 'A digest is that of one server, so name the server.')
      const { servers: all } = await session.local('host.snapshot', {})
      const servers =
        wanted === undefined ? all.filter((each) => each.package) : [await statusOf(session, wanted)]
      const results: object[] = []
      for (const server of servers) {
        const { id, name } = server
        const outcome = await attempt(() =>
          options.skip
            ? session.change('packages.skipUpdate', { server: id })
            : update(session, server, options, wanted !== undefined),
        )
        if (outcome.ok || wanted !== undefined) results.push({ name, id, package: unwrap(outcome) })
        else session.partlyFailed(id, outcome.problem)
      }
      const summary =
        servers.length === 0
          ? 'No server was installed from a package.'
          : options.skip
            ? 'Nothing is staged now.'
            : []
      session.done(results, summary)
    })

  mcp
    .command('rollback <name>')
    .description('go back to the version before the last update')
    .option('-y, --yes', 'accepted, and not needed')
    .action(async (wanted: string) => {
      const { id, name } = await statusOf(session, wanted)
      const status = await session.change('packages.rollback', { server: id })
      session.done({ name, id, package: status }, oneLine(`\`${name}\` is back at ${status.version}.`))
    })
}
