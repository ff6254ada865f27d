import { z } from 'zod'
import { decidingUse, type ProfileUse } from './profile-uses.ts'
import type { ServerStatus } from './servers.ts'
import { mayCoverServer } from './tool-policy.ts'

export const profileNamePattern = /^(?!none$)[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u
export const profileItemPattern = /^(server|plugin|tool):(.+)$/
export const profileItemSchema = z
  .string()
  .regex(profileItemPattern, 'should be server:NAME, plugin:NAME or tool:PATTERN')

const profileSchema = z.object({
  name: z.string(),
  /** Each is `server:NAME`, `plugin:ID` or `tool:PATTERN`, and adds to what the others let through. */
  items: z.array(z.string()),
})
export type Profile = z.infer<typeof profileSchema>

export const profilePlaceSchema = z.object({ agent: z.string().optional(), project: z.string().optional() })

export const profilesSchema = z.object({
  profiles: z.array(profileSchema).default([]),
  uses: z
    .array(profilePlaceSchema.extend({ profile: z.string() }) satisfies z.ZodType<ProfileUse>)
    .default([]),
})
export type Profiles = z.infer<typeof profilesSchema>

type Server = Pick<ServerStatus, 'id' | 'name' | 'source'>

/**
 * The profile of a caller, or nothing if it gets all that is enabled. One that is named and does not exist is
 * `missing`, and lets nothing through.
 */
export function profileFor(
  { profiles, uses }: Profiles,
  caller: { named?: string; agent?: string; folder?: string },
): (Profile & { missing?: true }) | undefined {
  const name = caller.named ?? decidingUse(uses, caller)?.profile
  if (name === undefined) return undefined
  return profiles.find((profile) => profile.name === name) ?? { name, items: [], missing: true }
}

/** A plugin is listed by its id, or by the name in that id. */
export function allowsPlugin(profile: Profile | undefined, id: string): boolean {
  return !profile || [id, pluginNameIn(id)].some((each) => profile.items.includes(`plugin:${each}`))
}

export function pluginNameIn(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1).split('@')[0] ?? id
}

/** The patterns that a server's tools have to match. With none, it has no place in the profile. */
export function toolsAllowed(profile: Profile | undefined, { id, name, source }: Server): 'all' | string[] {
  if (!profile || [id, name].some((each) => profile.items.includes(`server:${each}`))) return 'all'
  if (source.pluginId !== undefined && allowsPlugin(profile, source.pluginId)) return 'all'
  return toolPatternsOf(profile).filter((pattern) => mayCoverServer(pattern, id))
}

export function allowsServer(profile: Profile | undefined, server: Server): boolean {
  const allowed = toolsAllowed(profile, server)
  return allowed === 'all' || allowed.length > 0
}

export function toolPatternsOf({ items }: Profile): string[] {
  return items.flatMap((item) => (item.startsWith('tool:') ? item.slice('tool:'.length) : []))
}
