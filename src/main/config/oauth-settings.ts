import { z } from 'zod'
import { serverSettingsSchema } from '#shared/servers.ts'
import { isTable, withoutNulls } from '../storage/documents.ts'

const { shape } = serverSettingsSchema

function orAbsent<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T>> {
  return z.preprocess((value) => value ?? undefined, schema).optional()
}

/** The OAuth keys as agents' files have them. What comes out has only the types that Grok can read. */
export const writtenOAuthShape = {
  oauth_client_id: orAbsent(shape.oauth_client_id),
  oauth_client_secret_env_var: orAbsent(shape.oauth_client_secret_env_var),
  oauth_scopes: orAbsent(shape.oauth_scopes),
  oauth: orAbsent(z.preprocess(tidy, shape.oauth)),
}

function tidy(oauth: unknown): unknown {
  if (!isTable(oauth)) return oauth
  const { scopes } = oauth
  // Claude Code writes its scopes as one string.
  return withoutNulls(typeof scopes === 'string' ? { ...oauth, scopes: scopes.match(/\S+/g) } : oauth)
}

/**
 * Spells out what an entry in Claude Code's format leaves unsaid: its redirect URI is on `localhost`, where
 * Grok's is on `127.0.0.1`. Providers tell the two apart. An entry with a key that only Grok knows is Grok's.
 */
export function withClaudeCallback<Entry>(entry: Entry): Entry {
  if (!isTable(entry) || !isTable(entry.oauth)) return entry
  const { clientId, callbackPort, callbackHost, clientSecretEnvVar } = entry.oauth
  if (callbackHost || entry.oauth_client_id || clientSecretEnvVar || !(clientId || callbackPort)) return entry
  return { ...entry, oauth: { ...entry.oauth, callbackHost: 'localhost' } }
}
