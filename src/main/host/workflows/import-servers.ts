import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { ownValue } from '#shared/collections.ts'
import type { Input } from '#shared/contract.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { because, msg } from '#shared/i18n/translatable.ts'
import type { ImportPreview, PastedServer } from '#shared/servers.ts'
import { readServers } from '../../agents/entry.ts'
import { readSnippet } from '../../agents/import/snippet.ts'
import { type OwnServer, serversOf } from '../../agents/own-servers.ts'
import { type MovedEntries, updateRecord } from '../../agents/records.ts'
import { recordImports } from '../../config/import-records.ts'
import { freeName, serverId } from '../../config/names.ts'
import { foldersOf } from '../../config/project-servers.ts'
import { route } from '../../config/routed-servers.ts'
import type { Homes } from '../../storage/homes.ts'
import { findServer } from '../../tools/caller-servers.ts'
import type { Uses } from '../call.ts'
import { differencesOf, isImported, isNameTaken } from '../workspace/agent-servers.ts'
import type { AgentState } from '../workspace/agent-state.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { findAgent, movesOf } from './connect-agent.ts'
import { type EditContext, saveServers } from './edit-servers.ts'

/** One of an agent's servers, and what to call it when asking for its import. */
interface Candidate {
  id: string
  agent: AgentState
  own: OwnServer
}

const staysOff = msg("It stays switched off, since Grok's `disabled_mcp_servers` names it.")

/** Grok's list covers a server from any source. Where we have a server of that name, it means that one. */
function isOffInGrok({ config, imports }: Workspace, name: string): boolean {
  return config.disabled_mcp_servers.includes(name) && !imports.has(name, undefined)
}

function wouldStayOff(workspace: Workspace, { name }: OwnServer, importedAs: string): boolean {
  return [name, importedAs].some((each) => isOffInGrok(workspace, each))
}

export async function readPasted(
  { homes, workspace, environment }: Uses<'homes' | 'workspace' | 'environment'>,
  { text }: Input<'servers.parse'>,
): Promise<PastedServer[]> {
  const found = readSnippet(text, homes.user)
  const { PATH = '' } = await environment()
  // Any few words can pass for a command, so only its absence shows that they are none.
  const isMissing = (command: string): boolean =>
    process.platform !== 'win32' &&
    !/[/$]/.test(command) &&
    !PATH.split(delimiter).some((folder) => existsSync(join(folder, command)))
  return found.map(({ name, draft, target, fields, notes }) => {
    const { command } = draft.settings
    const missing =
      command && isMissing(command) ? [msg('There is no program `{command}` on your PATH.', { command })] : []
    const isOff = isOffInGrok(workspace, name)
    const said = [...missing, ...notes, ...(isOff ? [staysOff] : [])]
    return { ...draft, ...(isOff && { enabled: false }), name, target, fields, notes: said.map(because) }
  })
}

/** Says what an import would make of each server, and suggests a free name for one whose own is taken. */
export async function previewImport(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { agent, servers }: Input<'servers.previewImport'>,
): Promise<ImportPreview[]> {
  const state = agent === undefined ? undefined : findAgent(workspace, agent)
  // A file that is broken would otherwise pass for one without servers.
  if (state) await readServers(state.adapter, state.site)
  const all = state ? ownedBy(state) : await listed(homes, workspace)
  const candidates = servers?.map((wanted) => choose(all, wanted, workspace, agent)) ?? all
  const given = new Set<string>()
  return candidates.map(({ id, agent: { adapter }, own }) => {
    const { name, project, importedAs, translation } = own
    const isTaken = (each: string): boolean =>
      given.has(JSON.stringify([project, each])) || isNameTaken(workspace, each, project)
    const imported = isImported(workspace, own, importedAs)
    const clash = !imported && isTaken(importedAs)
    const suggestedName = clash ? freeName(`${importedAs}-${adapter.id}`, isTaken) : importedAs
    if (translation.ok) given.add(JSON.stringify([project, suggestedName]))
    const movable = own.general && translation.ok && !translation.value.essentialKey
    const about = { id, agent: adapter.id, name, project, suggestedName, clash, imported, movable }
    if (!translation.ok) return { ...about, target: '', fields: [], notes: [], problem: translation.problem }
    const { target, fields, notes } = translation.value
    const scope = project ? [msg('It stays with the project in {project}.', { project })] : []
    const list = differencesOf(workspace, own, importedAs)?.join(', ')
    const differs = list ? [msg('Our `{name}` differs from it in {list}.', { name: importedAs, list })] : []
    const off = wouldStayOff(workspace, own, suggestedName) ? [staysOff] : []
    return { ...about, target, fields, notes: [...differs, ...scope, ...notes, ...off].map(because) }
  })
}

/** Imports a server that the list of servers shows as another agent's. That agent's own file is left as it is. */
export async function importListed(
  context: EditContext,
  { server, name }: Input<'servers.import'>,
): Promise<{ name: string }> {
  const { homes, workspace } = context
  const { own } = choose(await listed(homes, workspace), server, workspace, undefined)
  const chosen = { ...own, importedAs: name ?? own.importedAs }
  await copyServers(context, [chosen])
  return { name: chosen.importedAs }
}

