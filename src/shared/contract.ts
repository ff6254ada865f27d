import { z } from 'zod'
import { activitySchema, grantNoticeSchema } from './activity.ts'
import { agentStatusSchema, fileEditSchema, gatewayStatusSchema, toolModeSchema } from './agents.ts'
import { exceptionSchema, switchChangeSchema } from './components.ts'
import { problemSchema } from './errors.ts'
import { inspectionSchema, listingSchema, marketplaceSchema, suggestionSchema } from './marketplaces.ts'
import { pluginFileSchema, pluginStatusSchema } from './plugins.ts'
import {
  logLineSchema,
  projectSchema,
  serverDraftSchema,
  serverModeSchema,
  serverStatusSchema,
  serverVariablesSchema,
} from './servers.ts'
import { settingsSchema } from './settings.ts'
import {
  jsonObjectSchema,
  promptMessageSchema,
  promptSchema,
  resourceContentsSchema,
  resourceSchema,
  toolChangeSchema,
  toolResultSchema,
  toolSchema,
} from './tools.ts'

/** What the files say, as opposed to what the servers are doing. */
const workspaceSchema = z.object({
  plugins: z.array(pluginStatusSchema),
  marketplaces: z.array(marketplaceSchema),
  suggestions: z.array(suggestionSchema),
  project: projectSchema.optional(),
  agents: z.array(agentStatusSchema),
  settings: settingsSchema,
  grantNotices: z.array(grantNoticeSchema).optional(),
  /** Files that could not be read. They are left as they are. */
  problems: z.array(problemSchema),
})
export type WorkspaceStatus = z.infer<typeof workspaceSchema>

const snapshotSchema = z.object({
  workspace: workspaceSchema,
  servers: z.array(serverStatusSchema),
  tools: z.array(toolSchema),
})
export type Snapshot = z.infer<typeof snapshotSchema>

/** Each event replaces one part of the snapshot, so of several with one key only the last matters. */
export const eventSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('workspace'), workspace: workspaceSchema }),
  z.object({ kind: z.literal('status'), server: z.string(), status: serverStatusSchema.nullable() }),
  z.object({ kind: z.literal('tools'), server: z.string(), tools: z.array(toolSchema) }),
  z.object({ kind: z.enum(['log', 'resources', 'prompts']), server: z.string() }),
  z.object({ kind: z.literal('activity') }),
])
export type HostEvent = z.infer<typeof eventSchema>

function command<Input extends z.ZodRawShape, Output extends z.ZodType>(
  input: Input,
  output: Output,
): { input: z.ZodObject<Input>; output: Output } {
  return { input: z.object(input), output }
}

const done = z.void()
const server = z.string()
const plugin = z.string()
const agent = z.string()
const digest = z.string()
const switches = z.array(switchChangeSchema)

