import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { type Install, registry, revisionsOf, setDisposable } from '../../marketplace/registry.ts'
import { findPlugin, type Plugin } from '../../plugins/plugin.ts'
import type { Homes } from '../../storage/homes.ts'
import { type NextStep, readBack } from '../call.ts'
import type { PluginState } from '../workspace/plugin-state.ts'
import type { Workspace } from '../workspace/workspace.ts'

export async function findPluginState({ plugins }: Workspace, wanted: string): Promise<PluginState> {
  const found = await findPlugin(
    plugins.map(({ plugin }) => plugin),
    wanted,
  )
  return plugins.find(({ plugin }) => plugin === found) as PluginState
}

export function statusAfterChange(id: string): NextStep<PluginStatus> {
  return readBack(async (workspace) => (await findPluginState(workspace, id)).status)
}

export function namesakesOf(workspace: Workspace, { id, name }: Plugin): Plugin[] {
  return workspace.plugins
    .map(({ plugin }) => plugin)
    .filter((other) => other.name === name && other.id !== id && !other.install)
}

/** One of our own installs. */
export async function findInstall(
  workspace: Workspace,
  wanted: string,
): Promise<PluginState & { install: Install }> {
  const state = await findPluginState(workspace, wanted)
  const { install, name, root, agentInstall } = state.plugin
  if (install) return { ...state, install }
  const hint = agentInstall
    ? msg('Run `gatehouse plugin adopt {name}` first.', { name })
    : msg('It is the folder {root}.', { root })
  throw new GatehouseError('refused', msg('`{name}` was not installed by Gatehouse.', { name }), hint)
}

/**
 * Changes an install's record, unless someone else has moved it to another version since `seen` was read.
 * The revisions that the change drops are left for `sweepStore`.
 */
export function changeInstall<T>(
  homes: Homes,
  seen: Install,
  change: (record: Install, all: Install[]) => T | Promise<T>,
): Promise<T> {
  return registry(homes).update(async ({ installs }) => {
    const record = installs.find(
      ({ id, current }) => id === seen.id && current.folder === seen.current.folder,
    )
    if (!record)
      throw new GatehouseError(
        'conflict',
        msg('`{name}` was changed by something else meanwhile.', { name: seen.name }),
        'Try again.',
      )
    const before = revisionsOf(record)
    const result = await change(record, installs)
    const kept = new Set(installs.flatMap(revisionsOf).map(({ folder }) => folder))
    for (const revision of before) if (!kept.has(revision.folder)) await setDisposable(homes, revision, true)
    return result
  })
}
