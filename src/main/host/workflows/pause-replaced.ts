import { attempt } from '#shared/errors.ts'
import { isOwnSource } from '#shared/servers.ts'
import { switchName } from '../../config/project-servers.ts'
import { type Addition, setServerEnabled } from '../../config/server-edits.ts'
import type { Uses } from '../call.ts'

/**
 * Switches off the servers in these places while `save` replaces them. Secrets and rights are kept by name, and an old
 * server must not start with those meant for the new one. Saving the new one switches it on.
 */
export async function pauseReplaced(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  places: readonly Pick<Addition, 'name' | 'project'>[],
  save: () => Promise<void>,
): Promise<void> {
  const running = workspace.servers.flatMap(({ identity, claim: { name, source } }) =>
    identity.enabled && isOwnSource(source) ? switchName(name, source.project) : [],
  )
  const paused = places
    .map(({ name, project }) => switchName(name, project))
    .filter((name) => running.includes(name))
  try {
    for (const name of paused) await setServerEnabled(homes, name, false)
    await save()
  } catch (error) {
    for (const name of paused) await attempt(() => setServerEnabled(homes, name, true))
    throw error
  }
}
