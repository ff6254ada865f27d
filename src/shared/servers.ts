import { z } from 'zod'
import { problemSchema } from './errors.ts'
import { reasonSchema, translatableSchema, warningsSchema } from './i18n/translatable.ts'
import { packageStatusSchema } from './packages.ts'
import { rightsSchema } from './rights.ts'

/** Why a configured server is not started. */
const holdSchema = z.object({
  kind: z.enum(['off', 'plugin', 'project', 'folder', 'import', 'unconfigured', 'policy']),
  ...reasonSchema.shape,
})
export type Hold = z.infer<typeof holdSchema>

export const readyConnectionSchema = z.object({
  state: z.literal('ready'),
  protocolVersion: z.string(),
  implementation: z.string().optional(),
  /** As models get them: absent while a change of them is held. */
  instructions: z.string().optional(),
  offers: z.object({ resources: z.boolean(), prompts: z.boolean() }),
  /** An on-demand server whose process has been stopped. Its tools are remembered. */
  idle: z.boolean().optional(),
  /** Tools that were left out, and why. */
  ...warningsSchema.shape,
})

const connectionSchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('initializing') }),
  readyConnectionSchema,
  z.object({ state: z.literal('needs-auth'), ...reasonSchema.shape }),
  z.object({
    state: z.literal('unavailable'),
    cause: problemSchema,
    retry: z.object({ at: z.number(), attempt: z.number(), of: z.number().optional() }).optional(),
  }),
  z.object({ state: z.literal('disabled'), hold: holdSchema }),
])
export type Connection = z.infer<typeof connectionSchema>
export type ConnectionState = Connection['state']

const serverSourceSchema = z.object({
  /** A `local` server is the user's own, for one project. A `project` one comes with the project's files. */
  kind: z.enum(['user', 'local', 'managed', 'project', 'plugin', 'agent']),
  label: z.string(),
  file: z.string(),
  /** The folder of the one project that a `local` server, or an agent's, is for. */
  project: z.string().optional(),
  pluginId: z.string().optional(),
})
export type ServerSource = z.infer<typeof serverSourceSchema>

/** Whether Gatehouse may edit and remove a server that comes from there. */
export function isOwnSource({ kind }: ServerSource): boolean {
  return kind === 'user' || kind === 'local'
}

/** The one question that a server's `setup` table may ask before it can start. */
const setupQuestionSchema = z.object({
  label: z.string(),
  options: z.array(z.object({ label: z.string(), value: z.string() })),
  answer: z.string().optional(),
})
export type SetupQuestion = z.infer<typeof setupQuestionSchema>

export const serverModeSchema = z.object({
  /** Grok reaches it through Gatehouse. Otherwise a server in Grok's config is direct, and Grok's calls bypass us. */
  routed: z.boolean(),
  /** It stops when idle, and starts again for the next call. */
  onDemand: z.boolean(),
  /** Each agent gets a process of its own. */
  perClient: z.boolean(),
  /** One process serves every folder, and is told of none. */
  shared: z.boolean(),
  /** The gateway keeps new and changed tools, and changed instructions, from models until they are accepted. */
  holdChanges: z.boolean(),
})
export type ServerMode = z.infer<typeof serverModeSchema>

/** What may be shown of a sign-in. The tokens stay in the host. */
const accountSchema = z.object({
  scopes: z.array(z.string()),
  expiresAt: z.number().optional(),
  renews: z.boolean(),
})
export type Account = z.infer<typeof accountSchema>

export const serverStatusSchema = z.object({
  /** The first half of its tools' ids: its name, or an alias where the name cannot serve. */
  id: z.string(),
  name: z.string(),
  source: serverSourceSchema,
  /** Sources that define the same name and lose to this one. */
  overrides: z.array(z.string()),
  transport: z.enum(['stdio', 'http']).optional(),
  /** Its command line or URL as configured, with secrets masked. */
  target: z.string(),
  /** Changes with its entry, for a server that can be edited. */
  revision: z.string().optional(),
  enabled: z.boolean(),
  mode: serverModeSchema,
  /** Those of its sandbox, or of its plugin's. Without them a local server has full rights. */
  rights: rightsSchema.optional(),
  /** The package that it was installed from. */
  package: packageStatusSchema.optional(),
  /** The package that its `npx` command fetches anew at each start, where it could be locked instead. */
  unpinned: z.string().optional(),
  /** The names of the agents that load it by themselves, so that nothing is held back from them. */
  bypassedBy: z.array(z.string()).optional(),
  /** Those among them that run a copy from their own files, which no switch here stops. */
  copiedIn: z.array(z.object({ agent: z.string(), name: z.string() })).optional(),
  /** What differs from the last accepted, besides the tools that are marked as new or changed. */
  changes: z.object({ removedTools: z.number(), instructions: z.boolean() }).optional(),
  setup: setupQuestionSchema.optional(),
  connection: connectionSchema,
  /** Nobody has needed it yet, so `connection` says nothing of it. */
  unstarted: z.boolean().optional(),
  account: accountSchema.optional(),
  /** Whether the browser is open for it. */
  signingIn: z.boolean(),
  toolCount: z.number(),
  timeline: z.array(
    z.object({
      at: z.number(),
      state: z.enum(['initializing', 'ready', 'needs-auth', 'unavailable', 'disabled']),
      note: z.string(),
      translatable: translatableSchema.optional(),
    }),
  ),
})
export type ServerStatus = z.infer<typeof serverStatusSchema>

