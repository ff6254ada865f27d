import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { ServerDraft, ServerSettings } from '#shared/servers.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { dropIfEmpty, setListed, tableAt, updateTomlFile } from '../storage/toml-file.ts'
import { configLockFile, mergeLayers, updateGrokConfig } from './grok-config.ts'
import { checkServerName } from './names.ts'
import { projectServerStore, switchName } from './project-servers.ts'
import { forgetRoute, saveRouted, updateUserEntry } from './routed-servers.ts'
import { parseServerDefinition } from './server-definition.ts'
import { variablesIn } from './variables.ts'

/** One of the user's servers: in Grok's config, or with `project` in our list for that folder. */
export interface ServerPlace {
  name: string
  project?: string
}

export type Addition = ServerDraft & ServerPlace

const addressWithoutScheme =
  /^(?:(?:localhost|\[[\da-f:]+\]|\d{1,3}(?:\.\d{1,3}){3})(?:[:/]|$)|[\w.-]+:\d{2,5}(?:\/|$)|(?:[\w-]+\.)+(?:com|org|net|io|dev|app|ai)\/)/i

export function checkDraft(draft: ServerDraft): void {
  checkServerName(draft.name)
  checkSettings(draft.settings)
  parseServerDefinition(draft.name, entryOf(draft), 'The new server')
}

