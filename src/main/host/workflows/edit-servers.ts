import { isDeepStrictEqual } from 'node:util'
import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type EditableServer, isOwnSource, type ServerSettings } from '#shared/servers.ts'
import { readSettings, repair } from '../../config/entry-settings.ts'
import { forgetImports } from '../../config/import-records.ts'
import { gatewayName, pointsAtGatehouse } from '../../config/launcher.ts'
import { maskSettings, unmaskSettings } from '../../config/masked-settings.ts'
import { serverId } from '../../config/names.ts'
import { endReplacement, readReplacements } from '../../config/replacements.ts'
import { readRouted, route } from '../../config/routed-servers.ts'
import { extractSecrets } from '../../config/secret-extraction.ts'
import {
  type Addition,
  addServers,
  checkDraft,
  checkSettings,
  enableInProject,
  nameConflict,
  removeServer,
  setServerEnabled,
  updateServer,
  whyRouted,
} from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import {
  applyChanges,
  changesBetween,
  type Fields,
  fieldsOf,
  stampsOf,
  withChanges,
} from '../../config/settings-changes.ts'
import { saveInstall } from '../../registry/installs.ts'
import { setListed } from '../../storage/toml-file.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { afterEffect, type NextStep, type Uses } from '../call.ts'
import { localOwner } from '../workspace/secret-owners.ts'
import type { ConfiguredServer } from '../workspace/server-specs.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { retireUnused, type TokenContext } from './retire-tokens.ts'
import { saveWithSecrets } from './save-with-secrets.ts'
import { forgetServerSandbox } from './set-rights.ts'

export type EditContext = Uses<'homes' | 'workspace'> & TokenContext

/** Adds all of these servers, or none. Only those that `replace` covers may take the place of another. */
export async function saveServers(
  context: EditContext,
  drafts: readonly Addition[],
  { replace = false, keychain: keepSecrets }: Omit<Input<'servers.add'>, 'drafts'> = {},
): Promise<void> {
  const mayReplace = (name: string): boolean => (Array.isArray(replace) ? replace.includes(name) : replace)
  drafts.forEach(checkDraft)
  await checkNames(context, drafts, mayReplace)
  const extracted = drafts.map((draft) => (keepSecrets ? extractSecrets(draft) : { draft, secrets: {} }))
  const isBeingReplaced = await readReplacements(context.homes)
  const arrivals = extracted.flatMap(({ draft: { name, project }, secrets }) =>
    Object.keys(secrets).length > 0 || isBeingReplaced(localOwner(name, project))
      ? { name, project, secrets }
      : [],
  )
  const withoutSecrets = extracted.map(({ draft }) => draft)
  await saveWithSecrets(context, arrivals, () => writeDefinitions(context, withoutSecrets, mayReplace))
  for (const draft of drafts) await retireReplaced(context, draft)
}

/** For drafts that have been checked, and whose secrets are in the keychain. */
export async function writeDefinitions(
  { homes, keychain }: EditContext,
  drafts: readonly Addition[],
  mayReplace: (name: string) => boolean,
): Promise<void> {
  const kept = await keychain.index()
  const additions: Addition[] = []
  for (const draft of drafts) {
    // Grok cannot read the keychain, misreads some settings, and starts nothing that it reaches over HTTP.
    const needsUs = Boolean(
      kept[localOwner(draft.name, undefined)] ?? whyRouted(draft.settings) ?? draft.settings.listen_url,
    )
    const wasRouted = draft.project === undefined && (await readRouted(homes, draft.name)) !== undefined
    additions.push({ ...draft, routed: draft.routed || needsUs || wasRouted })
  }
  await addServers(homes, additions, mayReplace)
}

export async function retireReplaced(
  context: EditContext,
  { name, project, settings }: Addition,
): Promise<void> {
  const replaced = context.workspace.servers.find(
    ({ claim }) => claim.name === name && claim.source.kind === 'user',
  )
  if (replaced && project === undefined) await retireIfMoved(context, replaced, settings)
}

export async function checkNames(
  { homes, workspace }: EditContext,
  drafts: readonly Addition[],
  mayReplace: (name: string) => boolean,
): Promise<void> {
  const twice = drafts.find(({ name, project }, at) =>
    drafts.slice(0, at).some((other) => other.name === name && other.project === project),
  )
  if (twice)
    throw new GatehouseError(
      'usage',
      msg('Two of these servers would be named `{name}`.', { name: twice.name }),
      'Choose another name.',
    )
  const taken = drafts.filter(
    ({ name, project }) => workspace.imports.has(name, project) && !mayReplace(name),
  )
  if (taken.length > 0) throw nameConflict(taken.map(({ name }) => name))
  if (
    drafts.some(({ name }) => name === gatewayName) &&
    pointsAtGatehouse(workspace.config.mcp_servers[gatewayName]) &&
    !(await readRouted(homes, gatewayName))
  )
    throw new GatehouseError(
      'conflict',
      msg('Grok reaches Gatehouse under the name `{gatewayName}`.', { gatewayName }),
      'Choose another name.',
    )
}

export function openSettings(
  { workspace }: Uses<'workspace'>,
  { server }: Input<'servers.settings'>,
): EditableServer {
  const { name, written, definition } = findServer(workspace.servers, server).claim
  const { settings, faults } = readSettings(written)
  const problem = definition.ok ? undefined : definition.problem
  return { name, settings: maskSettings(settings), stamps: stampsOf(settings), faults, problem }
}

