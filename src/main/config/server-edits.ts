import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type ServerDraft, serverDraftSchema } from '#shared/servers.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { dropIfEmpty, setListed, tableAt, updateTomlFile } from '../storage/toml-file.ts'
import { configLockFile, updateGrokConfig } from './grok-config.ts'
import { checkServerName } from './names.ts'
import { forgetRoute, readRouted, saveRouted } from './routed-servers.ts'
import { variablesIn } from './variables.ts'

type Settings = ServerDraft['settings']

export function checkDraft({ name, settings }: ServerDraft): void {
  checkServerName(name)
  checkSettings(settings)
}

function checkSettings({ command, url, headers = {}, ...rest }: Settings): void {
  if (!command && !url) throw new GatehouseError('usage', 'A server needs a command or a URL.')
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

export function addServers(
  homes: Homes,
  entries: { name: string; settings: Table }[],
  replace: boolean,
): Promise<void> {
  return updateGrokConfig(homes, (document) => {
    const servers = tableAt(document, 'mcp_servers')
    for (const { name, settings } of entries) {
      if (Object.hasOwn(servers, name) && !replace) {
        throw new GatehouseError(
          'conflict',
          msg('There is already a server named `{name}`.', { name }),
          'Choose another name.',
        )
      }
      servers[name] = withoutBlanks(settings)
      setListed(document, 'disabled_mcp_servers', name, false)
    }
  })
}

/** Keys that a draft does not cover stay as they are. */
export async function updateServer(homes: Homes, name: string, settings: Settings): Promise<void> {
  checkSettings(settings)
  const update = (entry: Table): Table => {
    for (const key of [...serverDraftSchema.shape.settings.keyof().options, 'urlTemplate', 'url_template'])
      delete entry[key]
    return Object.assign(entry, withoutBlanks(settings))
  }
  const routed = await readRouted(homes, name)
  if (routed) return saveRouted(homes, name, update(routed))
  return updateGrokConfig(homes, (document) => void update(tableAt(tableAt(document, 'mcp_servers'), name)))
}

export async function removeServer(homes: Homes, name: string): Promise<void> {
  await updateGrokConfig(homes, (document) => {
    for (const key of ['mcp_servers', 'disabled_mcp_tools']) {
      delete tableAt(document, key)[name]
      dropIfEmpty(document, key)
    }
    setListed(document, 'disabled_mcp_servers', name, false)
  })
  await forgetRoute(homes, name)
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

function withoutBlanks(settings: Table): Table {
  const blank = (value: unknown): boolean =>
    value === undefined ||
    value === null ||
    value === '' ||
    (typeof value === 'object' && Object.keys(value).length === 0)
  const entries = Object.entries(settings).map(([key, value]): [string, unknown] =>
    key === 'oauth' && isTable(value) ? [key, withoutBlanks(value)] : [key, value],
  )
  return Object.fromEntries(entries.filter(([, value]) => !blank(value)))
}
