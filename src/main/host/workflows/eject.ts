import { join } from 'node:path'
import type { Output } from '#shared/contract.ts'
import { attempt, descriptionOf, GatehouseError, unwrap } from '#shared/errors.ts'
import { joined, msg, type Translatable } from '#shared/i18n/translatable.ts'
import { handoverKeys, isOwedTo } from '../../agents/adoptions.ts'
import { exchange } from '../../agents/delivery.ts'
import { readServers } from '../../agents/entry.ts'
import { serversOf } from '../../agents/own-servers.ts'
import { readGrokConfig } from '../../config/grok-config.ts'
import { launcherFile } from '../../config/launcher.ts'
import { readRouted, routedEntry, routeStore, unroute } from '../../config/routed-servers.ts'
import { hasLiteralDollar } from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import { registry } from '../../marketplace/registry.ts'
import { isTable } from '../../storage/documents.ts'
import { isWithin, readText } from '../../storage/files.ts'
import type { Homes } from '../../storage/homes.ts'
import { readTrustedRoots, setRootTrusted } from '../../trust/trusted-roots.ts'
import { ViewChecks } from '../../trust/view-checks.ts'
import type { Uses } from '../call.ts'
import { differencesFrom } from '../workspace/agent-servers.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { findAgent, withdraw } from './connect-agent.ts'
import { handBack, handBackUnrecorded } from './hand-back.ts'
import { unlockServer } from './unlock-server.ts'

type EjectParts = Uses<'homes' | 'workspace' | 'keychain' | 'run'>

/** What was done, and what could not be. */
class Report {
  readonly done: Translatable[] = []
  readonly left: Translatable[] = []

  /** One step that fails stops no other. `subject` says what is left then, where its error does not. */
  async try(step: () => Promise<Translatable | void>, subject?: Translatable): Promise<void> {
    const outcome = await attempt(step)
    if (!outcome.ok) this.left.push(joined([subject ?? [], descriptionOf(outcome.problem)].flat(), ' '))
    else if (outcome.value) this.done.push(outcome.value)
  }
}

/** Takes Gatehouse out of every agent's files, or fails with what is left in them. It can be run again. */
export async function eject(context: EjectParts): Promise<Output<'adoption.eject'>> {
  const { homes } = context
  const report = new Report()
  // Before the views are withdrawn, so that an agent is never without a plugin of its own.
  await report.try(() => returnPlugins(context, report))
  for (const { adapter } of context.workspace.agents) await report.try(() => disconnect(context, adapter.id))
  await report.try(() => returnServers(context, report))
  for (const agent of context.workspace.agents) await report.try(() => refuseLeftovers(homes, agent))
  if (report.left.length > 0)
    throw new GatehouseError(
      'refused',
      joined([...report.done, ...report.left], '\n'),
      'Mend that, and eject again.',
    )
  // Last, since a plugin is handed back switched on only while it is trusted.
  return [...report.done, ...(await withdrawTrust(homes))]
}

async function returnPlugins(context: EjectParts, report: Report): Promise<void> {
  const { homes } = context
  const keys = await handoverKeys(homes)
  const read = await attempt(() => registry(homes).read())
  if (!read.ok && keys.length > 0) {
    const list = keys.map((key) => key.replace(/-\w+$/, '')).join(', ')
    report.left.push(msg('These adopted plugins were not handed back: {list}.', { list }))
  }
  const { installs } = unwrap(read)
  for (const { id, name } of installs.filter(({ adopted }) => adopted))
    await report.try(
      async () => {
        const { done, left } = await handBack(context, id)
        if (left) report.left.push(left)
        return done
      },
      msg('The plugin `{name}` was not handed back.', { name }),
    )
  for (const key of keys.filter((each) => !installs.some((install) => install.key === each)))
    await report.try(() => handBackUnrecorded(context, key))
}

async function disconnect(context: EjectParts, id: string): Promise<Translatable | undefined> {
  const { homes, workspace, run } = context
  const state = findAgent(workspace, id)
  const { adapter, site, status, record } = state
  // What could not be handed back is the only copy that the agent has.
  const kept = state.plugins.filter(({ permit }) => isOwedTo(id, permit.plugin.install?.adopted))
  if (status.connected || record?.site) {
    const changes = await changesSinceMove(context, state)
    await (kept.length > 0 ? withdraw(context, state, kept) : run('agents.disconnect', { agent: id }))
    const list = kept.map(({ name }) => name).join(', ')
    const lines = [
      msg('Disconnected {name}. {reload}', { name: adapter.name, reload: msg(adapter.reload) }),
      ...(list ? [msg('It goes on getting these plugins from Gatehouse: {list}.', { list })] : []),
      ...changes,
    ]
    return joined(lines, ' ')
  }
  // It may have views all the same, if our record of it was lost.
  if (await mentions(adapter.deliverer?.files(site) ?? [], homes.gatehouse))
    await exchange(homes, { delivered: {} }, { adapter, site, plugins: kept, checks: new ViewChecks(homes) })
  return undefined
}

