import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PackageStatus } from '#shared/packages.ts'
import type { StdioEndpoint } from '../../config/server-definition.ts'
import { updateServer } from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import { discardFolder, type Revision } from '../../registry/installs.ts'
import { isSameData } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'
import { changeInstall, checkFiles, findInstalled, type Installed, reinstall } from './installed-server.ts'

type Context = Uses<'homes' | 'workspace' | 'environment' | 'knownTools'>

export async function acceptUpdate(
  context: Context,
  { server: wanted, digest, allowScripts }: Input<'packages.acceptUpdate'>,
  task: Task,
): Promise<PackageStatus> {
  const { homes } = context
  const found = await findInstalled(context, wanted)
  const { server, install } = found
  const { pending } = install
  if (pending?.digest !== digest)
    throw new GatehouseError(
      'conflict',
      msg('That is not the update that waits for `{name}`.', { name: server.claim.name }),
      'Review it again.',
    )
  const next =
    allowScripts && pending.scripts.length > 0
      ? await reinstall(context, found, pending, true, task)
      : pending
  // Before the switch, so that no model gets a tool of the new version unseen.
  await modeStore(homes).update(({ servers }) => {
    servers[server.key] = { ...servers[server.key], holdChanges: true }
  })
  const status = await switchTo(homes, found, next, undefined).finally(() =>
    discardFolder(homes, next.folder),
  )
  await context.knownTools.keepForRollback({ key: server.key, name: server.claim.name })
  return status
}

export async function rollBack(
  context: Context,
  { server: wanted }: Input<'packages.rollback'>,
): Promise<PackageStatus> {
  const found = await findInstalled(context, wanted)
  const { server, install } = found
  if (!install.previous)
    throw new GatehouseError(
      'not-found',
      msg('`{name}` has no earlier version to go back to.', { name: server.claim.name }),
    )
  const status = await switchTo(context.homes, found, install.previous, install.current.version)
  await context.knownTools.rollBack({ key: server.key, name: server.claim.name })
  return status
}

async function switchTo(
  homes: Homes,
  { server, endpoint, install: { current } }: Installed,
  next: Revision,
  skipped: string | undefined,
): Promise<PackageStatus> {
  const { name, source } = server.claim
  await checkFiles(homes, server, next)
  const definition = exchange(name, endpoint, current.runs, next.runs)
  return changeInstall(
    homes,
    server.key,
    (now) => ({ ...now, current: next, previous: current, pending: undefined, skipped }),
    () => updateServer(homes, { name, project: source.project }, (entry) => Object.assign(entry, definition)),
  )
}

/** Puts one version's part of a definition in the place of another's, and keeps what the user has changed. */
function exchange(
  name: string,
  { args, env }: StdioEndpoint,
  old: Revision['runs'],
  next: Revision['runs'],
): Revision['runs'] {
  const isSame = isSameData(old.args, next.args)
  const at = [...args, ''].findIndex((_arg, start) =>
    old.args.every((each, offset) => args[start + offset] === each),
  )
  if (at < 0 && !isSame)
    throw new GatehouseError(
      'conflict',
      msg('The other version of `{name}` has other arguments, and you have edited these.', { name }),
      'Install it again.',
    )
  const edited = Object.entries(env).filter(([variable, value]) => old.env[variable] !== value)
  return {
    command: next.command,
    args: isSame ? args : args.toSpliced(at, old.args.length, ...next.args),
    env: { ...next.env, ...Object.fromEntries(edited) },
  }
}
