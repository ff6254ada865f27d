import { delimiter } from 'node:path'
import { attempt } from '#shared/errors.ts'
import type { HookSandboxRequest } from '#shared/rights.ts'
import { agentsTrusting } from '../agents/folder-trust.ts'
import { agentPlaces } from '../agents/known-agents.ts'
import { isTooWide, readFolderTrust } from '../config/folder-trust.ts'
import { locateProject } from '../config/project.ts'
import type { Lease } from '../sandbox/confinement.ts'
import { Sandbox } from '../sandbox/sandbox.ts'
import { isWithin } from '../storage/files.ts'
import { findHomes, type Homes } from '../storage/homes.ts'
import { ReadTracker } from '../storage/read-tracker.ts'

export async function leaseForHook(
  { homes, sandbox }: { homes: Homes; sandbox: Sandbox },
  request: HookSandboxRequest,
): Promise<Lease> {
  const { plugin, rights, own, program, cwd, folder, agent, env } = request
  const project = await trustedProject(homes, request)
  const holder = { kind: 'plugin', id: plugin } as const
  return sandbox.lease(
    { holder, rights, project, folder, own, program, path: env.PATH ?? '', cwd },
    agent.name,
  )
}

/** For a hook that finds no host, and for what runs longer than a host may. It starts a helper of its own. */
export async function leaseWithoutHost(request: HookSandboxRequest, env: NodeJS.ProcessEnv): Promise<Lease> {
  const homes = await findHomes(env)
  // The sandbox's own programs must not come from a project, even if the agent has one of its folders on the PATH.
  const path = env.PATH?.split(delimiter).filter(
    (folder) => isTooWide(request.folder, homes) || !isWithin(request.folder, folder),
  )
  const sandbox = new Sandbox({
    homes,
    environment: async () => ({ ...env, PATH: path?.join(delimiter) }),
    agentPlaces,
  })
  try {
    const lease = await leaseForHook({ homes, sandbox }, request)
    return { ...lease, release: () => lease.release().then(() => sandbox.close()) }
  } catch (error) {
    await sandbox.close()
    throw error
  }
}

/** As for a server: trusted here, in Grok, or in the calling agent's own records. */
async function trustedProject(
  homes: Homes,
  { folder, agent, env }: HookSandboxRequest,
): Promise<string | undefined> {
  const found = await attempt(async () => {
    const project = await locateProject(folder, homes)
    if (isTooWide(project.root, homes)) return undefined
    const isTrusted =
      (await readFolderTrust(homes, project.root)).trusted ||
      (await agentsTrusting(project, homes, env, new ReadTracker())).includes(agent.id ?? '')
    return isTrusted ? project.folder : undefined
  })
  return found.ok ? found.value : undefined
}
