import { attempt } from '#shared/errors.ts'
import type { Rights } from '#shared/rights.ts'
import type { ServerSettings } from '#shared/servers.ts'
import { checkDraft } from '../../config/server-edits.ts'
import { modeStore } from '../../config/server-modes.ts'
import { discardFolder, type Install, saveInstall } from '../../registry/installs.ts'
import type { Homes } from '../../storage/homes.ts'
import { serverOwner } from '../workspace/secret-owners.ts'
import { checkNames, type EditContext, retireReplaced, writeDefinitions } from './edit-servers.ts'
import { saveWithSecrets } from './save-with-secrets.ts'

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

/** Saves all that belongs to a server whose package, if it has one, is in place. A failure undoes it. */
export async function addInstalledServer(
  context: EditContext,
  server: NewServer,
  install: Install | undefined,
): Promise<void> {
  const { homes, workspace } = context
  const { name, secrets, rights, enabled, replace = false, inheritsSecrets } = server
  const isNew = !workspace.imports.has(name, undefined)
  const settings = { ...server.settings, command: install?.current.runs.command }
  const draft = { name, settings, enabled, routed: install !== undefined }
  // A local server is given every secret that is kept under its name.
  const arrival = { name, secrets, exclusive: !inheritsSecrets }
  try {
    checkDraft(draft)
    await checkNames(context, [draft], () => replace)
    await saveWithSecrets(context, [arrival], () =>
      saveParts(context, server, install, () => writeDefinitions(context, [draft], () => replace)),
    )
  } catch (error) {
    await attempt(() => discardFolder(homes, install?.current.folder))
    throw error
  }
  if (rights === null || (isNew && !rights)) await setRights(homes, serverOwner(name), undefined)
  await retireReplaced(context, draft)
}

/** The definition comes last, since a running host starts the server as soon as it sees that. */
async function saveParts(
  { homes, workspace }: EditContext,
  { name, rights }: NewServer,
  install: Install | undefined,
  saveDefinition: () => Promise<void>,
): Promise<void> {
  const key = serverOwner(name)
  const isNew = !workspace.imports.has(name, undefined)
  const oldRights = (await modeStore(homes).read()).sandboxes[key]
  // New rights come before the definition, and a sandbox goes only after it.
  if (rights) await setRights(homes, key, rights)
  try {
    await saveInstall(
      homes,
      key,
      (old) => install && { ...install, previous: isNew ? undefined : versionBefore(old, install) },
      saveDefinition,
    )
  } catch (error) {
    if (rights) await attempt(() => setRights(homes, key, oldRights))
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