/** A move only records the agent's entries. `deliver` rewrites them after the next reading of the files. */
export async function importFromAgent(
  context: EditContext,
  { agent, servers, move = false, names = {} }: Input<'agents.import'>,
): Promise<string[]> {
  const { homes, workspace } = context
  const state = findAgent(workspace, agent)
  const { adapter, site } = state
  const current = await readServers(adapter, site)
  if (move && !adapter.dialect) return routeServers(homes, state, servers)
  const chosen = [...new Set(servers)].map((wanted) => {
    const { own } = choose(ownedBy(state), wanted, workspace, agent)
    if (move) checkMovable(state, own)
    return { ...own, importedAs: ownValue(names, wanted) || own.importedAs }
  })
  await copyServers(context, chosen)
  if (move) await recordMoves(homes, state, movesOf(chosen, current))
  return chosen.map(({ importedAs }) => importedAs)
}

/** Copies all of these, or none. One that we have already is left as it is, so that an import can be repeated. */
async function copyServers(context: EditContext, chosen: readonly OwnServer[]): Promise<void> {
  const { workspace } = context
  const additions = chosen
    .filter((own) => !isImported(workspace, own, own.importedAs))
    .map((own) => ({
      ...unwrap(own.translation).draft,
      ...(wouldStayOff(workspace, own, own.importedAs) && { enabled: false }),
      name: own.importedAs,
      project: own.project,
    }))
  await saveServers(context, additions)
  await recordImports(
    context.homes,
    chosen.map(({ file, project, name, importedAs }) => ({ file, project, name, as: importedAs })),
  )
}

function ownedBy(agent: AgentState): Candidate[] {
  return agent.own.map((own) => ({ id: own.id, agent, own }))
}

/** Those in the list of servers, and those that would be if another server did not have their name. */
async function listed(homes: Homes, workspace: Workspace): Promise<Candidate[]> {
  const { servers, agents, project, imports } = workspace
  const shown: Candidate[] = []
  const hidden: Candidate[] = []
  for (const { claim, identity } of servers) {
    const { name, source, written } = claim
    for (const agent of agents) {
      const namesakes = agent.own.filter((own) => own.name === name && appliesHere(own, workspace))
      if (source.kind === 'agent' && source.label === agent.adapter.name) {
        // Grok reads `~/.claude.json` even where Claude Code keeps its file elsewhere.
        const list = { file: source.file, project: source.project, servers: { [name]: written } }
        const own =
          namesakes.find((each) => each.file === list.file && each.project === list.project) ??
          (await serversOf(list, agent.adapter, { homes, project, imports }))[0]
        if (own) shown.push({ id: identity.id, agent, own })
      } else if (identity.overrides.includes(agent.adapter.name)) {
        const waiting = namesakes.filter((own) => !isImported(workspace, own, own.importedAs))
        hidden.push(...waiting.map((own) => ({ id: qualifiedId(agent, own), agent, own })))
      }
    }
  }
  return [...shown, ...hidden]
}

function qualifiedId({ adapter }: AgentState, { id }: OwnServer): string {
  return `${adapter.id}:${id}`
}

function appliesHere({ general, project }: OwnServer, workspace: Workspace): boolean {
  return general || (project !== undefined && foldersOf(workspace.project).includes(project))
}

/** By id, or else by name. A name that several projects or profiles have means the one of this project. */
function choose(
  all: readonly Candidate[],
  wanted: string,
  workspace: Workspace,
  agent: string | undefined,
): Candidate {
  const named = all.filter(({ own }) => own.name === wanted)
  const found =
    all.find((each) => [each.id, qualifiedId(each.agent, each.own)].includes(wanted)) ??
    named.find(({ own }) => appliesHere(own, workspace)) ??
    (named.length === 1 ? named[0] : undefined)
  if (found) return found
  if (agent === undefined) {
    const { name, source } = findServer(workspace.servers, wanted).claim
    throw new GatehouseError(
      'usage',
      msg('`{original}` comes from {label}, and needs no import.', { original: name, label: source.label }),
    )
  }
  const { name } = findAgent(workspace, agent).adapter
  const names = (named.length > 0 ? named : all).map(({ id }) => id).join(', ')
  const hint = names ? msg('It has {names}.', { names }) : undefined
  throw named.length > 0
    ? new GatehouseError(
        'ambiguous',
        msg('{name} has several servers named `{wanted}`.', { name, wanted }),
        hint,
      )
    : new GatehouseError(
        'not-found',
        msg('{name} has no server `{wanted}` to import.', { name, wanted }),
        hint,
      )
}

function checkMovable(
  { adapter: { name } }: AgentState,
  { id: wanted, general, translation }: OwnServer,
): void {
  const key = unwrap(translation).essentialKey
  if (key)
    throw new GatehouseError(
      'refused',
      msg('`{wanted}` cannot be moved: only {name} can act on its `{key}`.', { wanted, name, key }),
    )
  if (!general)
    throw new GatehouseError(
      'refused',
      msg('`{wanted}` cannot be moved: it belongs to one project or profile of {name}.', { wanted, name }),
      'Import a copy of it instead.',
    )
}

/** Grok's servers are ours already, so moving one is routing it. */
async function routeServers(homes: Homes, state: AgentState, names: readonly string[]): Promise<string[]> {
  const { adapter, status } = state
  const wanted = names.find((name) => !status.movable.includes(name))
  if (wanted !== undefined)
    throw new GatehouseError(
      'not-found',
      msg('{name} has no server `{wanted}` to import.', { name: adapter.name, wanted }),
    )
  await recordMoves(homes, state, Object.fromEntries(names.map((name) => [name, { server: serverId(name) }])))
  for (const name of names) await route(homes, name)
  return [...names]
}

async function recordMoves(homes: Homes, { adapter, site }: AgentState, moves: MovedEntries): Promise<void> {
  if (Object.keys(moves).length === 0) return
  await updateRecord(homes, adapter.id, (record) =>
    Object.assign(record, { site, moved: { ...record.moved, ...moves } }),
  )
}
