import { join } from 'node:path'
import { z } from 'zod'
import type { SetupQuestion } from '#shared/servers.ts'
import { readJson } from '../storage/documents.ts'
import { updateFile } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { withLock } from '../storage/lock.ts'
import { type Endpoint, mapEndpoint, type ServerDefinition } from './server-definition.ts'

const preferencesSchema = z.looseObject({
  version: z.literal(1),
  servers: z.record(z.string(), z.looseObject({ values: z.record(z.string(), z.string()) })).default({}),
})
export type Preferences = z.infer<typeof preferencesSchema>

export function preferencesFile(homes: Homes): string {
  return join(homes.grok, 'mcp_preferences.json')
}

export async function readPreferences(homes: Homes): Promise<Preferences> {
  return (await readJson(preferencesFile(homes), preferencesSchema)) ?? { version: 1, servers: {} }
}

export function saveSetupAnswer(homes: Homes, server: string, field: string, answer: string): Promise<void> {
  const file = preferencesFile(homes)
  const withAnswer = async (): Promise<string> => {
    const preferences = await readPreferences(homes)
    preferences.servers[server] = { ...preferences.servers[server], values: { [field]: answer } }
    return `${JSON.stringify(preferences, null, 2)}\n`
  }
  return withLock(file, () => updateFile(file, withAnswer, 0o600))
}

/** Fills a server's `{{placeholders}}` from the answer to its setup question, if it has one. */
export function applySetup(
  name: string,
  { endpoint, setup }: ServerDefinition,
  preferences: Preferences | undefined,
): { endpoint: Endpoint; question?: SetupQuestion } {
  if (!setup) return { endpoint }
  const [{ id, label, options }] = setup.fields
  const answer = options.find(({ value }) => value === preferences?.servers[name]?.values[id])?.value
  const fill = (text: string): string =>
    text.replace(
      /\{\{(\w+)\}\}/g,
      (written, variable: string) => setup.variables[variable]?.map[answer ?? ''] ?? written,
    )
  return { endpoint: mapEndpoint(endpoint, fill), question: { label, options, answer } }
}