/** Writes only the fields that the form has changed, so that what was saved in the file meanwhile stays. */
export async function changeServer(
  context: EditContext,
  { server: wanted, settings, opened, overwrite }: Input<'servers.update'>,
): Promise<void> {
  const { homes, workspace } = context
  const server = ownServer(workspace, wanted)
  const { name, source, written } = server.claim
  const shown = opened?.settings ?? maskSettings(readSettings(written).settings)
  const edits = changesBetween(shown, settings)
  let next = settings
  await updateServer(homes, { name, project: source.project }, (entry, whole) => {
    const saved = readSettings(whole).settings
    if (opened && !overwrite) checkConflicts(edits, opened.stamps, saved)
    const unmasked = fieldsOf(unmaskSettings(withChanges({}, edits), saved))
    const changes: Fields = new Map([...edits.keys()].map((field) => [field, unmasked.get(field)]))
    next = withChanges(saved, changes)
    checkSettings(next)
    repair(entry)
    applyChanges(entry, changes)
  })
  if (source.kind === 'user' && whyRouted(withChanges({}, edits))) await route(homes, name)
  await retireIfMoved(context, server, next)
}

function checkConflicts(edits: Fields, opened: Record<string, string>, saved: ServerSettings): void {
  const [stamps, fields] = [stampsOf(saved), fieldsOf(saved)]
  const conflicts = [...edits].flatMap(([field, value]) =>
    opened[field] === stamps[field] || isDeepStrictEqual(value, fields.get(field)) ? [] : field,
  )
  // No edit of a local server fits one that has become remote, nor the other way round.
  if ('command' in opened !== 'command' in stamps) conflicts.push('command')
  if (conflicts.length === 0) return
  const list = [...new Set(conflicts)].map((field) => `\`${field}\``).join(', ')
  throw new GatehouseError(
    'conflict',
    msg('{list} changed in the file while you were editing, so nothing was saved.', { list }),
  )
}

/** A token is for one URL. */
async function retireIfMoved(
  context: TokenContext,
  before: ConfiguredServer,
  after: ServerSettings,
): Promise<void> {
  const { url } = readSettings(before.claim.written).settings
  const normal = (text = ''): string => (URL.canParse(text) ? new URL(text).href : text)
  if (url !== undefined && (after.command || normal(after.url) !== normal(url)))
    await retireUnused(context, before, 'present')
}

export async function dropServer(
  context: EditContext & Uses<'knownTools' | 'descriptions'>,
  { server: wanted }: Input<'servers.remove'>,
): Promise<NextStep<void>> {
  const { homes, workspace, keychain, knownTools, descriptions } = context
  const server = ownServer(workspace, wanted)
  const { key, claim } = server
  const {
    name,
    source: { project },
  } = claim
  await removeServer(homes, { name, project })
  return afterEffect(async () => {
    await knownTools.forget({ key, name })
    await descriptions.forget(key)
    await forgetImports(homes, name, project)
    await modeStore(homes).update((modes) => {
      delete modes.servers[key]
      if (project === undefined) delete modes.byId[serverId(name)]
    })
    await forgetServerSandbox(homes, server)
    await saveInstall(homes, key, () => undefined)
    await retireUnused(context, server, project === undefined ? 'all' : 'present')
    await keychain.remove(key)
    await endReplacement(homes, key)
  })
}

/** Puts a tool on a server's list of allowed ones, where it has such a list. */
export async function allowTool(
  { homes }: Uses<'homes'>,
  { claim, toolRules: { allowed } }: ConfiguredServer,
  tool: string,
): Promise<void> {
  if (!allowed || allowed.includes(tool)) return
  const { name, source } = claim
  if (!isOwnSource(source))
    throw new GatehouseError(
      'refused',
      msg('`{tool}` is not among the `enabled_tools` of `{name}` in {file}.', {
        tool,
        name,
        file: source.file,
      }),
      'Switch it on there.',
    )
  await updateServer(homes, { name, project: source.project }, (entry, whole) => {
    // The list may have been taken away meanwhile, and a new one would switch every other tool off.
    if (whole.enabled_tools) setListed(entry, 'enabled_tools', tool, true)
  })
}

export async function switchServer(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { server, enabled }: Input<'servers.setEnabled'>,
): Promise<void> {
  const { claim, switchNames } = findServer(workspace.servers, server)
  const { name, source, definition } = claim
  if (enabled && definition.ok && !definition.value.enabled && source.kind !== 'user') {
    if (source.kind !== 'project' || !source.file.endsWith('.toml')) {
      throw new GatehouseError(
        'refused',
        msg('`{name}` is switched off in {file}.', { name, file: source.file }),
        'Switch it on there.',
      )
    }
    await enableInProject(homes, source.file, name)
  }
  if (!enabled) return setServerEnabled(homes, switchNames[0] ?? name, false)
  // Taking the bare name off the list would switch on other plugins' servers of that name too.
  for (const other of workspace.servers) {
    const [ownName = name] = other.switchNames
    if (other.claim !== claim && other.claim.name === name && ownName !== name && !other.identity.enabled)
      await setServerEnabled(homes, ownName, false)
  }
  for (const each of switchNames) await setServerEnabled(homes, each, true)
}

export function ownServer(workspace: Workspace, wanted: string): ConfiguredServer {
  const server = findServer(workspace.servers, wanted)
  const { claim } = server
  if (isOwnSource(claim.source)) return server
  const hint = claim.owner ? 'Disable it, or uninstall the plugin.' : 'Disable it, or edit that file.'
  throw new GatehouseError(
    'refused',
    claim.owner
      ? msg('`{name}` comes from the plugin `{plugin}`.', {
          name: claim.name,
          plugin: claim.owner.plugin.name,
        })
      : msg('`{name}` comes from {file}.', { name: claim.name, file: claim.source.file }),
    hint,
  )
}
