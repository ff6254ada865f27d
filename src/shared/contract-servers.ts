import { z } from 'zod'
import { agent, change, command, done, server } from './command.ts'
import { problemSchema } from './errors.ts'
import {
  logLineSchema,
  serverDraftSchema,
  serverModeSchema,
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
  'servers.parse': command({ text: z.string() }, z.array(serverDraftSchema)),
  /** Names the variables that the secrets written into these drafts would become. */
  'servers.findSecrets': command(
    { drafts: z.array(serverDraftSchema) },
    z.object({ variables: z.array(z.string()), keychainProblem: problemSchema.optional() }),
  ),
  /** With `keychain`, those secrets go to the keychain, and the config names them. */
  'servers.add': change(
    { drafts: z.array(serverDraftSchema), replace: z.boolean().optional(), keychain: z.boolean().optional() },
    done,
  ),
  'servers.settings': command({ server }, serverDraftSchema),
  'servers.update': change({ server, settings: serverDraftSchema.shape.settings }, done),
  'servers.remove': change({ server }, done),
  'servers.import': change({ server }, z.object({ name: z.string() })),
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

  /** Returns the names that the servers got. With `move`, the agent's own entries then point at the gateway. */
  'agents.import': change(
    { agent, servers: z.array(z.string()), move: z.boolean().optional() },
    z.array(z.string()),
  ),
}
