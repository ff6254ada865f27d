import { msg } from '#shared/i18n/translatable.ts'
import { decidingUse, type ProfilePlace } from '#shared/profile-uses.ts'
import { type Rights, widensRights } from '#shared/rights.ts'
import type { ServerMode } from '#shared/servers.ts'
import type { SetupSubject } from '#shared/setup.ts'
import { decisions, type ToolRule, widensRules, withChange } from '#shared/tool-policy.ts'
import { repositoryKey } from '../../marketplace/git-location.ts'
import { isSameData } from '../../storage/hash.ts'
import {
  everyAgent,
  type MarketplaceEntry,
  type PluginEntry,
  type ServerEntry,
  type Setup,
  type UseEntry,
} from './format.ts'
import type { Origins } from './origins.ts'
import { type Present, settingsOf } from './present.ts'
import { Step } from './step.ts'

/** A step for every entry of the file, also for one that needs nothing. */
export interface Plan {
  marketplaces: Step<MarketplaceEntry>[]
  plugins: Step<PluginEntry>[]
  servers: Step<ServerEntry>[]
  rules: Step<ToolRule>[]
  profiles: Step<string[]>[]
  uses: Step<UseEntry>[]
}

interface Sides {
  wanted: Setup
  present: Present
  origins: Origins
}

/** Decides what applying a file does. It removes nothing of the user's, and loosens none of their rules. */
export function planSetup(sides: Sides): Plan {
  const { marketplaces, plugins, profiles, use } = sides.wanted
  // A plugin's server has an entry only where a switch of it is set, so having none says something too.
  const unlisted = Object.entries(sides.present.setup.servers).flatMap(
    ([name, { plugin }]): [string, ServerEntry][] =>
      plugin !== undefined && Object.hasOwn(plugins, plugin) ? [[name, { plugin }]] : [],
  )
  const servers = new Map([...unlisted, ...Object.entries(sides.wanted.servers)])
  return {
    marketplaces: Object.entries(marketplaces).map(([name, entry]) => planMarketplace(name, entry, sides)),
    plugins: Object.entries(plugins).map(([id, entry]) => planPlugin(id, entry, sides)),
    servers: [...servers].map(([name, entry]) => planServer(name, entry, sides)),
    rules: planRules(sides),
    profiles: Object.entries(profiles).map(([name, items]) => planProfile(name, items, sides)),
    uses: use.map((entry) => planUse(entry, sides)),
  }
}

export function stepsOf(plan: Plan): Step<unknown>[] {
  return Object.values(plan).flat() as Step<unknown>[]
}

/** What `present` has that `wanted` does not name. */
export function extrasOf(present: Setup, wanted: Setup): SetupSubject[] {
  const subjectsOf = (setup: Setup): SetupSubject[] => [
    ...Object.keys(setup.marketplaces).map((name) => ({ kind: 'marketplace' as const, name })),
    ...Object.keys(setup.plugins).map((name) => ({ kind: 'plugin' as const, name })),
    ...Object.entries(setup.servers).flatMap(([name, { plugin }]) =>
      plugin ? [] : { kind: 'server' as const, name },
    ),
    ...rulesOf(setup).map((rule) => ({ kind: 'rule' as const, name: nameOfRule(rule) })),
    ...Object.keys(setup.profiles).map((name) => ({ kind: 'profile' as const, name })),
    ...setup.use.map((use) => ({ kind: 'use' as const, name: nameOfUse(use) })),
  ]
  const named = new Set(subjectsOf(wanted).map(({ kind, name }) => `${kind} ${name}`))
  return subjectsOf(present).filter(({ kind, name }) => !named.has(`${kind} ${name}`))
}

function own<Value>(entries: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(entries, name) ? entries[name] : undefined
}

export function sorted(list: readonly string[] = []): string[] {
  return [...new Set(list)].toSorted()
}

function isSameSource(a: { source: string }, b: { source: string }): boolean {
  return repositoryKey(a.source) === repositoryKey(b.source)
}

function planMarketplace(
  name: string,
  want: MarketplaceEntry,
  { present, origins }: Sides,
): Step<MarketplaceEntry> {
  const step = new Step('marketplace', name, want, origins)
  const { marketplaces } = present.setup
  const have =
    Object.values(marketplaces).find((other) => isSameSource(other, want)) ?? own(marketplaces, name)
  if (!have) step.change('source', want.source, msg('Add it from {source}.', { source: want.source }))
  else if (!isSameSource(have, want))
    step.kept.push(msg('Yours comes from {source}.', { source: have.source }))
  else if (have.ref !== want.ref) step.kept.push(msg('Yours follows {ref}.', { ref: have.ref ?? 'HEAD' }))
  return step
}

