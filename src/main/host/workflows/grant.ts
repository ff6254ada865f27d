import type { SwitchChange } from '#shared/components.ts'
import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError, hintOf, messageOf, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import type { Part } from '../../manifest/part.ts'
import { fileOptionsOf, readPluginFiles } from '../../plugins/plugin-files.ts'
import type { Plugin } from '../../plugins/plugin.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import type { Homes } from '../../storage/homes.ts'
import { checkChanges, findSwitch, onlyOff } from '../../trust/exceptions.ts'
import { changeSwitches, clearRevocation, saveGrant } from '../../trust/grants.ts'
import { decide } from '../../trust/switches.ts'
import type { NextStep, Uses } from '../call.ts'
import { handOver, type HandoverParts } from './hand-over.ts'
import { findPluginState, statusAfterChange } from './plugin-lookup.ts'
import { setPluginRights } from './set-rights.ts'

/** Trusts the files that were reviewed, which `digest` names, and no others. An adoption that waited for this goes on. */
export async function grant(
  context: HandoverParts & Uses<'sandbox'>,
  { plugin: wanted, digest, except, switches = [], rights: written }: Input<'plugins.trust'>,
): Promise<NextStep<PluginStatus>> {
  const { homes, workspace, sandbox } = context
  const state = await findPluginState(workspace, wanted)
  const { plugin, status } = state
  const { id, name, root } = plugin
  const rights = written && (await checkRights(written, homes, await sandbox.protectedPlaces()))
  // A consent rests on the files themselves, never on a cache.
  const files = await attempt(() => readPluginFiles(root, fileOptionsOf(plugin)))
  if (!files.ok)
    throw new GatehouseError(
      files.problem.code,
      msg('`{name}` cannot be trusted. {cause}', { name, cause: messageOf(files.problem) }),
      hintOf(files.problem),
    )
  const { contentDigest, parts } = files.value
  if (contentDigest && contentDigest.digest !== digest) {
    // If no watcher reported the change, the next review would show the old files again.
    plugin.stamps?.verify()
    throw new GatehouseError(
      'refused',
      msg('The files of `{name}` changed after the review was shown.', { name }),
      'Review it again.',
    )
  }
  const reset = except
    ? onlyOff(
        status.components,
        except.map((each) => findSwitch(name, status.components, each)),
      )
    : []
  // These go first, so that nothing runs for a moment that was meant to stay off, or to stay in the sandbox.
  await applySwitches(homes, plugin, parts, [...reset, ...switches])
  if (rights !== undefined) await setPluginRights(homes, plugin, () => rights ?? undefined)
  await (contentDigest ? saveGrant(homes, root, contentDigest) : clearRevocation(homes, root))
  if (plugin.install) await handOver(context, state, plugin.install)
  return statusAfterChange(id)
}

/** Switching on is a consent, and so names the digest that was shown. Switching off needs none. */
export async function setSwitch(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { plugin: wanted, digest, ...change }: Input<'plugins.switch'>,
): Promise<NextStep<PluginStatus>> {
  const { plugin } = await findPluginState(workspace, wanted)
  const { contentDigest, parts } = unwrap(plugin.files)
  if (change.on && contentDigest && contentDigest.digest !== digest)
    throw new GatehouseError(
      'refused',
      msg('`{name}` changed after it was shown.', { name: plugin.name }),
      'Look at the plugin again.',
    )
  await applySwitches(homes, plugin, parts, [change])
  return statusAfterChange(plugin.id)
}

/** `parts` are those of the version that the user was looking at. */
export async function applySwitches(
  homes: Homes,
  plugin: Plugin,
  parts: readonly Part[],
  changes: readonly SwitchChange[],
): Promise<void> {
  checkChanges(
    plugin.name,
    parts.map(({ component }) => component),
    changes,
  )
  await changeSwitches(homes, plugin, (switches) => decide(switches, parts, changes))
}
