import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { type Install, registry } from '../../marketplace/registry.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import type { Host } from '../host.ts'
import type { PluginState } from '../workspace/plugin-state.ts'

export async function statusAfterChange(host: Host, id: string): Promise<PluginStatus> {
  await host.refresh()
  return (await host.plugin(id)).status
}

export function namesakesOf(host: Host, { id, name }: Plugin): Plugin[] {
  return host.workspace.plugins
    .map(({ plugin }) => plugin)
    .filter((other) => other.name === name && other.id !== id && !other.install)
}

/** One of our own installs, as the files say it is now. */
export async function findInstall(host: Host, wanted: string): Promise<PluginState & { install: Install }> {
  await host.refresh()
  const state = await host.plugin(wanted)
  const { install, name, root, agentInstall } = state.plugin
  if (install) return { ...state, install }
  const hint = agentInstall
    ? msg('Run `gatehouse plugin adopt {name}` first.', { name })
    : msg('It is the folder {root}.', { root })
  throw new GatehouseError('refused', msg('`{name}` was not installed by Gatehouse.', { name }), hint)
}

/** Changes an install's record, unless someone else has moved it to another version since `seen` was read. */
export function changeInstall<T>(
  host: Host,
  seen: Install,
  change: (record: Install, all: Install[]) => T | Promise<T>,
): Promise<T> {
  return registry(host.homes).update(({ installs }) => {
    const record = installs.find(
      ({ id, current }) => id === seen.id && current.folder === seen.current.folder,
    )
    if (!record)
      throw new GatehouseError(
        'conflict',
        msg('`{name}` was changed by something else meanwhile.', { name: seen.name }),
        'Try again.',
      )
    return change(record, installs)
  })
}