function planPlugin(id: string, want: PluginEntry, { present, origins }: Sides): Step<PluginEntry> {
  const step = new Step('plugin', id, { ...want }, origins)
  const { target } = step
  const found = own(present.setup.plugins, id)
  const have: PluginEntry = found ?? { source: want.source, digest: '', enabled: false, trusted: false }
  const files = { source: [want.source, want.commit?.slice(0, 12), want.path].filter(Boolean).join(' ') }
  if (!found) step.change('files', want.source, msg('Install it from {source}.', files))
  else if (
    have.digest !== want.digest &&
    !isSameSource(have, want) &&
    !step.cameFromFile('files', have.source)
  ) {
    // Other code would get this one's secrets and data.
    step.kept.push(msg('Yours comes from {source}.', { source: have.source }))
    return step
  } else if (have.digest !== want.digest || have.commit !== want.commit || present.damaged.has(id))
    step.change('files', want.source, msg('Replace the version that you have with {source}.', files))

  const isOff = (list: string[] | undefined, item: string): boolean =>
    list !== undefined && (list.includes(item) || list.includes(item.split(':')[0] ?? ''))
  target.off = followSwitches(step, 'off', have.off, want.off, isOff)
  target.rights = followRights(step, have.rights, want.rights)
  for (const [key, value] of Object.entries(want.options ?? {}))
    if (own(have.options ?? {}, key) !== value)
      step.change('options', null, msg('Set `{key}` to `{value}`.', { key, value }))
  for (const key of Object.keys(have.options ?? {}))
    if (!Object.hasOwn(want.options ?? {}, key)) step.kept.push(msg('You have also set `{key}`.', { key }))

  if (want.trusted !== false && have.trusted === false) step.change('trusted', true, msg('Trust it.'))
  if (want.trusted === false && have.trusted !== false) step.kept.push(msg('You have trusted it.'))
  target.trusted = want.trusted !== false || have.trusted !== false
  followEnabled(step, have, want)
  return step
}

