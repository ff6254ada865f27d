import { z } from 'zod'
import { activitySchema, grantNoticeSchema } from './activity.ts'
import { agentStatusSchema, fileEditSchema, gatewayStatusSchema, agentModeSchema } from './agents.ts'
import { agent, change, command, digest, done, plugin, switches } from './command.ts'
import { exceptionSchema, switchChangeSchema } from './components.ts'
import { adoptionCommands } from './contract-adoption.ts'
import { serverCommands } from './contract-servers.ts'
import { problemSchema } from './errors.ts'
import { inspectionSchema, listingSchema, marketplaceSchema, suggestionSchema } from './marketplaces.ts'
import { fileViewSchema, pluginFileSchema, pluginStatusSchema, readinessSchema } from './plugins.ts'
import { hookSandboxSchema, refusalSchema, rightsSchema, sandboxEntrySchema } from './rights.ts'
import { projectSchema, serverProcessSchema, serverStatusSchema } from './servers.ts'
import { settingsSchema } from './settings.ts'
import { callAnswers, presets, ruleChangeSchema, toolRuleSchema, waitingCallSchema } from './tool-policy.ts'
import { jsonObjectSchema, toolResultSchema, toolSchema } from './tools.ts'

/** What the files say, as opposed to what the servers are doing. */
const workspaceSchema = z.object({
  plugins: z.array(pluginStatusSchema),
  /** Set while the window starts: the plugins, and so their servers and what agents have of them, are still to come. */
  pluginsPending: z.boolean().optional(),
  marketplaces: z.array(marketplaceSchema),
  suggestions: z.array(suggestionSchema),
  project: projectSchema.optional(),
  /** The folder of a project that is open, and no longer there. */
  missingProject: z.string().optional(),
  agents: z.array(agentStatusSchema),
  settings: settingsSchema,
  grantNotices: z.array(grantNoticeSchema).optional(),
  /** What sandboxes have refused, and the user has neither allowed nor dismissed. */
  refusals: z.array(refusalSchema),
  toolRules: z.array(toolRuleSchema),
  /** Files that could not be read. They are left as they are. */
  problems: z.array(problemSchema),
})
export type WorkspaceStatus = z.infer<typeof workspaceSchema>

const snapshotSchema = z.object({
  workspace: workspaceSchema,
  servers: z.array(serverStatusSchema),
  tools: z.array(toolSchema),
  /** Of every folder and client, not only the caller's. */
  processes: z.array(serverProcessSchema),
  waitingCalls: z.array(waitingCallSchema),
})
export type Snapshot = z.infer<typeof snapshotSchema>

/** Each event replaces one part of the snapshot. */
export const eventSchema = z.discriminatedUnion('kind', [
  /** Of the plugins, `workspace` holds only those that have changed since the last such event. `pluginIds` has all. */
  z.object({ kind: z.literal('workspace'), workspace: workspaceSchema, pluginIds: z.array(z.string()) }),
  z.object({ kind: z.literal('status'), server: z.string(), status: serverStatusSchema.nullable() }),
  z.object({ kind: z.literal('tools'), server: z.string(), tools: z.array(toolSchema) }),
  z.object({ kind: z.enum(['log', 'resources', 'prompts']), server: z.string() }),
  z.object({ kind: z.literal('processes'), processes: z.array(serverProcessSchema) }),
  z.object({ kind: z.literal('waitingCalls'), waitingCalls: z.array(waitingCallSchema) }),
  z.object({ kind: z.literal('activity') }),
])
export type HostEvent = z.infer<typeof eventSchema>

const holder = z.object({ kind: z.enum(['plugin', 'server']), id: z.string() })

