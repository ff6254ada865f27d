import type { WorkspaceStatus } from '#shared/contract.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { decidingUse } from '#shared/profile-uses.ts'
import { allowsPlugin, profileFor, type Profiles, toolsAllowed } from '#shared/profiles.ts'
import type { Adapter, DeliveredPlugin } from '../../agents/adapter.ts'
import type { Reach } from '../../marketplace/registry.ts'
import type { Workspace } from './workspace.ts'

/** A plugin as one agent gets it under its profiles: as it is, with switches for some projects, or not at all. */
export function withinProfiles(
  { id: agent, deliverer }: Adapter,
  delivered: DeliveredPlugin,
  profiles: Profiles,
): DeliveredPlugin | undefined {
  const { id, install } = delivered.permit.plugin
  const allows = (folder?: string): boolean => allowsPlugin(profileFor(profiles, { agent, folder }), id)
  const adopted: Reach = install?.adopted?.reach ?? { everywhere: true, projects: {} }
  const everywhere = allows()
  const folders = [...profiles.uses.flatMap(({ project }) => project ?? []), ...Object.keys(adopted.projects)]
  const projects = folders.flatMap((folder): [string, boolean][] => {
    const isOnThere = adopted.projects[folder] ?? adopted.everywhere
    const needsSwitch = allows(folder) ? !everywhere : everywhere || folder in adopted.projects
    return isOnThere && needsSwitch ? [[folder, allows(folder)]] : []
  })
  if (everywhere && projects.length === 0) return delivered
  const isWanted = everywhere || (deliverer?.projectSwitches.switchesOn && projects.some(([, on]) => on))
  return isWanted
    ? { ...delivered, profiled: { everywhere, projects: Object.fromEntries(projects) } }
    : undefined
}

/** Says where a connected agent will not do as its profile says, in this folder. */
export function profileLimits(
  { agents, servers, plugins, project }: Pick<Workspace, 'agents' | 'servers' | 'plugins' | 'project'>,
  profiles: Profiles,
): WorkspaceStatus['profileLimits'] {
  return agents.flatMap(({ adapter: { id: agent, name, deliverer }, status, plugins: given }) => {
    const caller = { agent, folder: project?.folder }
    const profile = profileFor(profiles, caller)
    if (!profile || !status.connected) return []
    const texts: Translatable[] = []
    const note = (ids: string[], text: (list: string) => Translatable): void => {
      if (ids.length > 0) texts.push(text(ids.map((id) => `\`${id}\``).join(', ')))
    }
    const ownServers = servers
      .map(({ identity }) => identity)
      .filter((server) => server.enabled && server.bypassedBy?.includes(name))
      .filter((server) => toolsAllowed(profile, server) !== 'all')
    const ownPlugins = plugins.filter(
      ({ status: { id, outlook } }) =>
        !allowsPlugin(profile, id) && outlook.some((each) => each.loads && each.agent === name),
    )
    note([...ownServers.map(({ id }) => id), ...ownPlugins.map(({ plugin }) => plugin.id)], (list) =>
      msg('{name} loads {list} by itself, whatever the profile says.', { name, list }),
    )
    if (deliverer && !deliverer.projectSwitches.switchesOn && decidingUse(profiles.uses, caller)?.project) {
      const permits = new Set(given.map(({ permit }) => permit))
      const general = profileFor(profiles, { agent })
      const lacking = plugins
        .filter(({ plugin, viewPermit }) => plugin.install && viewPermit && !permits.has(viewPermit))
        .map(({ plugin }) => plugin.id)
        .filter((id) => allowsPlugin(profile, id) && !allowsPlugin(general, id))
      note(lacking, (list) =>
        msg('{name} cannot switch on a plugin for one project, so here it gets only the servers of {list}.', {
          name,
          list,
        }),
      )
    }
    return texts.map((text) => ({ agent, text }))
  })
}
