import { z } from 'zod'
import { activitySchema, grantNoticeSchema } from './activity.ts'
import { agentModeSchema, agentStatusSchema, fileEditSchema, gatewayStatusSchema } from './agents.ts'
import { exceptionSchema, switchChangeSchema } from './components.ts'
import { costsSchema } from './costs.ts'
import { problemSchema } from './errors.ts'
import { translatableSchema } from './i18n/translatable.ts'
import { inspectionSchema, listingSchema, marketplaceSchema, suggestionSchema } from './marketplaces.ts'
import {
  installPlanSchema,
  installRequestSchema,
  lockedPackageSchema,
  packageStatusSchema,
  registrySchema,
  serverListingSchema,
  serverPageSchema,
} from './packages.ts'
import { fileViewSchema, pluginFileSchema, pluginStatusSchema, readinessSchema } from './plugins.ts'
import { profilePlaceSchema, profilesSchema } from './profiles.ts'
import { hookSandboxSchema, refusalSchema, rightsSchema, sandboxEntrySchema } from './rights.ts'
import {
  editableServerSchema,
  importPreviewSchema,
  logLineSchema,
  openedSettingsSchema,
  pastedServerSchema,
  projectSchema,
  serverDraftSchema,
  serverModeSchema,
  serverProcessSchema,
  serverSettingsSchema,
  serverStatusSchema,
  serverVariablesSchema,
} from './servers.ts'
import { settingsSchema } from './settings.ts'
import { appliedSchema, comparisonSchema, savedSchema } from './setup.ts'
import { callAnswers, presets, ruleChangeSchema, toolRuleSchema, waitingCallSchema } from './tool-policy.ts'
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
  /** Set while the window starts: the plugins, and so their servers and what agents have of them, are still to come. */
  pluginsPending: z.boolean().optional(),
  marketplaces: z.array(marketplaceSchema),
  suggestions: z.array(suggestionSchema),
  registries: z.array(registrySchema).optional(),
  project: projectSchema.optional(),
  /** The folder of a project that is open, and no longer there. */
  missingProject: z.string().optional(),
  agents: z.array(agentStatusSchema),
  settings: settingsSchema,
  grantNotices: z.array(grantNoticeSchema).optional(),
  /** What sandboxes have refused, and the user has neither allowed nor dismissed. */
  refusals: z.array(refusalSchema),
  toolRules: z.array(toolRuleSchema),
  /** The open project's `gatehouse.json`. It is not read here, and `stamp` changes when it does. */
  setupFile: z.object({ file: z.string(), stamp: z.string() }).optional(),
  /** The top of the open project's checkout, which is what a profile is chosen for. The home folder is none. */
  projectTop: z.string().optional(),
  profiles: profilesSchema,
  /** Where a connected agent does not heed its profile. */
  profileLimits: z.array(z.object({ agent: z.string(), text: translatableSchema })),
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

interface Command<Input extends z.ZodRawShape, Output> {
  input: z.ZodObject<Input>
  output: Output
  changesFiles: boolean
}

function command<Input extends z.ZodRawShape, Output extends z.ZodType>(
  input: Input,
  output: Output,
): Command<Input, Output> {
  return { input: z.object(input), output, changesFiles: false }
}

/** A command that acts on the files as they are now. It answers once servers, views and agents have followed. */
function change<Input extends z.ZodRawShape, Output extends z.ZodType>(
  input: Input,
  output: Output,
): Command<Input, Output> {
  return { ...command(input, output), changesFiles: true }
}

const done = z.void()
const server = z.string()
const plugin = z.string()
const agent = z.string()
const digest = z.string()
const switches = z.array(switchChangeSchema)
const registry = z.string()
const query = z.string()
/** Consent to run the install scripts of a package and of its dependencies. */
const allowScripts = z.boolean().optional()
const installOptions = { rights: rightsSchema.optional(), allowScripts, replace: z.boolean().optional() }
const profile = z.string()
/** A full path. Without one, the project's `gatehouse.json`. */
const file = z.string().optional()
const items = z.array(z.string())
const holder = z.object({ kind: z.enum(['plugin', 'server']), id: z.string() })

const outcomeSchema = z.discriminatedUnion('ok', [
  z.object({ ok: z.literal(true), value: z.unknown().optional() }),
  z.object({ ok: z.literal(false), problem: problemSchema }),
])

