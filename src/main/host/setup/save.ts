import { isAbsolute } from 'node:path'
import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { setupNouns } from '#shared/setup.ts'
import { noSuchProfile } from '../../config/profile-store.ts'
import { statIfPresent, updateFile } from '../../storage/files.ts'
import { isSameData } from '../../storage/hash.ts'
import { rewriteJson } from '../../storage/json-rewrite.ts'
import type { Uses } from '../call.ts'
import { inFileOrder, withoutEmpty } from './file-order.ts'
import { type ServerEntry, type Setup, sorted } from './format.ts'
import { originOf, recordOrigins } from './origins.ts'
import { toPortable } from './paths.ts'
import { optionAspect } from './plan-plugins.ts'
import { asRecorded } from './plan-servers.ts'
import { extrasOf } from './plan.ts'
import { describePresent, type Present } from './present.ts'
import { locateSetup, parseSetup } from './read.ts'
import { refuseSecrets } from './refuse-secrets.ts'

/** Unlike our own files, it is for others to read. */
const newFileMode = 0o644

/** Writes what this scope has. A file that is broken, or of a newer format, is left as it is. */
export async function saveSetup(
  context: Uses<'homes' | 'workspace' | 'run'>,
  { file: given }: Input<'setup.save'>,
): Promise<Output<'setup.save'>> {
  const { file, folders } = await locateSetup(context, given)
  const [unread] = context.workspace.status.problems
  // What could not be read would look as if the user did not have it.
  if (unread) throw GatehouseError.from(unread)
  const present = await describePresent(context, folders)
  const local = worthSaving(present)
  refuseSecrets(local)
  const lost = local.use.find(({ profile }) => !Object.hasOwn(local.profiles, profile))
  if (lost) throw noSuchProfile(lost.profile)
  const setup = toPortable(local, folders)

  let [changed, dropped] = [false, [] as Translatable[]]
  const rewrite = (text = ''): string => {
    const earlier = text.trim() === '' ? undefined : parseSetup(text.replace(/^\uFEFF/, ''), file)
    const document = inFileOrder({ ...setup, $schema: earlier?.$schema })
    dropped = (earlier ? extrasOf(earlier, setup) : []).map(({ kind, name }) =>
      msg('{kind} `{name}` was taken out, since you do not have it.', { kind: msg(setupNouns[kind]), name }),
    )
    changed = !earlier || !isSameData(inFileOrder(earlier), document)
    return changed ? rewriteJson(text, document) : text
  }
  await updateFile(file, rewrite, (await statIfPresent(file)) ? undefined : newFileMode)
  // So that a teammate's later change of them reaches the one who saved them too.
  await recordOrigins(context.homes, file, [
    ...Object.entries(local.servers).map(([name, entry]) =>
      originOf({ kind: 'server', name }, 'definition', asRecorded(entry)),
    ),
    ...Object.entries(local.plugins).flatMap(([name, { options = {} }]) =>
      Object.entries(options).map(([key, value]) =>
        originOf({ kind: 'plugin', name }, optionAspect(key), value),
      ),
    ),
    ...Object.entries(local.profiles).map(([name, items]) =>
      originOf({ kind: 'profile', name }, 'items', sorted(items)),
    ),
  ])

  const leftOut = Object.values(present.unportable).flatMap((reasons) =>
    [...reasons].map(([name, reason]) => msg('`{name}` is left out. {reason}', { name, reason })),
  )
  const sources = [...Object.values(setup.marketplaces), ...Object.values(setup.plugins)].map(
    ({ source }) => source,
  )
  const onlyHere = sorted(sources.filter((source) => isAbsolute(source.replace(/^file:\/\//, '')))).map(
    (source) =>
      msg('{source} is outside your home and the project, so another computer may not have it.', { source }),
  )
  return {
    file,
    changed,
    plugins: Object.keys(setup.plugins).length,
    servers: Object.values(setup.servers).filter(({ plugin }) => plugin === undefined).length,
    warnings: [...leftOut, ...onlyHere, ...dropped],
  }
}

function worthSaving({ setup, unportable }: Present): Setup {
  const only = <Entry>(
    entries: Record<string, Entry>,
    test: (entry: Entry, name: string) => boolean,
  ): Record<string, Entry> =>
    Object.fromEntries(Object.entries(entries).filter(([name, entry]) => test(entry, name)))
  const plugins = only(setup.plugins, (_entry, id) => !unportable.plugins.has(id))
  const saysSomething = ({ plugin, ...switches }: ServerEntry): boolean =>
    plugin === undefined || (Object.hasOwn(plugins, plugin) && Object.keys(withoutEmpty(switches)).length > 0)
  return {
    ...setup,
    // One that was never fetched is known only from an agent's files.
    marketplaces: only(
      setup.marketplaces,
      ({ source, commit }) => commit !== undefined || isAbsolute(source),
    ),
    plugins,
    servers: only(setup.servers, (entry, name) => !unportable.servers.has(name) && saysSomething(entry)),
  }
}
