import { groupBy } from '#shared/collections.ts'
import { type Component, kindCounts, takenAlong } from '#shared/components.ts'
import type { Input } from '#shared/contract.ts'
import { because, joined, msg, reasonOf, type Translatable } from '#shared/i18n/translatable.ts'
import type { AgentBehaviour, Readiness } from '#shared/plugins.ts'
import { allowsPlugin, profileFor } from '#shared/profiles.ts'
import { isLoadedBy } from '../../manifest/load-table.ts'
import type { Part } from '../../manifest/part.ts'
import type { PluginFiles } from '../../plugins/plugin.ts'
import { leftOut } from '../../scope/resolve.ts'
import { isTable } from '../../storage/documents.ts'
import { isUnconfinable } from '../../trust/confinable.ts'
import type { Uses } from '../call.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import { isForAnother } from '../workspace/deliveries.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { installId } from './install.ts'
import { findPluginState } from './plugin-lookup.ts'

const mostNames = 3

/**
 * For each agent that takes plugins: what will not work there, and what the user must still do. It is worked out
 * when asked for, so that loading pays nothing for it.
 */
export async function readiness(
  { workspace }: Uses<'workspace'>,
  { plugin: wanted }: Input<'plugins.readiness'>,
): Promise<Readiness[]> {
  const state = await findPluginState(workspace, wanted)
  const agents = workspace.agents.filter(({ adapter }) => adapter.deliverer)
  return Promise.all(agents.map((agent) => readinessIn(agent, state, workspace)))
}

async function readinessIn(agent: AgentState, state: PluginState, workspace: Workspace): Promise<Readiness> {
  const { id, name } = agent.adapter
  const { plugin, gates, status } = state
  const behaviour = status.outlook.find((each) => each.agent === name)
  const loadsNow = behaviour?.loads ?? false
  // An agent that finds a plugin loads it by itself, once nothing holds it back. It finds none of our installs.
  const loadsItself = loadsNow || (behaviour !== undefined && !plugin.install)
  const answer = (
    works: Readiness['works'],
    verdict: Translatable,
    steps: Translatable[] = [],
  ): Readiness => ({
    agent: id,
    name,
    works,
    ready: works !== 'none' && steps.length === 0,
    ...because(joined([verdict, ...steps], ' ')),
  })
  if (!plugin.files.ok && loadsNow) return answer('some', msg('It may load, but cannot be checked.'))
  if (!plugin.files.ok || !(gates.source.open || plugin.winsElsewhere || loadsItself))
    return answer('none', msg('None of it will work. {cause}', { cause: reasonOf(gates.source) }))

  if (isForAnother(agent.adapter, plugin) && !loadsItself)
    return answer(
      'none',
      msg('It was adopted for some projects only, and this agent cannot keep it to those.'),
    )

  const files = plugin.files.value
  const parts = files.parts.filter(({ component }) => component.kind !== 'scripts')
  // An agent that loads a plugin by itself knows nothing of our switches.
  const on = loadsItself ? parts : parts.filter((part) => isOn(state, part))
  const skipped = await skippedBy(agent, state, files, on, loadsItself)
  const escapes = (part: Part): boolean => !loadsItself && state.rights !== undefined && isUnconfinable(part)
  const working = on.filter((part) => !skipped.has(part) && !escapes(part)).map(({ component }) => component)
  const gaps = [
    ...describeByKind([...skipped].map(({ component }) => component)),
    ...(on.length < parts.length ? [msg('what is switched off here')] : []),
    ...(on.some(escapes) ? [msg('what cannot be sandboxed')] : []),
    ...otherGaps(name, state, files),
  ]
  const giveTheRest =
    plugin.install || loadsItself || skipped.size === 0 || plugin.agentInstall === undefined
      ? []
      : [msg('Adopt it to give it to this agent.')]
  if (working.length === 0 && parts.length > 0) {
    const cause = on.length === 0 ? msg('It is all switched off.') : notLoaded(state, loadsItself)
    return answer('none', msg('None of it will work. {cause}', { cause }), giveTheRest)
  }
  const steps = [
    ...(loadsItself ? holdUps(behaviour) : [...gateSteps(state), ...optionSteps(state)]),
    ...dependencySteps(state, files, workspace),
    ...(loadsItself ? [] : deliverySteps(agent, state, workspace)),
    ...(working.some(({ kind }) => kind === 'hooks') ? hookSteps(agent) : []),
    ...giveTheRest,
  ]
  return gaps.length === 0
    ? answer('all', msg('All of it will work.'), steps)
    : answer('some', msg('It will work, except for {list}.', { list: listOf(gaps) }), steps)
}

function isOn({ off, switches }: PluginState, { component }: Part): boolean {
  return !off.has(component.id) && !takenAlong(component, off, switches.kindsOff.includes('scripts'))
}

