import type { CallbackHost, ServerSettings as Settings } from '#shared/servers.ts'

/** A server's settings as a form holds them: all text, and lists that may have blank rows. */
export interface FormValues {
  transport: 'stdio' | 'http'
  command: string
  args: string[][]
  env: string[][]
  cwd: string
  url: string
  legacySse: boolean
  headers: string[][]
  bearerVariable: string
  clientId: string
  clientSecretVariable: string
  scopes: string
  callbackHost: CallbackHost
  callbackPort: string
  startupTimeout: string
  toolTimeout: string
  /** Absent where all tools are allowed. */
  allowedTools: string | undefined
}

export function toFormValues(settings: Settings): FormValues {
  const { oauth } = settings
  return {
    transport: settings.command || settings.url === undefined ? 'stdio' : 'http',
    command: settings.command ?? '',
    args: settings.args?.map((arg) => [arg]) ?? [],
    env: Object.entries(settings.env ?? {}),
    cwd: settings.cwd ?? '',
    url: settings.url ?? '',
    legacySse: settings.type === 'sse',
    headers: Object.entries(settings.headers ?? {}),
    bearerVariable: settings.bearer_token_env_var ?? '',
    clientId: settings.oauth_client_id ?? oauth?.clientId ?? '',
    clientSecretVariable: settings.oauth_client_secret_env_var ?? oauth?.clientSecretEnvVar ?? '',
    scopes: (settings.oauth_scopes ?? oauth?.scopes ?? []).join(' '),
    callbackHost: oauth?.callbackHost ?? '127.0.0.1',
    callbackPort: String(oauth?.callbackPort ?? ''),
    startupTimeout: String(settings.startup_timeout_sec ?? ''),
    toolTimeout: String(settings.tool_timeout_sec ?? ''),
    allowedTools: settings.enabled_tools?.join(' '),
  }
}

/** Where a setting has two spellings, the one in `original` is kept. */
export function toSettings(values: FormValues, original: Settings = {}): Settings {
  const common = {
    type: typeOf(values, original),
    startup_timeout_sec: Number(values.startupTimeout) || undefined,
    tool_timeout_sec: Number(values.toolTimeout) || undefined,
    enabled_tools: values.allowedTools?.split(/[\s,]+/).filter(Boolean),
  }
  if (values.transport === 'stdio') {
    // A blank row is usually one that was never filled in, unless the command had an empty argument already.
    const args = values.args.flat().filter((arg) => arg !== '' || original.args?.includes(''))
    return {
      command: values.command.trim(),
      args: listOf(args),
      env: tableOf(values.env),
      cwd: textOf(values.cwd),
      ...common,
    }
  }
  return {
    url: values.url.trim(),
    headers: tableOf(values.headers),
    bearer_token_env_var: textOf(values.bearerVariable),
    ...oauthOf(values, original),
    ...common,
  }
}

function typeOf({ transport, legacySse }: FormValues, original: Settings): string | undefined {
  if (transport === 'http' && legacySse) return 'sse'
  const before = toFormValues(original)
  return before.transport === transport && !before.legacySse ? original.type : undefined
}

function oauthOf(values: FormValues, original: Settings): Settings {
  const clientId = textOf(values.clientId)
  const clientSecretEnvVar = textOf(values.clientSecretVariable)
  const scopes = listOf(values.scopes.split(/\s+/).filter(Boolean))
  const callbackHost = values.callbackHost === 'localhost' ? values.callbackHost : undefined
  const callbackPort = Number(values.callbackPort) || undefined
  if (original.oauth?.clientId !== undefined && original.oauth_client_id === undefined) {
    return { oauth: { clientId, clientSecretEnvVar, scopes, callbackHost, callbackPort } }
  }
  return {
    oauth_client_id: clientId,
    oauth_client_secret_env_var: clientSecretEnvVar,
    oauth_scopes: scopes,
    oauth: callbackHost || callbackPort ? { callbackHost, callbackPort } : undefined,
  }
}

function textOf(text: string): string | undefined {
  return text.trim() || undefined
}

function listOf<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined
}

function tableOf(rows: string[][]): Record<string, string> | undefined {
  const pairs = listOf(
    rows.map(([name = '', value = '']) => [name.trim(), value] as const).filter(([name]) => name),
  )
  return pairs && Object.fromEntries(pairs)
}

export type NameFault = 'blank' | 'repeated'

/** For each row of a name and a value, why that value could not be saved. Headers `ignoreCase`. */
export function nameFaults(rows: string[][], ignoreCase = false): (NameFault | undefined)[] {
  const names = rows.map(([name = '']) => (ignoreCase ? name.trim().toLowerCase() : name.trim()))
  return names.map((name, at) => {
    if (name === '') return rows[at]?.[1] ? 'blank' : undefined
    return names.indexOf(name) < at ? 'repeated' : undefined
  })
}