/** One running process of a server, or one connection to a remote one. */
export const serverProcessSchema = z.object({
  server: z.string(),
  name: z.string(),
  source: serverSourceSchema,
  /** Where a local one runs. */
  folder: z.string().optional(),
  /** The trusted project folder that it serves. */
  project: z.string().optional(),
  /** Whether it is one client's own. */
  perClient: z.boolean(),
  /** The callers that use it, by their own account. */
  clients: z.array(z.string()),
})
export type ServerProcess = z.infer<typeof serverProcessSchema>

const stringMap = z.record(z.string(), z.string())

/** The host of a sign-in's redirect URI. Any other would send the code off this computer. */
export const callbackHosts = ['127.0.0.1', 'localhost'] as const
export type CallbackHost = (typeof callbackHosts)[number]

/** A server as a person writes it, under the keys of `config.toml`. */
export const serverSettingsSchema = z.object({
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  env: stringMap.optional(),
  cwd: z.string().optional(),
  /** Where the command, once started, is reached over HTTP, with `headers`. */
  listen_url: z.string().optional(),
  url: z.string().optional(),
  type: z.string().optional(),
  headers: stringMap.optional(),
  bearer_token_env_var: z.string().optional(),
  oauth_client_id: z.string().optional(),
  oauth_client_secret_env_var: z.string().optional(),
  oauth_scopes: z.array(z.string()).optional(),
  oauth: z
    .object({
      clientId: z.string().optional(),
      clientSecretEnvVar: z.string().optional(),
      scopes: z.array(z.string()).optional(),
      callbackHost: z.enum(callbackHosts).optional(),
      callbackPort: z.int().min(1).max(65535).optional(),
    })
    .optional(),
  startup_timeout_sec: z.int().positive().optional(),
  tool_timeout_sec: z.int().positive().optional(),
  /** Every other tool is off, also one that the server adds later. */
  enabled_tools: z.array(z.string()).optional(),
})
export type ServerSettings = z.infer<typeof serverSettingsSchema>

/** A server that is about to be added. */
export const serverDraftSchema = z.object({
  name: z.string(),
  settings: serverSettingsSchema,
  enabled: z.boolean().optional(),
  disabledTools: z.array(z.string()).optional(),
  /** Further keys of Grok's entries, which no form shows. */
  grokKeys: z.record(z.string(), z.unknown()).optional(),
  /** Grok would misread it, and so is to reach it through Gatehouse. */
  routed: z.boolean().optional(),
})
export type ServerDraft = z.infer<typeof serverDraftSchema>

/** What a form starts from. A stamp changes with its field, also where that is masked. */
export const openedSettingsSchema = z.object({ settings: serverSettingsSchema, stamps: stringMap })

export const editableServerSchema = openedSettingsSchema.extend({
  name: z.string(),
  /** Why its entry cannot be started. */
  problem: problemSchema.optional(),
  /** The keys that a save rewrites or, where they become none, removes. */
  faults: z.array(z.object({ key: z.string(), becomes: z.string().optional() })),
})
export type EditableServer = z.infer<typeof editableServerSchema>

/** What an import makes of one field of an agent's entry. */
const fieldReportSchema = z.object({
  key: z.string(),
  fate: z.enum(['kept', 'translated', 'left-out']),
  note: reasonSchema.optional(),
})
export type FieldReport = z.infer<typeof fieldReportSchema>

const entryReportSchema = z.object({
  /** Its command line or URL, with secrets masked. */
  target: z.string(),
  fields: z.array(fieldReportSchema),
  notes: z.array(reasonSchema),
})
export type EntryReport = z.infer<typeof entryReportSchema>

export const pastedServerSchema = serverDraftSchema.extend(entryReportSchema.shape)
export type PastedServer = z.infer<typeof pastedServerSchema>

export const importPreviewSchema = entryReportSchema.extend({
  /** What to call it when asking for its import. */
  id: z.string(),
  agent: z.string(),
  /** Its name in the agent's file. */
  name: z.string(),
  project: z.string().optional(),
  suggestedName: z.string(),
  /** Another server has the name that it would get, so `suggestedName` is a new one. */
  clash: z.boolean(),
  /** We have it already, as `suggestedName`. */
  imported: z.boolean(),
  /** Whether the agent's own entry can be pointed at the gateway. */
  movable: z.boolean(),
  /** Why it cannot be imported. */
  problem: problemSchema.optional(),
})
export type ImportPreview = z.infer<typeof importPreviewSchema>

/** The variables that a server reads, and where each gets its value. Never the values. */
export const serverVariablesSchema = z.object({
  /** Why nothing can be kept in the keychain here. */
  keychainProblem: problemSchema.optional(),
  variables: z.array(z.object({ name: z.string(), source: z.enum(['keychain', 'environment', 'unset']) })),
})
export type ServerVariables = z.infer<typeof serverVariablesSchema>

export const logLineSchema = z.object({
  at: z.number(),
  stream: z.enum(['stderr', 'stdout', 'server', 'gatehouse']),
  text: z.string(),
})
export type LogLine = z.infer<typeof logLineSchema>

export const projectSchema = z.object({
  folder: z.string(),
  /** The folder that trust is recorded for: the git root, if there is one. */
  root: z.string(),
  trusted: z.boolean(),
  servers: z.array(
    z.object({
      name: z.string(),
      file: z.string(),
      runs: z.string(),
      /** What it ran when it was last approved, if that was something else. */
      was: z.string().optional(),
      fingerprint: z.string(),
      review: z.enum(['approved', 'new', 'changed']),
      /** The server of the same name that runs here in its place. */
      overriddenBy: serverSourceSchema.optional(),
      /** The servers of the same name in whose place it runs here, once approved. */
      overrides: z.array(serverSourceSchema),
    }),
  ),
  /** Why a file of the project, or an entry in one, could not be read. */
  problems: z.array(problemSchema).optional(),
})
export type ProjectStatus = z.infer<typeof projectSchema>