async function skippedBy(
  { adapter }: AgentState,
  { plugin }: PluginState,
  files: PluginFiles,
  parts: readonly Part[],
  loadsItself: boolean,
): Promise<Set<Part>> {
  const withoutHelper = (part: Part): boolean =>
    !loadsItself &&
    part.component.kind === 'mcpServers' &&
    isTable(part.definition) &&
    'headersHelper' in part.definition
  // Of a plugin that we did not install, we pass on only the servers, through the gateway.
  if (!plugin.install && !loadsItself)
    return new Set(parts.filter((part) => part.component.kind !== 'mcpServers' || withoutHelper(part)))
  const known = parts.filter((part) => isLoadedBy(adapter.name, part.component.kind) && !withoutHelper(part))
  const passedOver = new Set(await adapter.deliverer?.skips?.(known, files))
  const loaded = new Set(known.filter((part) => !passedOver.has(part)))
  return new Set(parts.filter((part) => !loaded.has(part)))
}

function notLoaded({ plugin }: PluginState, loadsItself: boolean): Translatable {
  return plugin.install || loadsItself
    ? msg('It holds nothing that this agent loads.')
    : msg('This agent does not load it by itself, and only what Gatehouse installed is delivered.')
}

/** What never became a component. */
function otherGaps(agent: string, { plugin }: PluginState, files: PluginFiles): Translatable[] {
  return [
    ...files.passedOver
      .filter((each) => each.agent === agent)
      .map(({ kind, file }) =>
        msg('the `{kind}` of {file}, as another manifest is followed', { kind, file }),
      ),
    ...(plugin.install?.current.unfetched ?? []).map((folder) => msg('the submodule {folder}', { folder })),
    ...(files.warnings.length > 0 ? [msg('what could not be read')] : []),
  ]
}

function holdUps(behaviour: AgentBehaviour | undefined): Translatable[] {
  return behaviour?.loads === false ? [msg('Not loaded now: {cause}.', { cause: reasonOf(behaviour) })] : []
}

function gateSteps({ plugin, gates }: PluginState): Translatable[] {
  return [
    ...(plugin.enabled.open ? [] : [msg('Enable it.')]),
    ...(gates.trust.open ? [] : [msg('Review and trust it.')]),
  ]
}

function optionSteps({ status }: PluginState): Translatable[] {
  const unset = status.options
    .filter(({ required, isSet }) => required && !isSet)
    .map(({ key, title }) => (title === key ? key : `${title} (\`${key}\`)`))
  return unset.length > 0 ? [msg('Set a value for {list}.', { list: unset.join(', ') })] : []
}

/** Claude Code sees to the dependencies of its own installs. */
function dependencySteps(
  { plugin }: PluginState,
  files: PluginFiles,
  { plugins }: Workspace,
): Translatable[] {
  if (!plugin.install || files.dependencies.length === 0) return []
  const byName = groupBy(plugins, (state) => state.plugin.name)
  const [missing, shut] = [new Set<string>(), new Set<string>()]
  const seen = new Set([plugin])
  const own = plugin.install.marketplace
  // Following one may add more to this list.
  const wanted = files.dependencies.map(({ name, marketplace = own }) => ({ name, marketplace }))
  for (const { name, marketplace } of wanted) {
    const found = byName
      .get(name)
      ?.find(
        ({ plugin: { install, agentInstall } }) =>
          !marketplace || (install ?? agentInstall)?.marketplace === marketplace,
      )
    if (!found) missing.add(marketplace ? installId(name, marketplace) : name)
    if (!found || seen.has(found.plugin)) continue
    seen.add(found.plugin)
    if (!found.viewPermit && !found.status.outlook.some(({ loads }) => loads)) shut.add(found.plugin.id)
    for (const next of found.plugin.files.ok ? found.plugin.files.value.dependencies : [])
      wanted.push({ name: next.name, marketplace: next.marketplace ?? marketplace })
  }
  return [
    ...(missing.size > 0 ? [msg('Install {list}, which it needs.', { list: [...missing].join(', ') })] : []),
    ...(shut.size > 0
      ? [msg('Enable and trust {list}, which it needs.', { list: [...shut].join(', ') })]
      : []),
  ]
}

function deliverySteps(
  { status }: AgentState,
  { plugin, viewPermit }: PluginState,
  { project, status: { profiles } }: Workspace,
): Translatable[] {
  const { id: agent, name, connected, delivered } = status
  if (!connected && !delivered.includes(plugin.id)) return [msg('Connect {name}.', { name })]
  const profile = profileFor(profiles, { agent, folder: project?.folder })
  if (profile && plugin.install && !allowsPlugin(profile, plugin.id)) return [reasonOf(leftOut(profile))]
  const isMissing = plugin.install && viewPermit && !delivered.includes(plugin.id)
  return isMissing ? [msg('{name} does not have it yet: see why under Agents.', { name })] : []
}

function hookSteps({ adapter: { deliverer } }: AgentState): Translatable[] {
  return deliverer?.hooksNeed ? [msg(deliverer.hooksNeed)] : []
}

/** For example "2 agents (checker, helper)". */
function describeByKind(components: readonly Component[]): Translatable[] {
  return [...groupBy(components, ({ kind }) => kind).values()].flatMap((same) => {
    const names = same.slice(0, mostNames).map(({ name }) => name)
    const counted = same[0] && msg(kindCounts[same[0].kind], { count: same.length })
    const list = [...names, ...(same.length > mostNames ? ['…'] : [])].join(', ')
    return counted ? msg('{counted} ({list})', { counted, list }) : []
  })
}

function listOf(items: readonly Translatable[]): Translatable {
  return items.reduce((list, item) => msg('{list}, {item}', { list, item }))
}
