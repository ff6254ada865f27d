import { delimiter, isAbsolute } from 'node:path'
import type { ClientCapabilities } from '@modelcontextprotocol/client'
import { messageOf } from '#shared/errors.ts'
import { because, msg } from '#shared/i18n/translatable.ts'
import { allowsServer, profileFor, type Profiles } from '#shared/profiles.ts'
import type { Hold } from '#shared/servers.ts'
import { alias } from '../config/names.ts'
import { noSuchProfile } from '../config/profile-store.ts'
import { mapEndpoint } from '../config/server-definition.ts'
import { expand, type Variables } from '../config/variables.ts'
import { isWithin } from '../storage/files.ts'
import { fingerprint } from '../storage/hash.ts'
import { pluginVariables } from '../trust/plugin-variables.ts'
import { findRelativePath, namesPluginFile } from './relative-paths.ts'
import type {
  LaunchSpec,
  LaunchTemplate,
  Plan,
  RunLocation,
  ServerRecord,
  ServerSpec,
} from './server-spec.ts'

/** Who is calling, and from where. */
export interface Scope {
  /** The id of the agent's adapter. */
  agent?: string
  /** Without one, the folder of the window or of `serve`. */
  folder?: string
  env: Variables
  /**
   * Set for a client of the gateway. The window and the command line manage everything, so no profile narrows them.
   * `named` is from `connect --profile`, and `agent` is set where one agent has started the entry of another.
   */
  profiled?: { named?: string; agent?: string }
}

/** What the files say for the folder of a scope. */
export interface Records {
  servers: readonly ServerRecord[]
  profiles: Profiles
  /** Absent for the home folder too, which can never be trusted. */
  project:
    | {
        folder: string
        root: string
        /** Tells the folder from another that has taken its path. */
        inode: number
        /** Whether the user has trusted it here, or in Grok. */
        trusted: boolean
        /** The agents in whose own records it is trusted. */
        trustedBy: readonly string[]
      }
    | undefined
  /** By agent, the ids of the servers that it loads by itself. */
  loadedBy: ReadonlyMap<string, readonly string[]>
  /** The login shell's, and what the user gave `serve` or the app. */
  baseEnv: Variables
}

export function profileOf(
  { profiles, project }: Records,
  { agent, profiled }: Scope,
): ReturnType<typeof profileFor> {
  return profiled && profileFor(profiles, { agent, ...profiled, folder: project?.folder })
}

/** What a scope gets of each server: where it runs, with which values, and so which process it shares. */
export function resolve(records: Records, scope: Scope): ServerSpec[] {
  const profile = profileOf(records, scope)
  const planOf = (server: ServerRecord): Plan<LaunchSpec> => {
    // It is held and not left out, so that its own endpoint stays open for a change of the profile.
    if (profile && !allowsServer(profile, server.identity)) return { kind: 'held', hold: leftOut(profile) }
    return server.plan.kind === 'run' ? place(server, server.plan.launch, records, scope) : server.plan
  }
  return records.servers.map((server) => {
    const plan = planOf(server)
    const launch = plan.kind === 'run' && plan.launch
    const inode = launch && launch.root !== undefined && records.project?.inode
    const launchKey = launch
      ? [launch.fingerprint, launch.location, launch.root, inode, launch.callerEnv]
      : plan
    return { ...server, plan, processKey: fingerprint([server.key, server.identity.id, launchKey]) }
  })
}

/** The same server as a process for one client alone, with that client's whole environment. */
export function forOneClient(
  spec: ServerSpec,
  client: { id: string; env: Variables; capabilities: ClientCapabilities },
): ServerSpec {
  const processKey = `${spec.processKey} ${client.id}`
  if (spec.plan.kind !== 'run') return { ...spec, processKey }
  const { launch } = spec.plan
  // `place` has chosen what `${PWD}` stands for. The client's own may be missing, or name a folder that is not trusted.
  const { PWD } = launch.callerEnv
  const own = { callerEnv: { ...client.env, ...(PWD && { PWD }) }, clientCapabilities: client.capabilities }
  return { ...spec, processKey, plan: { kind: 'run', launch: { ...launch, ...own } } }
}

