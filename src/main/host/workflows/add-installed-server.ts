import { attempt } from '#shared/errors.ts'
import type { Rights } from '#shared/rights.ts'
import type { ServerSettings } from '#shared/servers.ts'
import { whyRouted } from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import { discardFolder, type Install, saveInstall } from '../../registry/installs.ts'
import type { Homes } from '../../storage/homes.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { type EditContext, saveServers } from './edit-servers.ts'
import { pauseReplaced } from './pause-replaced.ts'

interface NewServer {
  name: string
  settings: ServerSettings
  secrets: Record<string, string>
  /** Without any, one that is replaced stays in its sandbox. `null` gives full rights. */
  rights: Rights | null | undefined
  replace: boolean | undefined
  enabled?: boolean
  /** Whether the secrets of a server that it replaces are meant for it too. */
  inheritsSecrets: boolean
}

/** Saves all that belongs to a server whose package, if it has one, is in place. After a failure, all is as it was. */
export async function addInstalledServer(
  context: EditContext,
  server: NewServer,
  install: Install | undefined,
): Promise<void> {
  const { homes, workspace } = context
  const { name, rights } = server
  const isNew = !workspace.imports.has(name, undefined)
  try {
    await pauseReplaced(context, [server], () => saveParts(context, server, install))
  } catch (error) {
    await attempt(() => discardFolder(homes, install?.current.folder))
    throw error
  }
  if (rights === null || (isNew && !rights)) await setRights(homes, serverOwner(name), undefined)
}

/** The definition comes last, since a running host starts the server as soon as it sees that. */
async function saveParts(
  context: EditContext,
  { name, settings, secrets, rights, replace, enabled, inheritsSecrets }: NewServer,
  install: Install | undefined,
): Promise<void> {
  const { homes, keychain, workspace } = context
  const key = serverOwner(name)
  const isNew = !workspace.imports.has(name, undefined)
  const undo: (() => Promise<unknown>)[] = []
  const setSecret = (variable: string, value: string | undefined): Promise<void> =>
    value === undefined ? keychain.remove(key, variable) : keychain.set(key, variable, value)
  try {
    const keepsSecrets = inheritsSecrets && Object.keys(secrets).length === 0
    const kept = keepsSecrets ? {} : await keychain.read(key)
    // A local server is given every secret that is kept under its name.
    for (const variable of Object.keys({ ...(!inheritsSecrets && kept), ...secrets })) {
      await setSecret(variable, secrets[variable])
      undo.push(() => setSecret(variable, kept[variable]))
    }
    const oldRights = (await modeStore(homes).read()).sandboxes[key]
    // New rights come before the definition, and a sandbox goes only after it.
    if (rights) {
      await setRights(homes, key, rights)
      undo.push(() => setRights(homes, key, oldRights))
    }
    const complete = { ...settings, command: install?.current.runs.command }
    const routed = install !== undefined || whyRouted(complete) !== undefined
    await saveInstall(
      homes,
      key,
      (old) => install && { ...install, previous: isNew ? undefined : versionBefore(old, install) },
      () => saveServers(context, [{ name, settings: complete, routed, enabled }], { replace }),
    )
  } catch (error) {
    for (const step of undo) await attempt(step)
    throw error
  }
}

function setRights(homes: Homes, key: string, rights: Rights | undefined): Promise<unknown> {
  return modeStore(homes).update(({ sandboxes }) =>
    rights ? (sandboxes[key] = rights) : delete sandboxes[key],
  )
}

/** Replacing a package by another version of it can be rolled back. */
function versionBefore(old: Install | undefined, { via, current }: Install): Install['previous'] {
  if (old?.via !== via || old.current.name !== current.name) return undefined
  return old.current.digest === current.digest ? old.previous : old.current
}
