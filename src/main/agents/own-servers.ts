import { attempt, type Outcome } from '#shared/errors.ts'
import type { ServerDraft } from '#shared/servers.ts'
import { pointsAtGatehouse } from '../config/launcher.ts'
import { settingsOf } from '../config/masked-settings.ts'
import { mask, writtenSecretsOf } from '../config/masking.ts'
import { plainName, serverId } from '../config/names.ts'
import { type Endpoint, parseServerDefinition, targetOf } from '../config/server-definition.ts'
import { checkDraft } from '../config/server-edits.ts'
import type { Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import type { Adapter } from './adapter.ts'
import { tableIn } from './config-file.ts'

/** A server in an agent's own file. */
export interface OwnServer {
  name: string
  /** The name that it has, or would get, among ours. */
  importedAs: string
  enabled: boolean
  /** A key of its entry that only the agent can act on. */
  unmovableKey: string | undefined
  translation: Outcome<{ draft: ServerDraft; endpoint: Endpoint; target: string; disabledTools: string[] }>
}

/** Whether the agent runs this entry where we would run our server `name`. */
export function isCopyOf(own: OwnServer, name: string): boolean {
  return own.enabled && (own.name === name || own.importedAs === name)
}

export async function ownServers(
  homes: Homes,
  { translate, unmovableKeys = [] }: Adapter,
  file: string,
  servers: Table,
): Promise<OwnServer[]> {
  if (!translate) return []
  const names = Object.keys(servers).filter((name) => !pointsAtGatehouse(servers[name]))
  return Promise.all(
    names.map(async (name) => {
      const written = tableIn(servers, name)
      const importedAs = importedName(name, names)
      const translation = await attempt(() => {
        const translated = translate(written, homes)
        const { endpoint } = parseServerDefinition(name, translated, file)
        const draft = { name: importedAs, settings: settingsOf(translated) }
        checkDraft(draft)
        const disabledTools = Array.isArray(translated.disabled_tools)
          ? translated.disabled_tools.map(String)
          : []
        return {
          draft,
          endpoint,
          target: mask(targetOf(endpoint), writtenSecretsOf(endpoint)),
          disabledTools,
        }
      })
      return {
        name,
        importedAs,
        enabled: written.enabled !== false && written.disabled !== true,
        unmovableKey: unmovableKeys.find((key) => Object.hasOwn(written, key)),
        translation,
      }
    }),
  )
}

/** Names that differ only in letters which ours cannot hold would otherwise all become the same. */
function importedName(name: string, names: readonly string[]): string {
  const plain = plainName(name)
  const shared = names.some((other) => other !== name && plainName(other) === plain)
  return plain === name || (plain !== '' && !shared) ? plain : serverId(name)
}
