import { z } from 'zod'
import { refusalSchema } from './rights.ts'
import { jsonObjectSchema } from './tools.ts'

export const activitySchema = z.object({
  at: z.number(),
  kind: z.enum([
    'call',
    'hook',
    'sandbox',
    'grant',
    'revoke',
    'install',
    'update',
    'uninstall',
    'sign-in',
    'sign-out',
  ]),
  /** The agent by its own account, or `Window` or `Command line`. */
  agent: z.string(),
  /** The folder that a call was made from, or a hook ran in. */
  project: z.string().optional(),
  /** A tool's id, a hook's event, a plugin's id or a server's name. */
  subject: z.string(),
  plugin: z.string().optional(),
  commit: z.string().optional(),
  durationMs: z.number().optional(),
  /** `error` is a tool's or a hook's own report of failure; `failed` means that no answer came. */
  outcome: z.enum(['ok', 'error', 'failed', 'refused', 'cancelled']),
  detail: z.string().optional(),
  /** For a `sandbox` entry, the right that was lacking. */
  refusal: refusalSchema.optional(),
  /** Kept only while the setting for it is on. */
  arguments: jsonObjectSchema.optional(),
})
export type Activity = z.infer<typeof activitySchema>

/** The `agent` of what the user does themselves. */
export const entryPoints = { window: 'Window', commandLine: 'Command line' } as const

/** The `detail` of the grants that are not about a plugin. */
export const grantDetails = {
  folder: 'Project folder',
  tools: 'Changed tools',
  hold: 'Hold switched off',
  pluginRights: 'Rights of the plugin',
  serverRights: 'Rights of the server',
  serverPackage: 'Package of the server',
  toolRule: 'Tool rule',
} as const

/** How the `detail` begins where a switch of a plugin was turned on. */
export const switchedOnDetail = 'Switched on: '

export const grantNoticeSchema = activitySchema.extend({ id: z.string() })
export type GrantNotice = z.infer<typeof grantNoticeSchema>

/** Any program with the user's shell can make such a grant. An update or a rollback trusts other files, and so is one. */
export function isOutsideGrant({ kind, agent, outcome }: Activity): boolean {
  return (kind === 'grant' || kind === 'update') && agent !== entryPoints.window && outcome === 'ok'
}

/** What a grant's `subject` names. */
export function grantTarget({ detail }: Activity): 'plugin' | 'folder' | 'server' | 'rule' {
  if (detail === grantDetails.toolRule) return 'rule'
  if (detail === grantDetails.serverRights || detail === grantDetails.serverPackage) return 'server'
  if (detail === grantDetails.folder) return 'folder'
  return detail === grantDetails.tools || detail === grantDetails.hold ? 'server' : 'plugin'
}
