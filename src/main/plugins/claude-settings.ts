import { join } from 'node:path'
import { z } from 'zod'
import { readJson } from '../storage/documents.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'

// A plugin's switch follows Grok's rules, and those fall back on this file of Claude Code's.

export const settingsSchema = z.object({
  /** By `name@marketplace`. */
  enabledPlugins: z.record(z.string(), z.unknown()).default({}),
  extraKnownMarketplaces: z
    .record(z.string(), z.object({ source: z.object({ path: z.string().optional() }) }))
    .default({}),
})
export type ClaudeSettings = z.infer<typeof settingsSchema>

export const noClaudeSettings: ClaudeSettings = { enabledPlugins: {}, extraKnownMarketplaces: {} }

/** `folder` is one of Claude Code's: the user's, or a project's `.claude`. */
export function settingsFile(folder: string): string {
  return join(folder, 'settings.json')
}

export async function readClaudeSettings(folder: string, tracker: ReadTracker): Promise<ClaudeSettings> {
  const file = settingsFile(folder)
  return (await tracker.read(file, () => readJson(file, settingsSchema))) ?? noClaudeSettings
}