function place(
  server: ServerRecord,
  template: LaunchTemplate,
  { project, baseEnv }: Records,
  scope: Scope,
): Plan<LaunchSpec> {
  const { shared } = server.identity.mode
  // A command such as `npx x` loads code from its working folder, so only a trusted one may be that folder.
  const trusted = !shared && (project?.trusted || project?.trustedBy.includes(scope.agent ?? ''))
  const folder = trusted ? project?.folder : undefined
  const differing = server.variables.filter((name) => (scope.env[name] ?? baseEnv[name]) !== baseEnv[name])
  const callerEnv: Record<string, string | undefined> = {
    ...(trusted &&
      project &&
      template.endpoint.transport === 'stdio' &&
      projectPath(project.root, scope, baseEnv)),
    ...Object.fromEntries(differing.map((name) => [name, scope.env[name]])),
  }
  // It is the working folder by another name, and the login shell's would be the home folder.
  if (server.variables.includes('PWD')) {
    const path = template.reviewedFolder ?? folder
    if (path === undefined) return { kind: 'held', hold: needsFolder(server, '${PWD}', project) }
    callerEnv.PWD = path
  }
  const location = locate(server, template, folder, { ...baseEnv, ...callerEnv, ...template.options })
  return 'relativePath' in location
    ? { kind: 'held', hold: needsFolder(server, location.relativePath, project) }
    : { kind: 'run', launch: { ...template, location, root: folder, callerEnv } }
}

/** An agent that runs in a project's virtual environment would find a server's command there. */
function projectPath(root: string, { env }: Scope, baseEnv: Variables): Variables {
  const base = baseEnv.PATH?.split(delimiter) ?? []
  const own = (env.PATH?.split(delimiter) ?? []).filter(
    (folder) => isAbsolute(folder) && isWithin(root, folder) && !base.includes(folder),
  )
  return own.length > 0 ? { PATH: [...own, ...base].join(delimiter) } : {}
}

function locate(
  { key }: ServerRecord,
  { endpoint, permit, reviewedFolder }: LaunchTemplate,
  trustedFolder: string | undefined,
  values: Variables,
): RunLocation | { relativePath: string } {
  if (reviewedFolder !== undefined) return { kind: 'folder', path: reviewedFolder }
  const fallback: RunLocation = permit
    ? { kind: 'plugin-view' }
    : { kind: 'private-folder', name: alias(key, 60, 'server') }
  if (endpoint.transport !== 'stdio') return fallback

  // The real paths may hold spaces, which would split them into words that look relative.
  const standIn = { root: '/plugin-root', data: '/plugin-data' }
  const variables = permit ? { ...values, ...pluginVariables(standIn) } : values
  const line = mapEndpoint(endpoint, (text) => expand(text, variables))
  // In the caller's folder, a file there could take the place of one of the plugin's that was reviewed.
  const files = permit?.files.tree.files.map(({ path }) => path)
  if (files && (line.cwd || namesPluginFile(line, standIn.root, files))) return fallback
  if (trustedFolder !== undefined) return { kind: 'folder', path: trustedFolder }
  const relativePath = findRelativePath(line)
  return relativePath === undefined ? fallback : { relativePath }
}

/** Why a caller with this profile goes without a server or a plugin. */
export function leftOut({ name, missing }: { name: string; missing?: true }): Hold {
  const reason = missing
    ? messageOf(noSuchProfile(name))
    : msg('It is not in the profile `{name}`.', { name })
  return { kind: 'off', ...because(reason) }
}

function needsFolder({ identity }: ServerRecord, path: string, project: Records['project']): Hold {
  const remedy = identity.mode.shared
    ? msg('A shared process has none. Give the full path, or run `gatehouse mcp mode {id} --no-shared`.', {
        id: identity.id,
      })
    : project
      ? msg('Run `gatehouse project trust` in {folder}, or give the full path.', { folder: project.folder })
      : msg('Use it from a project, or give the full path.')
  return {
    kind: 'folder',
    ...because(
      msg('Its command names the relative path `{path}`, which needs a trusted project folder. {remedy}', {
        path,
        remedy,
      }),
    ),
  }
}