export function checkSettings({ command, url, env = {}, headers = {}, ...rest }: ServerSettings): void {
  if (!command && !url) throw new GatehouseError('usage', 'A server needs a command or a URL.')
  if (command && (addressWithoutScheme.test(command) || /^[a-z]+:\/\//i.test(command)))
    throw new GatehouseError(
      'usage',
      'The command looks like an address.',
      'Give a remote server as a URL that begins with http:// or https://.',
    )
  const badName = Object.keys(env).find((name) => !/^[^\s=\0]+$/.test(name))
  if (badName !== undefined)
    throw new GatehouseError(
      'usage',
      // What follows the sign may be a secret.
      msg('`{name}` cannot name a variable.', { name: badName.replace(/=.+/s, '=…') }),
      'A name holds no `=` and no space. Give the value apart from it.',
    )
  if (url && variablesIn(url).length === 0 && !(/^https?:\/\//i.test(url) && URL.canParse(url))) {
    throw new GatehouseError('usage', 'The URL is not an http:// or https:// address.')
  }
  const badHeader = Object.entries(headers).find(
    ([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[\r\n]/.test(value),
  )
  if (badHeader)
    throw new GatehouseError(
      'usage',
      msg('`{badHeader}` is not a valid header.', { badHeader: badHeader[0] }),
    )
  for (const variable of [rest.bearer_token_env_var, rest.oauth_client_secret_env_var]) {
    if (variable === undefined || /^[A-Za-z_]\w*$/.test(variable)) continue
    throw new GatehouseError(
      'usage',
      'Give the name of the variable that holds the secret, not the secret itself.',
    )
  }
}

/** Why Grok has to reach a server through Gatehouse to run it as it is meant. */
export function whyRouted({ enabled_tools: allowed, ...settings }: ServerSettings): Translatable | undefined {
  if (allowed) return msg('Grok will reach it through Gatehouse, since Grok has no list of allowed tools.')
  return hasLiteralDollar(settings)
    ? msg('Grok will reach it through Gatehouse, since Grok would take its `$` for a variable.')
    : undefined
}

/** Grok expands a text twice, which undoes the escape. */
export function hasLiteralDollar(entry: Table = {}): boolean {
  return Object.values(entry)
    .flatMap((value) => (typeof value === 'object' ? Object.values(value ?? {}) : value))
    .some((value) => typeof value === 'string' && /\$\$[$A-Za-z_{]/.test(value))
}

export function entryOf({ settings, grokKeys, enabled }: Omit<ServerDraft, 'name'>): Table {
  return withoutBlanks({ ...grokKeys, ...settings, enabled: enabled === false ? false : undefined })
}

export function nameConflict(names: readonly string[]): GatehouseError {
  const [name = ''] = names
  const message =
    names.length === 1
      ? msg('There is already a server named `{name}`.', { name })
      : msg('There are already servers named {list}.', {
          list: names.map((each) => `\`${each}\``).join(', '),
        })
  return new GatehouseError('conflict', message, 'Choose another name.')
}

/**
 * What is off is written first, so that no server is ever there with a tool on that should be off. A server is switched
 * on last, so that one it replaces does not start in between.
 */
export async function addServers(
  homes: Homes,
  additions: readonly Addition[],
  mayReplace: (name: string) => boolean,
): Promise<void> {
  const put = (servers: Table, addition: Addition): void => {
    if (Object.hasOwn(servers, addition.name) && !mayReplace(addition.name))
      throw nameConflict([addition.name])
    if (addition.project !== undefined) servers[addition.name] = entryOf({ ...addition, enabled: undefined })
    else if (!addition.routed) servers[addition.name] = entryOf(addition)
  }
  await updateGrokConfig(homes, (document) => {
    for (const addition of additions) {
      const { name, project, enabled, disabledTools = [] } = addition
      const listedAs = switchName(name, project)
      if (project === undefined) put(tableAt(document, 'mcp_servers'), addition)
      // An entry in Grok's config has a switch of its own, and whatever the list says of it stays.
      if (enabled === false && project !== undefined)
        setListed(document, 'disabled_mcp_servers', listedAs, true)
      for (const tool of disabledTools)
        setListed(tableAt(document, 'disabled_mcp_tools'), listedAs, tool, true)
    }
    dropIfEmpty(document, 'mcp_servers')
  })
  for (const addition of additions) {
    const { name, project, routed } = addition
    if (project !== undefined)
      await projectServerStore(homes).update(({ projects }) => put((projects[project] ??= {}), addition))
    else if (routed) await saveRouted(homes, name, entryOf(addition))
  }
  await updateGrokConfig(homes, (document) => {
    for (const { name, project, enabled } of additions)
      if (enabled !== false) setListed(document, 'disabled_mcp_servers', switchName(name, project), false)
  })
}

/**
 * Lets `change` edit the entry as it is on disk now, under its lock. `whole` is that entry with what an
 * administrator's config adds to it. It may run more than once.
 */
export function updateServer(
  homes: Homes,
  { name, project }: ServerPlace,
  change: (entry: Table, whole: Table) => void,
): Promise<void> {
  const update = (servers: Table, managed: Table = {}): void => {
    if (!Object.hasOwn(servers, name))
      throw new GatehouseError('not-found', msg('`{name}` was removed meanwhile.', { name }))
    if (!isTable(servers[name])) servers[name] = {}
    const entry = tableAt(servers, name)
    change(entry, structuredClone(mergeLayers(managed, entry)))
  }
  return project === undefined
    ? updateUserEntry(homes, name, update)
    : projectServerStore(homes).update(({ projects }) => update(projects[project] ?? {}))
}

export async function removeServer(homes: Homes, { name, project }: ServerPlace): Promise<void> {
  if (project !== undefined)
    await projectServerStore(homes).update(({ projects }) => {
      delete projects[project]?.[name]
      dropIfEmpty(projects, project)
    })
  const listedAs = switchName(name, project)
  await updateGrokConfig(homes, (document) => {
    for (const key of ['mcp_servers', 'disabled_mcp_tools']) {
      delete tableAt(document, key)[listedAs]
      dropIfEmpty(document, key)
    }
    setListed(document, 'disabled_mcp_servers', listedAs, false)
  })
  if (project === undefined) await forgetRoute(homes, name)
}

/** Like Grok, uses the list, which covers a server from any source, and the entry's own flag where it has one. */
export function setServerEnabled(homes: Homes, name: string, enabled: boolean): Promise<void> {
  return updateGrokConfig(homes, (document) => {
    setListed(document, 'disabled_mcp_servers', name, !enabled)
    const entry = isTable(document.mcp_servers) ? document.mcp_servers[name] : undefined
    if (!isTable(entry)) return
    if (!enabled) entry.enabled = false
    else if (entry.enabled === false) delete entry.enabled
  })
}

/** A project's own `enabled = false` would otherwise outlast the user's switch. */
export function enableInProject(homes: Homes, file: string, name: string): Promise<void> {
  return updateTomlFile(file, configLockFile(homes), (document) => {
    tableAt(tableAt(document, 'mcp_servers'), name).enabled = true
  })
}

export function setToolEnabled(homes: Homes, server: string, tool: string, enabled: boolean): Promise<void> {
  return updateGrokConfig(homes, (document) => {
    setListed(tableAt(document, 'disabled_mcp_tools'), server, tool, !enabled)
    dropIfEmpty(document, 'disabled_mcp_tools')
  })
}

/** Whether a setting says nothing. An empty list of allowed tools says that none is. */
export function isBlank(key: string, value: unknown): boolean {
  if (value === undefined || value === null || value === '') return true
  return typeof value === 'object' && Object.keys(value).length === 0 && key !== 'enabled_tools'
}

function withoutBlanks(settings: Table): Table {
  const entries = Object.entries(settings).map(([key, value]): [string, unknown] =>
    key === 'oauth' && isTable(value) ? [key, withoutBlanks(value)] : [key, value],
  )
  return Object.fromEntries(entries.filter(([key, value]) => !isBlank(key, value)))
}
