import { ownValue } from '#shared/collections.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { ServerMode } from '#shared/servers.ts'
import { isSameData } from '../../storage/hash.ts'
import { followEnabled, followRights, followSwitches } from './follow.ts'
import type { ServerEntry } from './format.ts'
import { settingsOf } from './present.ts'
import { type Sides, Step } from './step.ts'

export function planServers(sides: Sides): Step<ServerEntry>[] {
  const { wanted, present } = sides
  const ofPlugins = Object.entries(present.setup.servers).filter(([, { plugin }]) => plugin !== undefined)
  // A plugin's server has another id where something else has its name.
  const idHere = (name: string, { plugin }: ServerEntry): string =>
    ofPlugins.find(
      ([id, entry]) => entry.plugin === plugin && present.otherIds.get(id)?.includes(name),
    )?.[0] ?? name
  const listed = Object.entries(wanted.servers).map(([name, entry]) => [idHere(name, entry), entry] as const)
  const named = new Set(listed.map(([id, { plugin }]) => `${id} ${plugin}`))
  // A plugin's server has an entry only where a switch of it is set, so having none says something too.
  const unlisted = ofPlugins.flatMap(([id, { plugin = '' }]) =>
    Object.hasOwn(wanted.plugins, plugin) && !named.has(`${id} ${plugin}`) ? [[id, { plugin }] as const] : [],
  )
  return [...unlisted, ...listed].map(([name, entry]) => planServer(name, entry, sides))
}

/** A definition as its origin is recorded: installing a package adds the integrity and the lock that a file may lack. */
export function asRecorded(entry: ServerEntry): object {
  const { name, version } = entry.package ?? {}
  return { ...definitionOf(entry), package: entry.package && { name, version } }
}

/** What decides which code a server runs, and where. */
function definitionOf(entry: ServerEntry): { package?: object; here?: true } {
  const { name, version, integrity, lock } = entry.package ?? {}
  return {
    ...settingsOf(entry),
    package: entry.package && { name, version, integrity, lock },
    here: entry.here || undefined,
  }
}

function planServer(name: string, want: ServerEntry, { present, origins }: Sides): Step<ServerEntry> {
  const step = new Step('server', name, { ...want }, origins)
  const { target } = step
  const found = ownValue(present.setup.servers, name)
  // Only a server that the user has added can stand in the way: a plugin's gives up its name.
  const have = found && (want.plugin !== undefined || found.plugin === undefined) ? found : undefined
  if (have && (have.plugin !== want.plugin || !covers(definitionOf(have), definitionOf(want)))) {
    // In another place it would be a second server, and the first would stay.
    const staysPut = want.plugin === undefined && Boolean(have.here) === Boolean(want.here)
    if (!staysPut || !step.cameFromFile('definition', asRecorded(have))) {
      step.kept.push(msg('Yours is defined differently. Remove it to get this one.'))
      return step
    }
    step.change('definition', asRecorded(want), msg('Replace its definition.'))
  } else if (!have && want.plugin === undefined)
    step.change(
      'definition',
      asRecorded(want),
      want.here ? msg('Add it for this project.') : msg('Add it for every project.'),
    )

  const isListed = (list: string[] | undefined, tool: string): boolean => list?.includes(tool) === true
  target.disabledTools = followSwitches(step, 'tools', have?.disabledTools, want.disabledTools, isListed)
  if (want.plugin === undefined) target.rights = followRights(step, have?.rights, want.rights)
  target.mode = followMode(step, have?.mode ?? {}, want.mode ?? {}, have && present.modes.get(name))
  followEnabled(step, have ?? {}, want)
  return step
}

/** A package that is written by hand may leave out its integrity and its lock, and then any will do. */
function covers(have: { package?: object }, want: { package?: object }): boolean {
  const named = Object.entries(want.package ?? {}).filter(([, value]) => value !== undefined)
  return isSameData(have, {
    ...want,
    package: want.package && { ...have.package, ...Object.fromEntries(named) },
  })
}

/** Returns the modes to change. An entry names those that are not the usual, so one that it omits goes back to that. */
function followMode(
  step: Step<unknown>,
  have: Partial<ServerMode>,
  want: Partial<ServerMode>,
  standing: ServerMode | undefined,
): Partial<ServerMode> {
  const changed: Partial<ServerMode> = {}
  for (const setting of Object.keys({ ...have, ...want }) as (keyof ServerMode)[]) {
    const after = want[setting] ?? !have[setting]
    // What a server that is still to come has by default is not known here, so each mode that it names is set.
    const before = standing?.[setting] ?? !after
    // Secrets and sandboxes route a server by themselves, on the computer that has them.
    if (setting === 'routed' && !after) continue
    const list = `\`${setting}\``
    const stands = step.follow({
      aspect: setting,
      have: before,
      want: after,
      overrules: have.holdChanges === true && setting === 'holdChanges',
      change: after ? msg('Switch on {list}.', { list }) : msg('Switch off {list}.', { list }),
      kept: msg('You hold back its changed tools.'),
    })
    if (stands !== before) changed[setting] = stands
  }
  return changed
}
