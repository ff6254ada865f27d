import { delimiter, isAbsolute } from 'node:path'
import { attempt } from '#shared/errors.ts'
import { locateProject } from '../config/project.ts'
import { isWithin } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'

/** The variables that describe the user and the computer, rather than one agent's session. */
const aboutTheComputer = [
  /^(?:HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_\w+|XDG_\w+)$/,
  /^(?:DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK)$/,
  /^(?:(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/i,
  /^(?:GATEHOUSE_\w+|ELECTRON_RUN_AS_NODE)$/,
  /^(?:USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|TEMP|TMP|PATHEXT|COMSPEC|WINDIR)$/i,
  /^(?:SYSTEMDRIVE|SYSTEMROOT|PROGRAMDATA|PROGRAMFILES|PROGRAMFILES\(X86\)|PROCESSOR_ARCHITECTURE)$/i,
]

/**
 * What a host starts with when an agent in `folder` starts it. The host serves other agents and projects too, so it
 * inherits neither this agent's tokens nor its project's tools. Its login shell adds the user's own variables.
 */
export async function hostEnvironment(
  env: NodeJS.ProcessEnv,
  homes: Homes,
  folder: string,
): Promise<NodeJS.ProcessEnv> {
  const project = await attempt(() => locateProject(folder, homes))
  const folders = project.ok ? [folder, project.value.root, ...project.value.chain] : [folder]
  const kept = Object.entries(env).filter(([name]) => aboutTheComputer.some((form) => form.test(name)))
  const isProjects = (path: string): boolean =>
    folders.some((each) => !isWithin(each, homes.user) && isWithin(each, path)) ||
    /node_modules[\\/]\.bin$/.test(path) ||
    (env.VIRTUAL_ENV !== undefined && isWithin(env.VIRTUAL_ENV, path))
  const paths = env.PATH?.split(delimiter).filter((path) => isAbsolute(path) && !isProjects(path))
  return {
    ...Object.fromEntries(kept),
    PATH: paths?.join(delimiter),
    GATEHOUSE_HOME: homes.gatehouse,
    GROK_HOME: homes.grok,
  }
}