/** What decides which code a server runs, and where. */
export function definitionOf(entry: ServerEntry): { package?: object; here?: true } {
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
  const found = own(present.setup.servers, name)
  // Only a server that the user has added can stand in the way: a plugin's gives up its name.
  const have = found && (want.plugin !== undefined || found.plugin === undefined) ? found : undefined
  const definition = definitionOf(want)
  if (have && (have.plugin !== want.plugin || !covers(definitionOf(have), definition))) {
    if (want.plugin !== undefined || !step.cameFromFile('definition', definitionOf(have))) {
      step.kept.push(msg('Yours is defined differently. Remove it to get this one.'))
      return step
    }
    step.change('definition', definition, msg('Replace its definition.'))
  } else if (!have && want.plugin === undefined)
    step.change(
      'definition',
      definition,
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

function followEnabled(step: Step<unknown>, have: { enabled?: boolean }, want: { enabled?: boolean }): void {
  const enabled = want.enabled !== false
  if (enabled !== (have.enabled !== false))
    step.change('enabled', enabled, enabled ? msg('Enable it.') : msg('Disable it.'))
}

/** Returns what is off afterwards. */
function followSwitches(
  step: Step<unknown>,
  aspect: string,
  have: string[] | undefined,
  want: string[] | undefined,
  isOff: (list: string[] | undefined, item: string) => boolean,
): string[] {
  const listOf = (items: string[]): { list: string } => ({
    list: items.map((item) => `\`${item}\``).join(', '),
  })
  const goingOff = sorted(want).filter((item) => !isOff(have, item))
  const onlyHere = sorted(have).filter((item) => !isOff(want, item))
  if (goingOff.length > 0) step.change(aspect, sorted(want), msg('Switch off {list}.', listOf(goingOff)))
  if (onlyHere.length === 0) return sorted(want)
  if (step.cameFromFile(aspect, sorted(have))) {
    step.change(aspect, sorted(want), msg('Switch on {list}.', listOf(onlyHere)))
    return sorted(want)
  }
  step.kept.push(msg('You have switched off {list}.', listOf(onlyHere)))
  return sorted([...(want ?? []), ...onlyHere])
}

function followRights(
  step: Step<unknown>,
  have: Rights | undefined,
  want: Rights | undefined,
): Rights | undefined {
  const inOrder = (rights: Rights | undefined): Rights | undefined =>
    rights && {
      read: sorted(rights.read),
      write: sorted(rights.write),
      hosts: sorted(rights.hosts),
      steer: rights.steer,
    }
  const [before, after] = [inOrder(have), inOrder(want)]
  const stands = step.follow({
    aspect: 'rights',
    have: before,
    want: after,
    overrules: widensRights(have, want),
    change: !have
      ? msg('Put it in a sandbox.')
      : want
        ? msg('Change its rights.')
        : msg('Take it out of its sandbox.'),
    kept: msg('Its sandbox here allows less than the file asks for.'),
  })
  return stands === before ? have : want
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

function rulesOf({ toolPolicy }: Setup): ToolRule[] {
  return Object.entries(toolPolicy).flatMap(([agent, rules]) =>
    Object.entries(rules).map(([pattern, decision]) => ({
      pattern,
      decision,
      ...(agent !== everyAgent && { agent }),
    })),
  )
}

function nameOfRule({ pattern, agent }: ToolRule): string {
  return agent === undefined ? pattern : `${pattern} (${agent})`
}

/** Whether adding a rule could let a call through more easily than these rules do. */
export function loosens(rules: readonly ToolRule[], rule: ToolRule): boolean {
  const rivals = rules.filter(
    ({ decision }) => decisions.indexOf(decision) < decisions.indexOf(rule.decision),
  )
  return widensRules(rivals, withChange(rivals, rule))
}

/** No rule is ever loosened, not even one that came from this file. */
function planRules({ wanted, present, origins }: Sides): Step<ToolRule>[] {
  const [have, want] = [rulesOf(present.setup), rulesOf(wanted)]
  const [standing, named] = [
    new Map(have.map((rule) => [nameOfRule(rule), rule])),
    new Set(want.map(nameOfRule)),
  ]
  const stepOf = (rule: ToolRule): Step<ToolRule> => new Step('rule', nameOfRule(rule), rule, origins)
  const asked = want.map((rule) => {
    const [step, { decision }] = [stepOf(rule), rule]
    if (standing.get(step.name)?.decision === decision) return step
    if (loosens(have, rule)) step.kept.push(msg('`{decision}` would loosen a rule of yours.', { decision }))
    else step.change('decision', decision, msg('Set it to `{decision}`.', { decision }))
    return step
  })
  const overruling = have
    .filter((rule) => !named.has(nameOfRule(rule)) && loosens(want, rule))
    .map((rule) => {
      const step = stepOf(rule)
      step.kept.push(
        msg('Your `{decision}` outranks a stricter rule of the file.', { decision: rule.decision }),
      )
      return step
    })
  return [...asked, ...overruling]
}

function planProfile(name: string, items: string[], { present, origins }: Sides): Step<string[]> {
  const step = new Step('profile', name, sorted(items), origins)
  const have = own(present.setup.profiles, name)
  const describe = (list: string[]): string => list.join(', ') || '—'
  step.follow({
    aspect: 'items',
    have: have && sorted(have),
    want: step.target,
    overrules: have !== undefined,
    change: msg('Let it hold {list}.', { list: describe(step.target) }),
    kept: msg('Yours holds {list}.', { list: describe(have ?? []) }),
  })
  return step
}

function nameOfUse({ agent, here }: UseEntry): string {
  return `${agent ?? everyAgent}${here ? ' (here)' : ''}`
}

function planUse(want: UseEntry, { wanted, present, origins }: Sides): Step<UseEntry> {
  const step = new Step('use', nameOfUse(want), want, origins)
  const have = present.setup.use.find((use) => nameOfUse(use) === step.name)
  const isAsked = (use: UseEntry): boolean =>
    wanted.use.some((other) => nameOfUse(other) === nameOfUse(use) && other.profile === use.profile)
  const displaced = have ?? present.setup.use.find((use) => !isAsked(use) && outranks(want, use))
  step.follow({
    aspect: 'profile',
    have: have?.profile,
    want: want.profile,
    overrules: displaced !== undefined,
    change: msg('Use the profile `{name}`.', { name: want.profile }),
    kept: msg('You have chosen the profile `{name}`.', { name: displaced?.profile ?? '' }),
  })
  return step
}

/** Whether some caller that has the profile of `old` would get that of `added` instead. */
function outranks(added: UseEntry, old: UseEntry): boolean {
  if (added.agent && old.agent && added.agent !== old.agent) return false
  const [ours, theirs] = [added, old].map(({ agent, here }): ProfilePlace => ({
    agent,
    project: here ? '.' : undefined,
  }))
  return decidingUse([theirs ?? {}, ours ?? {}], { agent: added.agent ?? old.agent, folder: '.' }) === ours
}