export const commands = {
  ...serverCommands,
  ...adoptionCommands,
  'host.snapshot': command({}, snapshotSchema),
  /** Re-reads the files, and answers once servers that may no longer run are gone. */
  'host.refresh': command({}, done),
  /** The command line says where it runs. Its later commands get the servers of that folder and those variables. */
  'host.setScope': command({ folder: z.string(), env: z.record(z.string(), z.string()) }, done),
  'host.stop': command({ afterCalls: z.boolean().optional() }, done),
  /** Prepares a sandbox for a hook's runner, which has it for as long as it stays connected. */
  'host.leaseSandbox': command(hookSandboxSchema.shape, sandboxEntrySchema),
  /** What that hook has said, which may show a right that it lacks. */
  'host.noteRefusal': command({ error: z.string(), steering: z.boolean() }, done),

  /** Waits for discovery to end, and lists the servers too, so that a missing tool can be explained. */
  'tools.discover': command(
    {},
    z.object({ tools: z.array(toolSchema), servers: z.array(serverStatusSchema) }),
  ),
  'tools.search': command(
    { query: z.string(), limit: z.int().positive(), audience: z.enum(['model', 'user']) },
    z.array(z.object({ id: z.string(), score: z.number() })),
  ),
  'tools.setEnabled': change({ tool: z.string(), enabled: z.boolean() }, z.object({ id: z.string() })),
  /** Both return all the rules. */
  'tools.setRule': change(ruleChangeSchema.shape, z.array(toolRuleSchema)),
  'tools.applyPreset': change(
    { server: z.string(), preset: z.enum(presets), preview: z.boolean().optional() },
    z.array(toolRuleSchema),
  ),
  'tools.call': command({ tool: z.string(), input: jsonObjectSchema }, toolResultSchema),

  'marketplaces.add': change({ source: z.string() }, marketplaceSchema),
  'marketplaces.update': change({ marketplace: z.string() }, marketplaceSchema),
  'marketplaces.remove': change({ marketplace: z.string() }, done),
  'marketplaces.listings': command({}, z.array(listingSchema)),
  'marketplaces.inspect': command({ plugin }, inspectionSchema),
  /** The files that an inspection gave this digest. They come all at once, so that a remote plugin is fetched once. */
  'marketplaces.files': command(
    { plugin, digest },
    z.array(pluginFileSchema.extend({ view: fileViewSchema })),
  ),

  'plugins.show': command({ plugin }, pluginStatusSchema),
  'plugins.readiness': command({ plugin }, z.array(readinessSchema)),
  /** Takes a catalog entry, a git URL or a folder. With the digest of an inspection, refuses any other files. */
  'plugins.install': change({ plugin, digest: digest.optional() }, pluginStatusSchema),
  'plugins.uninstall': change({ plugin }, done),
  'plugins.setEnabled': change({ plugin, enabled: z.boolean() }, pluginStatusSchema),
  /** `except` sets every switch. Without it they stay as they are, but for `switches`. */
  'plugins.trust': change(
    {
      plugin,
      digest: digest.optional(),
      except: z.array(exceptionSchema).optional(),
      switches: switches.optional(),
      /** `null` is full rights. Without it they stay as they are. */
      rights: rightsSchema.nullable().optional(),
    },
    pluginStatusSchema,
  ),
  'plugins.switch': change(
    { plugin, digest: digest.optional(), ...switchChangeSchema.shape },
    pluginStatusSchema,
  ),
  'plugins.revoke': change({ plugin }, pluginStatusSchema),
  /** Whether the newest version is another than the one with this digest. It stages nothing. */
  'plugins.hasNewer': change({ plugin, digest }, z.boolean()),
  /** Stages the newest version, if it is neither in use nor skipped. It then shows as `update`. */
  'plugins.checkUpdate': change({ plugin, evenIfSkipped: z.boolean().optional() }, pluginStatusSchema),
  /** One file of the staged version against the one in use, as a unified diff. */
  'plugins.diff': command({ plugin, digest, path: z.string() }, z.string()),
  'plugins.acceptUpdate': change({ plugin, digest, switches: switches.optional() }, pluginStatusSchema),
  'plugins.skipUpdate': change({ plugin }, pluginStatusSchema),
  'plugins.rollback': change({ plugin, digest: digest.optional() }, pluginStatusSchema),
  /** Changes the options named; `null` clears one. */
  'plugins.configure': change(
    { plugin, values: z.record(z.string(), z.string().nullable()) },
    pluginStatusSchema,
  ),
  'plugins.files': command({ plugin }, z.array(pluginFileSchema)),
  'plugins.readFile': command({ plugin, path: z.string() }, fileViewSchema),

  /** Fails, with the cause and its remedy, where no sandbox can start. */
  'sandbox.check': command({}, done),
  /** The rights as they would be stored. Fails if one is bad. */
  'sandbox.checkRights': command({ rights: rightsSchema }, rightsSchema),
  'sandbox.propose': command({ holder }, rightsSchema),
  /** `null` is full rights. A direct server is routed, or Grok would go on running it outside. */
  'sandbox.setRights': change({ holder, rights: rightsSchema.nullable() }, done),
  'sandbox.allow': change({ refusal: refusalSchema }, done),
  'sandbox.dismiss': change({ refusal: refusalSchema }, done),

  'project.open': change({ folder: z.string().nullable() }, done),
  'project.trust': change({ root: z.string(), fingerprints: z.array(z.string()) }, done),
  'project.untrust': change({}, done),

  /** The edits that connecting, with a move of these servers, or disconnecting would make. */
  'agents.preview': change(
    { agent, connect: z.boolean(), tools: agentModeSchema.optional(), move: z.array(z.string()).optional() },
    z.array(fileEditSchema),
  ),
  'agents.connect': change({ agent, tools: agentModeSchema.optional() }, agentStatusSchema),
  'agents.disconnect': change({ agent }, agentStatusSchema),
  'agents.dismissReload': change({ agent }, done),
  /** JSON to paste into any other client. */
  'agents.snippet': command({}, z.string()),

  'gateway.status': command({}, gatewayStatusSchema),
  /** Newest first. */
  'activity.list': command({ limit: z.int().positive() }, z.array(activitySchema)),
  'settings.update': change({ settings: settingsSchema.partial() }, done),

  /** Main writes to the clipboard, so that the token never reaches the window. */
  'desktop.copyGatewayToken': command({}, done),
  /** Asks where to save these entries, as CSV or JSON by the name chosen. Returns the file, unless cancelled. */
  'desktop.exportActivity': command({ entries: z.array(activitySchema) }, z.string().nullable()),
  'desktop.dismissGrantNotices': change({ ids: z.array(z.string()) }, done),
  /** Revokes the trust of a folder that need not be the open project. */
  'desktop.untrustFolder': change({ root: z.string() }, done),
  /** The window alone has this command: an agent with a shell can reach the control socket. */
  'desktop.answerCall': command({ id: z.string(), answer: z.enum(callAnswers) }, done),
  'desktop.pickFolder': command({}, z.string().nullable()),
  /** Selects it in the system's file manager, and opens nothing. */
  'desktop.showFile': command({ file: z.string() }, done),
  'desktop.openLink': command({ url: z.url({ protocol: /^https?$/ }) }, done),
}

export type CommandName = keyof typeof commands
export type Input<Name extends CommandName> = z.infer<(typeof commands)[Name]['input']>
export type Output<Name extends CommandName> = z.infer<(typeof commands)[Name]['output']>
