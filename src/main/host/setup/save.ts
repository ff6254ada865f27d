import { isAbsolute } from 'node:path'
import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { Rights } from '#shared/rights.ts'
import { setupNouns } from '#shared/setup.ts'
import { mask, secretValues, writtenSecretsOf } from '../../config/masking.ts'
import { endpointIn } from '../../config/server-definition.ts'
import { isBlank } from '../../config/server-edits.ts'
import { expand, mapValues, variablesIn } from '../../config/variables.ts'
import { statIfPresent, updateFile } from '../../storage/files.ts'
import { isSameData } from '../../storage/hash.ts'
import { rewriteJson } from '../../storage/json-rewrite.ts'
import type { Uses } from '../call.ts'
import { definitionOf, extrasOf, sorted } from './compare.ts'
import { type PluginEntry, type ServerEntry, type Setup, setupSchema } from './format.ts'
import { originOf, recordOrigins } from './origins.ts'
import { toPortable } from './paths.ts'
import { describePresent, type Present } from './present.ts'
import { locateSetup, parseSetup } from './read.ts'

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
      originOf({ kind: 'server', name }, 'definition', definitionOf(entry)),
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

function refuseSecrets({ marketplaces, plugins, servers }: Setup): void {
  for (const [name, entry] of Object.entries(servers)) {
    const endpoint = endpointIn(entry.package ? { ...entry, command: 'node' } : entry)
    if (endpoint && writtenSecretsOf(endpoint).some(isLiteral))
      throw new GatehouseError(
        'refused',
        msg('The server `{name}` has a value that looks like a secret, so nothing was saved.', { name }),
        'Put a variable in its place, and keep the value in the keychain or your environment.',
      )
  }
  for (const [name, entry] of [...Object.entries(marketplaces), ...Object.entries(plugins)]) {
    const { options = {} } = entry as Pick<PluginEntry, 'options'>
    if (
      secretValues(options).length > 0 ||
      [entry.source, ...Object.values(options)].some((text) => mask(text) !== text)
    )
      throw new GatehouseError(
        'refused',
        msg('`{name}` has a source or an option that looks like a secret, so nothing was saved.', { name }),
      )
  }
}

/** `${USER}:${TOKEN}` is none, and the fallback in `${TOKEN:-abcd}` is one. */
function isLiteral(secret: string): boolean {
  const blank = Object.fromEntries(variablesIn(secret).map((name) => [name, '']))
  return Object.keys(blank).length === 0 || /\w{4}/.test(expand(secret, blank))
}

/** The same set-up always gives the same text: names in order, keys as the schema has them, and nothing that is empty. */
function inFileOrder(setup: Setup): object {
  const { $schema, version, marketplaces, plugins, servers, toolPolicy, profiles, use } =
    setupSchema.parse(setup)
  const byName = <Value>(entries: Record<string, Value> = {}): Record<string, Value> =>
    Object.fromEntries(Object.entries(entries).toSorted(([a], [b]) => (a < b ? -1 : 1)))
  const tidy = <Entry extends { rights?: Rights }>(entry: Entry, more: Partial<Entry>): object => ({
    ...withoutEmpty({
      ...mapValues(entry, (value, key) => more[key as keyof Entry] ?? value),
      rights: undefined,
    }),
    // An empty sandbox is one that allows nothing.
    rights: entry.rights && withoutEmpty({ ...entry.rights, steer: entry.rights.steer || undefined }),
  })
  return withoutEmpty({
    $schema,
    version,
    marketplaces: byName(marketplaces),
    plugins: byName(
      mapValues(plugins, (entry) => tidy(entry, { off: sorted(entry.off), options: byName(entry.options) })),
    ),
    servers: byName(
      mapValues(servers, (entry) =>
        tidy(entry, {
          env: byName(entry.env),
          headers: byName(entry.headers),
          disabledTools: sorted(entry.disabledTools),
        }),
      ),
    ),
    toolPolicy: byName(mapValues(toolPolicy, (rules) => byName(rules))),
    profiles: byName(mapValues(profiles, (items) => sorted(items))),
    use: use.toSorted((a, b) => (`${a.here} ${a.agent ?? ''}` < `${b.here} ${b.agent ?? ''}` ? -1 : 1)),
  })
}

function withoutEmpty(entry: object): object {
  return Object.fromEntries(Object.entries(entry).filter(([key, value]) => !isBlank(key, value)))
}
