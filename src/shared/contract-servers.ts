import { z } from 'zod'
import { agent, change, command, done, server } from './command.ts'
import { problemSchema } from './errors.ts'
import {
  editableServerSchema,
  importPreviewSchema,
  logLineSchema,
  openedSettingsSchema,
  pastedServerSchema,
  serverDraftSchema,
  serverModeSchema,
  serverSettingsSchema,
  serverStatusSchema,
  serverVariablesSchema,
} from './servers.ts'
import {
  promptMessageSchema,
  promptSchema,
  resourceContentsSchema,
  resourceSchema,
  toolChangeSchema,
} from './tools.ts'

export const serverCommands = {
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
}
