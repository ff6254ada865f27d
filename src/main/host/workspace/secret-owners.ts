import type { ServerSource } from '#shared/servers.ts'
import type { Keychain } from '../../auth/keychain.ts'
import type { Plugin } from '../../plugins/plugin.ts'

export type SecretIndex = Awaited<ReturnType<Keychain['index']>>

export function pluginOwner({ key }: Pick<Plugin, 'key'>): string {
  return `plugin:${key}`
}

/** A project or plugin that takes the name of one of the user's servers does not get its secrets with it. */
export function serverOwner(name: string, source?: ServerSource, plugin?: Plugin): string {
  if (plugin) return `${pluginOwner(plugin)}/server:${name}`
  if (source?.kind === 'local') return localOwner(name, source.project)
  return source?.kind === 'project' ? `project:${source.file}/server:${name}` : `server:${name}`
}

/** One of the user's own servers, for one project or for all. */
export function localOwner(name: string, project: string | undefined): string {
  return project === undefined ? `server:${name}` : `local:${project}/server:${name}`
}