export const commands = {
  'host.snapshot': command({}, snapshotSchema),
  /** Re-reads the files, and answers once servers that may no longer run are gone. */
  'host.refresh': command({}, done),
  'host.stop': command({ afterCalls: z.boolean().optional() }, done),

  'servers.parse': command({ text: z.string() }, z.array(serverDraftSchema)),
  /** Names the variables that the secrets written into these drafts would become. */
  'servers.findSecrets': command(
    { drafts: z.array(serverDraftSchema) },
    z.object({ variables: z.array(z.string()), keychainProblem: problemSchema.optional() }),
  ),
  /** With `keychain`, those secrets go to the keychain, and the config names them. */
  'servers.add': command(
    { drafts: z.array(serverDraftSchema), replace: z.boolean().optional(), keychain: z.boolean().optional() },
    done,
  ),
  'servers.settings': command({ server }, serverDraftSchema),
  'servers.update': command({ server, settings: serverDraftSchema.shape.settings }, done),
  'servers.remove': command({ server }, done),
  'servers.import': command({ server }, z.object({ name: z.string() })),
  'servers.setEnabled': command({ server, enabled: z.boolean() }, done),
  'servers.answerSetup': command({ server, answer: z.string() }, done),
  /** Changes the settings named. Only a server in the user's own config can be routed. */
  'servers.setMode': command({ server, mode: serverModeSchema.partial() }, serverModeSchema),
  /** How its tools differ from those last accepted. */
  'servers.toolChanges': command({ server }, z.array(toolChangeSchema)),
  /** Accepts the changes with these fingerprints, and no later ones. */
  'servers.acceptTools': command({ server, fingerprints: z.array(z.string()) }, done),
  'servers.restart': command({ server }, serverStatusSchema),
  'servers.check': command({ server: server.optional() }, z.array(serverStatusSchema)),
  /** Ends when consent is given or refused. A second call joins the first, and cancelling either ends both. */
  'servers.signIn': command({ server }, serverStatusSchema),
  'servers.signOut': command({ server }, z.object({ revoked: z.boolean() })),
  'servers.variables': command({ server }, serverVariablesSchema),
  /** Keeps a value in the keychain, or with `null` forgets it. */
  'servers.setSecret': command({ server, name: z.string(), value: z.string().nullable() }, done),
  'servers.log': command({ server, lines: z.int().positive() }, z.array(logLineSchema)),
  'servers.resources': command({ server }, z.array(resourceSchema)),
  'servers.readResource': command({ server, uri: z.string() }, z.array(resourceContentsSchema)),
  'servers.prompts': command({ server }, z.array(promptSchema)),
  'servers.getPrompt': command(
    { server, name: z.string(), input: z.record(z.string(), z.string()) },
    z.array(promptMessageSchema),
  ),

  /** Waits for discovery to end, and lists the servers too, so that a missing tool can be explained. */
  'tools.discover': command(
    {},
    z.object({ tools: z.array(toolSchema), servers: z.array(serverStatusSchema) }),
  ),
  'tools.search': command(
    { query: z.string(), limit: z.int().positive(), audience: z.enum(['model', 'user']) },
    z.array(z.object({ id: z.string(), score: z.number() })),
  ),
  'tools.setEnabled': command({ tool: z.string(), enabled: z.boolean() }, z.object({ id: z.string() })),
  'tools.call': command({ tool: z.string(), input: jsonObjectSchema }, toolResultSchema),

  'marketplaces.add': command({ source: z.string() }, marketplaceSchema),
  'marketplaces.update': command({ marketplace: z.string() }, marketplaceSchema),
  'marketplaces.remove': command({ marketplace: z.string() }, done),
  'marketplaces.listings': command({}, z.array(listingSchema)),
  'marketplaces.inspect': command({ plugin }, inspectionSchema),

  'plugins.show': command({ plugin }, pluginStatusSchema),
  /** Takes a catalog entry, a git URL or a folder. With the digest of an inspection, refuses any other files. */
  'plugins.install': command({ plugin, digest: digest.optional() }, pluginStatusSchema),
  'plugins.uninstall': command({ plugin }, done),
  'plugins.setEnabled': command({ plugin, enabled: z.boolean() }, pluginStatusSchema),
  /** `except` sets every switch. Without it they stay as they are, but for `switches`. */
  'plugins.trust': command(
    {
      plugin,
      digest: digest.optional(),
      except: z.array(exceptionSchema).optional(),
      switches: switches.optional(),
    },
    pluginStatusSchema,
  ),
  'plugins.switch': command(
    { plugin, digest: digest.optional(), ...switchChangeSchema.shape },
    pluginStatusSchema,
  ),
  'plugins.revoke': command({ plugin }, pluginStatusSchema),
  /** Whether the newest version is another than the one with this digest. It stages nothing. */
  'plugins.hasNewer': command({ plugin, digest }, z.boolean()),
  /** Stages the newest version, if it differs from the one in use. It then shows as `update`. */
  'plugins.checkUpdate': command({ plugin }, pluginStatusSchema),
  /** One file of the staged version against the one in use, as a unified diff. */
  'plugins.diff': command({ plugin, digest, path: z.string() }, z.string()),
  'plugins.acceptUpdate': command({ plugin, digest, switches: switches.optional() }, pluginStatusSchema),
  'plugins.skipUpdate': command({ plugin }, pluginStatusSchema),
  'plugins.rollback': command({ plugin, digest: digest.optional() }, pluginStatusSchema),
  'plugins.adopt': command({ plugin }, pluginStatusSchema),
  /** Changes the options named; `null` clears one. */
  'plugins.configure': command(
    { plugin, values: z.record(z.string(), z.string().nullable()) },
    pluginStatusSchema,
  ),
  'plugins.files': command({ plugin }, z.array(pluginFileSchema)),
  'plugins.readFile': command({ plugin, path: z.string() }, z.string()),

  'project.open': command({ folder: z.string().nullable() }, done),
  'project.trust': command({ root: z.string(), fingerprints: z.array(z.string()) }, done),
  'project.untrust': command({}, done),

  /** The edits that connecting or disconnecting would make. */
  'agents.preview': command(
    { agent, connect: z.boolean(), tools: toolModeSchema.optional() },
    z.array(fileEditSchema),
  ),
  'agents.connect': command({ agent, tools: toolModeSchema.optional() }, agentStatusSchema),
  'agents.disconnect': command({ agent }, agentStatusSchema),
  /** Returns the names that the servers got. */
  'agents.import': command({ agent, servers: z.array(z.string()) }, z.array(z.string())),
  'agents.dismissReload': command({ agent }, done),
  /** JSON to paste into any other client. */
  'agents.snippet': command({}, z.string()),
  /** Takes Gatehouse out of every agent's files, and says what it did. */
  'agents.eject': command({}, z.array(z.string())),

  'gateway.status': command({}, gatewayStatusSchema),
  /** Newest first. */
  'activity.list': command({ limit: z.int().positive() }, z.array(activitySchema)),
  'settings.update': command({ settings: settingsSchema.partial() }, done),

  /** Main writes to the clipboard, so that the token never reaches the window. */
  'desktop.copyGatewayToken': command({}, done),
  /** Asks where to save these entries, as CSV or JSON by the name chosen. Returns the file, unless cancelled. */
  'desktop.exportActivity': command({ entries: z.array(activitySchema) }, z.string().nullable()),
  'desktop.dismissGrantNotices': command({ ids: z.array(z.string()) }, done),
  /** Revokes the trust of a folder that need not be the open project. */
  'desktop.untrustFolder': command({ root: z.string() }, done),
  'desktop.pickFolder': command({}, z.string().nullable()),
  'desktop.openLink': command({ url: z.url({ protocol: /^https?$/ }) }, done),
}

export type CommandName = keyof typeof commands
export type Input<Name extends CommandName> = z.infer<(typeof commands)[Name]['input']>
export type Output<Name extends CommandName> = z.infer<(typeof commands)[Name]['output']>
