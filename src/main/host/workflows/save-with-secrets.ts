import { isDeepStrictEqual } from 'node:util'
import { attempt, GatehouseError, hintOf, messageOf, toProblem } from '#shared/errors.ts'
import { joined, msg } from '#shared/i18n/translatable.ts'
import type { Keychain } from '../../auth/keychain.ts'
import { readGrokConfig } from '../../config/grok-config.ts'
import { projectServerStore } from '../../config/project-servers.ts'
import {
  beginReplacement,
  endReplacement,
  readReplacements,
  withReplacementsLock,
} from '../../config/replacements.ts'
import { readRouted } from '../../config/routed-servers.ts'
import { modeStore } from '../../config/server-modes.ts'
import { installStore } from '../../registry/installs.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Uses } from '../call.ts'
import { localOwner } from '../workspace/secret-owners.ts'

interface Arrival {
  name: string
  project?: string
  secrets: Record<string, string>
  /** Whether the other secrets under its name are removed. */
  exclusive?: boolean
}

interface Change extends Arrival {
  key: string
  /** Those that are set or removed. */
  variables: string[]
  oldSecrets: Record<string, string>
  /** What the files held under its name. */
  before: Parts
  /** Whether an earlier replacement was left unfinished. */
  wasHeld: boolean
}

type Parts = Record<'definition' | 'install' | 'rights', unknown>
type Context = Uses<'homes' | 'keychain'>

/**
 * Puts the secrets of new servers into the keychain, then lets `save` write the rest. A server that is being replaced
 * does not start meanwhile, and after a failure only if all that belongs to it is as it was.
 */
export function saveWithSecrets(
  context: Context,
  arrivals: readonly Arrival[],
  save: () => Promise<void>,
): Promise<void> {
  if (arrivals.length === 0) return save()
  return withReplacementsLock(context.homes, () => saveOrUndo(context, arrivals, save))
}

async function saveOrUndo(
  context: Context,
  arrivals: readonly Arrival[],
  save: () => Promise<void>,
): Promise<void> {
  const { homes, keychain } = context
  const changes: Change[] = []
  // Reading comes first, so that a locked keychain stops no running server.
  for (const arrival of arrivals) changes.push(await planChange(context, arrival))
  const begun: Change[] = []
  try {
    for (const change of changes) {
      if (change.before.definition) await beginReplacement(homes, change.key)
      begun.push(change)
      await putSecrets(keychain, change, change.secrets)
    }
    await save()
  } catch (error) {
    const stopped: string[] = []
    for (const change of begun) {
      const undone = await attempt(() => undo(context, change))
      if (change.before.definition && !(undone.ok && undone.value)) stopped.push(`\`${change.name}\``)
    }
    if (stopped.length === 0) throw error
    const problem = toProblem(error)
    const warning = msg('{list} will not start until added or installed again.', { list: stopped.join(', ') })
    throw new GatehouseError(problem.code, joined([messageOf(problem), warning], ' '), hintOf(problem))
  }
  for (const { key } of changes) await endReplacement(homes, key)
}

async function planChange({ homes, keychain }: Context, arrival: Arrival): Promise<Change> {
  const { name, project, secrets } = arrival
  const key = localOwner(name, project)
  const wasHeld = (await readReplacements(homes))(key)
  // The secrets that an unfinished replacement has left may be another server's.
  const exclusive = wasHeld || arrival.exclusive
  const oldSecrets = exclusive || Object.keys(secrets).length > 0 ? await keychain.read(key) : {}
  const variables = Object.keys({ ...(exclusive && oldSecrets), ...secrets })
  return { ...arrival, key, variables, oldSecrets, before: await storedParts(homes, arrival), wasHeld }
}

async function putSecrets(
  keychain: Keychain,
  { key, variables }: Change,
  values: Record<string, string>,
): Promise<void> {
  for (const variable of variables) {
    const value = values[variable]
    await (value === undefined ? keychain.remove(key, variable) : keychain.set(key, variable, value))
  }
}

/** Returns whether an old server may start again. */
async function undo({ homes, keychain }: Context, change: Change): Promise<boolean> {
  const { key, oldSecrets, before, wasHeld } = change
  await putSecrets(keychain, change, oldSecrets)
  if (wasHeld || !isDeepStrictEqual(await storedParts(homes, change), before)) return false
  await endReplacement(homes, key)
  return true
}

async function storedParts(homes: Homes, { name, project }: Arrival): Promise<Parts> {
  const key = localOwner(name, project)
  return {
    definition:
      project === undefined
        ? ((await readRouted(homes, name)) ?? (await readGrokConfig(homes)).mcp_servers[name])
        : (await projectServerStore(homes).read()).projects[project]?.[name],
    install: (await installStore(homes).read()).installs[key],
    rights: (await modeStore(homes).read()).sandboxes[key],
  }
}