/** A moved entry comes back as the agent had it, since not every setting of ours has a form there. */
async function changesSinceMove(
  { homes, workspace: { servers, imports }, keychain }: EjectParts,
  { adapter, site, record }: AgentState,
): Promise<Translatable[]> {
  const changes: Translatable[] = []
  for (const [name, { server: id, original }] of Object.entries(record?.moved ?? {})) {
    const ours = servers.find(({ identity }) => identity.id === id && identity.source.kind === 'user')
    if (!original || !ours) continue
    const list = { file: site.file, servers: { [name]: original } }
    const [own] = await serversOf(list, adapter, { homes, imports, project: undefined })
    if (!own?.translation.ok) continue
    const { written, source } = ours.claim
    const fields = [
      ...differencesFrom(own.translation.value, written, ours.toolRules.disabled),
      ...Object.keys((await keychain.index())[ours.key] ?? {}),
    ].join(', ')
    if (fields)
      changes.push(
        msg(
          'Its `{name}` is as it was before the move, without your changes to {fields}. Ours is in {file}.',
          {
            name,
            fields,
            file: source.file,
          },
        ),
      )
  }
  return changes
}

/** Read from the files, since the workspace omits a server whose name the present project has taken. */
async function returnServers(context: EjectParts, report: Report): Promise<void> {
  const { servers: routes } = await routeStore(context.homes).read()
  const { mcp_servers: entries } = await readGrokConfig(context.homes)
  for (const name of Object.keys(routes))
    if (routedEntry(name, entries[name], routes)) await report.try(() => returnServer(context, name))
}

async function returnServer({ homes, keychain }: EjectParts, name: string): Promise<Translatable> {
  const entry = await readRouted(homes, name)
  const isSandboxed = Object.hasOwn((await modeStore(homes).read()).sandboxes, serverOwner(name))
  const unlocked = await unlockServer(homes, name)
  await unroute(homes, name)
  const list = Object.keys((await keychain.index())[serverOwner(name)] ?? {}).join(', ')
  const lines = [
    msg('Handed the server `{name}` back to Grok.', { name }),
    ...unlocked,
    ...(list ? [msg("Grok cannot read the keychain: export {list} in your shell's profile.", { list })] : []),
    ...(isSandboxed ? [msg('Grok runs it outside the sandbox.')] : []),
    ...(entry?.enabled_tools ? [msg('Grok ignores its `enabled_tools`, and gets all of its tools.')] : []),
    ...(hasLiteralDollar(entry)
      ? [
          msg(
            'Grok takes a `$` in one of its values for a variable, though it is written `$$`. Check that value.',
          ),
        ]
      : []),
  ]
  return joined(lines, ' ')
}

/** Such entries stay if our record of them is lost, since it held what they replaced. */
async function refuseLeftovers(homes: Homes, { adapter, site }: AgentState): Promise<void> {
  const read = await attempt(() => readServers(adapter, site))
  if (!read.ok && !(await mentions([site.file], launcherFile(homes)))) return
  const left = Object.entries(unwrap(read)).flatMap(([name, entry]) =>
    isTable(entry) && entry.command === launcherFile(homes) ? name : [],
  )
  if (left.length === 0) return
  throw new GatehouseError(
    'refused',
    msg('In {file}, these entries still run Gatehouse: {list}.', { file: site.file, list: left.join(', ') }),
    msg('Restore or remove them. Earlier versions of the file are in {folder}.', {
      folder: join(homes.gatehouse, 'backups'),
    }),
  )
}

/** By the text alone, which can be searched even where it does not parse. */
async function mentions(files: readonly string[], path: string): Promise<boolean> {
  const spellings = [path, JSON.stringify(path).slice(1, -1)]
  const texts = await Promise.all(files.map((file) => attempt(() => readText(file))))
  return texts.some((text) => text.ok && spellings.some((each) => text.value?.includes(each)))
}

async function withdrawTrust(homes: Homes): Promise<Translatable[]> {
  const ours = [...(await readTrustedRoots(homes))].filter((root) => isWithin(homes.gatehouse, root))
  for (const root of ours) await setRootTrusted(homes, root, false)
  return ours.length > 0
    ? [
        msg(
          "Took Gatehouse's plugins out of trusted-plugins. They stay installed, and need a review to run again.",
        ),
      ]
    : []
}