export const commands = {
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
  /** Carries out one command for each input, and returns their outcomes in the same order. */
  'batch.run': command(
    { command: z.string(), inputs: z.array(z.record(z.string(), z.unknown())) },
    z.array(outcomeSchema),
  ),

  'servers.parse': command({ text: z.string() }, z.array(pastedServerSchema)),
  /** Names the variables that the secrets written into these drafts would become. */
  'servers.findSecrets': command(
    { drafts: z.array(serverDraftSchema) },
    z.object({ variables: z.array(z.string()), keychainProblem: problemSchema.optional() }),
  ),
  /** Returns their ids. With `keychain`, those secrets go to the keychain, and the config names them. `replace` may name servers. */
  'servers.add': change(
    {
      drafts: z.array(serverDraftSchema),
      replace: z.union([z.boolean(), z.array(z.string())]).optional(),
      keychain: z.boolean().optional(),
    },
    z.array(z.string()),
  ),
  'servers.settings': command({ server }, editableServerSchema),
  /**
   * Saves the fields that differ from those `opened`. One that has changed in the file since is a conflict, unless
   * it is to be overwritten.
   */
  'servers.update': change(
    {
      server,
      settings: serverSettingsSchema,
      opened: openedSettingsSchema.optional(),
      overwrite: z.boolean().optional(),
    },
    done,
  ),
  'servers.remove': change({ server }, done),
  /** Of one agent's servers, or else of those that the list of servers has from other agents. */
  'servers.previewImport': command(
    { agent: agent.optional(), servers: z.array(z.string()).optional() },
    z.array(importPreviewSchema),
  ),
  'servers.import': change({ server, name: z.string().optional() }, z.object({ name: z.string() })),
  'servers.setEnabled': change({ server, enabled: z.boolean() }, done),
  'servers.answerSetup': change({ server, answer: z.string() }, done),
  /** Changes the settings named. Only a server in the user's own config can be routed. */
  'servers.setMode': change({ server, mode: serverModeSchema.partial() }, serverModeSchema),
  /** How its tools differ from those last accepted. */
  'servers.toolChanges': command({ server }, z.array(toolChangeSchema)),
  /** Accepts the changes with these fingerprints, and no later ones. */
  'servers.acceptTools': change({ server, fingerprints: z.array(z.string()) }, done),
  'servers.restart': change({ server }, serverStatusSchema),
  'servers.check': command({ server: server.optional() }, z.array(serverStatusSchema)),
  /** Ends when consent is given or refused. A second call joins the first, and cancelling either ends both. */
  'servers.signIn': command({ server }, serverStatusSchema),
  'servers.signOut': command({ server }, z.object({ revoked: z.boolean() })),
  'servers.variables': command({ server }, serverVariablesSchema),
  /** Keeps a value in the keychain, or with `null` forgets it. */
  'servers.setSecret': change({ server, name: z.string(), value: z.string().nullable() }, done),
  'servers.log': command({ server, lines: z.int().positive() }, z.array(logLineSchema)),
  'servers.resources': command({ server }, z.array(resourceSchema)),
  'servers.readResource': command({ server, uri: z.string() }, z.array(resourceContentsSchema)),
  'servers.prompts': command({ server }, z.array(promptSchema)),
  'servers.getPrompt': command(
    { server, name: z.string(), input: z.record(z.string(), z.string()) },
    z.array(promptMessageSchema),
  ),

  /** Returns the names that the servers got, which `names` may choose. With `move`, the agent's own entries then point at the gateway. */
  'agents.import': change(
    {
      agent,
      servers: z.array(z.string()),
      move: z.boolean().optional(),
      names: z.record(z.string(), z.string()).optional(),
    },
    z.array(z.string()),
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
  'tools.setEnabled': change({ tool: z.string(), enabled: z.boolean() }, z.object({ id: z.string() })),
  /** Both return all the rules. */
  'tools.setRule': change(ruleChangeSchema.shape, z.array(toolRuleSchema)),
  'tools.applyPreset': change(
    { server: z.string(), preset: z.enum(presets), preview: z.boolean().optional() },
    z.array(toolRuleSchema),
  ),
  'tools.call': command({ tool: z.string(), input: jsonObjectSchema }, toolResultSchema),
  /** A call by a server's interface, which reaches only the tools that this server offers to it. */
  'apps.call': command({ server, name: z.string(), input: jsonObjectSchema }, toolResultSchema),

  'registries.list': command({}, z.array(registrySchema)),
  /** Fails if nothing could be read. A copy that is only partly filled has a `problem`. */
  'registries.add': change({ name: z.string(), url: z.string() }, registrySchema),
  /** A registry that fails keeps its copy, and has a `problem`. */
  'registries.update': change({ registry }, registrySchema),
  'registries.remove': change({ registry }, done),
  /** Best first. `total` counts those beyond the limit too. `problem` names a copy that had to be left out. */
  'registries.search': command(
    { query, registry: registry.optional(), limit: z.int().positive() },
    z.object({
      total: z.number(),
      listings: z.array(serverListingSchema),
      problem: problemSchema.optional(),
    }),
  ),
  /** Every match, with its ways. */
  'registries.pages': command(
    { query },
    z.object({ pages: z.array(serverPageSchema), problem: problemSchema.optional() }),
  ),
  'registries.show': command({ id: z.string() }, serverPageSchema),

  /** Writes nothing. Only with `fetch` does it download a registry's bundle, to read its manifest. */
  'packages.plan': command(
    {
      ...installRequestSchema.shape,
      server: server.optional(),
      /** Without `server`, suggests the usual name, and not the next that is free. */
      evenIfTaken: z.boolean().optional(),
      fetch: z.boolean().optional(),
    },
    installPlanSchema,
  ),
  /** Why no secret can be kept here, if none can. */
  'packages.keychainProblem': command({}, problemSchema.optional()),
  /** With the digest of a plan, refuses an entry or a bundle that has changed since. Returns the server's id. */
  'packages.install': change(
    { ...installRequestSchema.shape, server, digest: digest.optional(), ...installOptions },
    z.object({ id: z.string(), package: packageStatusSchema.optional() }),
  ),
  /** Installs exactly this package. Its program is the command, so `settings` name none. */
  'packages.installLocked': change(
    {
      server,
      package: lockedPackageSchema,
      settings: serverSettingsSchema,
      enabled: z.boolean().optional(),
      ...installOptions,
    },
    packageStatusSchema,
  ),
  /** What `packages.installLocked` needs to repeat an install. */
  'packages.export': command(
    { server },
    z.object({ package: lockedPackageSchema, settings: serverSettingsSchema }),
  ),
  /** Locks an `npx` server. One that is locked is installed again, which mends changed files. */
  'packages.pin': change({ server, allowScripts }, packageStatusSchema),
  /** Stages the newest version, if it is neither in use nor skipped. It then shows as `update`. */
  'packages.checkUpdate': change({ server, evenIfSkipped: z.boolean().optional() }, packageStatusSchema),
  'packages.acceptUpdate': change({ server, digest, allowScripts }, packageStatusSchema),
  'packages.skipUpdate': change({ server }, packageStatusSchema),
  'packages.rollback': change({ server }, packageStatusSchema),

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

  'profiles.create': change({ profile }, done),
  /** Refuses one that is in use, whose callers would else get more than before. */
  'profiles.remove': change({ profile }, done),
  /** Returns the profile's items. */
  'profiles.edit': change({ profile, add: items.optional(), drop: items.optional() }, items),
  /** With `null`, that place has no profile of its own. `project` is any folder of the project. */
  'profiles.use': change({ profile: profile.nullable(), ...profilePlaceSchema.shape }, done),

  'setup.save': change({ file }, savedSchema),
  /** Fetches nothing, and starts nothing. */
  'setup.check': command({ file }, comparisonSchema),
  /** The same, after fetching the plugins that differ and checking their digests. It installs nothing. */
  'setup.review': command({ file }, comparisonSchema),
  /** Applies the differences with these fingerprints, and no others. */
  'setup.apply': change(
    { file, fingerprints: z.array(z.string()), allowScripts: z.boolean().optional() },
    appliedSchema,
  ),
  /** Throws away what a review has fetched. */
  'setup.discard': command({}, done),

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

  'adoption.preview': command(
    { plugin },
    z.object({
      plugin: pluginStatusSchema,
      /** The name of the agent that installed it. */
      agent: z.string(),
      /** Whether that agent is running it, and so keeps it until it is trusted here. */
      needsReview: z.boolean(),
      /** What comes along, and what does not. */
      notes: z.array(translatableSchema),
    }),
  ),
  /** With the digest of a review, also trusts those files, with these changes to the switches and these rights. */
  'plugins.adopt': change(
    {
      plugin,
      digest: digest.optional(),
      switches: switches.optional(),
      rights: rightsSchema.nullable().optional(),
    },
    pluginStatusSchema,
  ),
  /** Takes Gatehouse out of every agent's files, and says what it did. */
  'adoption.eject': change({}, z.array(translatableSchema)),
  /** The same in English, as the command line prints it. */
  'agents.eject': change({}, z.array(z.string())),
  /** The names of the clients that are at the gateway now. */
  'gateway.clients': command({}, z.array(z.string())),
  'gateway.status': command({}, gatewayStatusSchema),
  /** Newest first. */
  'activity.list': command({ limit: z.int().positive() }, z.array(activitySchema)),
  /** Reads Activity only with `days`, for the use in that many. With `discover`, it first waits for the servers that are starting. */
  'costs.estimate': command(
    { days: z.int().positive().optional(), discover: z.boolean().optional() },
    costsSchema,
  ),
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
  /** Serves a tool's interface at an address of its own, in place of any other. */
  'desktop.openApp': command(
    { tool: z.string() },
    z.object({
      url: z.string(),
      /** The origins that it may reach, and those that it asked for in vain. */
      origins: z.array(z.string()),
      withheld: z.array(z.string()),
    }),
  ),
  'desktop.pickFolder': command({}, z.string().nullable()),
  /** Selects it in the system's file manager, and opens nothing. */
  'desktop.showFile': command({ file: z.string() }, done),
  'desktop.openLink': command({ url: z.url({ protocol: /^https?$/ }) }, done),
}

export type CommandName = keyof typeof commands
export type Input<Name extends CommandName> = z.infer<(typeof commands)[Name]['input']>
export type Output<Name extends CommandName> = z.infer<(typeof commands)[Name]['output']>
