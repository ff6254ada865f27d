import type { SwitchChange } from '#shared/components.ts'
import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { type Install, type Revision, rootOf, sweepStore } from '../../marketplace/registry.ts'
import { readPluginFiles } from '../../plugins/plugin-files.ts'
import type { Plugin, PluginFiles } from '../../plugins/plugin.ts'
import type { Homes } from '../../storage/homes.ts'
import { removeGrant, saveGrant } from '../../trust/grants.ts'
import { setRootTrusted } from '../../trust/trusted-roots.ts'
import { afterEffect, type NextStep, type Uses } from '../call.ts'
import { applySwitches } from './grant.ts'
import { installId } from './install.ts'
import { changeInstall, findInstall, statusAfterChange } from './plugin-lookup.ts'

/** The version that an install moves to. */
interface Target {
  revision: Revision
  /** Absent if they cannot be read. */
  files: PluginFiles | undefined
  trusted: boolean
  switches: readonly SwitchChange[]
}

export function updateChanged(name: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('The update of `{name}` changed after it was shown.', { name }),
    'Check for it again.',
  )
}

/** Accepting the difference extends a grant to the new version. It never makes an untrusted plugin trusted. */
export async function acceptUpdate(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { plugin: wanted, digest, switches = [] }: Input<'plugins.acceptUpdate'>,
): Promise<NextStep<PluginStatus>> {
  const { install, plugin, gates } = await findInstall(workspace, wanted)
  const { pending } = install
  if (!pending)
    throw new GatehouseError(
      'not-found',
      msg('No update of `{name}` is staged.', { name: install.name }),
      'Check for one first.',
    )
  const files = await readPluginFiles(rootOf(homes, pending), pending)
  if (files.contentDigest?.digest !== digest || digest !== pending.provenance.digest)
    throw updateChanged(install.name)
  return switchTo(homes, plugin, install, { revision: pending, files, trusted: gates.trust.open, switches })
}

/** The earlier version returns with the grant it had, if the plugin is still trusted. What is off now stays off. */
export async function rollback(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  { plugin: wanted, digest }: Input<'plugins.rollback'>,
): Promise<NextStep<PluginStatus>> {
  const { install, plugin, status } = await findInstall(workspace, wanted)
  const { previous } = install
  if (!previous)
    throw new GatehouseError(
      'not-found',
      msg('There is no earlier version of `{name}` to return to.', { name: install.name }),
    )
  if (digest !== undefined && digest !== status.previous?.digest)
    throw new GatehouseError(
      'refused',
      msg('The earlier version of `{name}` is no longer the one shown.', { name: install.name }),
      'Look at it again.',
    )
  const read = await attempt(() => readPluginFiles(rootOf(homes, previous), previous))
  const files = read.ok ? read.value : undefined
  const trusted = status.previous?.trusted === true && files?.contentDigest?.digest === status.previous.digest
  return switchTo(homes, plugin, install, { revision: previous, files, trusted, switches: [] })
}

/** Switches and grant are written before the record, so that at every moment the version in use has those it should. */
async function switchTo(
  homes: Homes,
  plugin: Plugin,
  install: Install,
  { revision: next, files, trusted, switches }: Target,
): Promise<NextStep<PluginStatus>> {
  const id = next.name === install.name ? install.id : installId(next.name, install.marketplace)
  await changeInstall(homes, install, async (record, all) => {
    const kept = [record.pending, record.previous].some((revision) => revision?.folder === next.folder)
    if (!kept)
      throw new GatehouseError(
        'conflict',
        msg('That version of `{name}` was replaced meanwhile.', { name: install.name }),
        'Try again.',
      )
    if (all.some((other) => other !== record && other.id === id)) {
      throw new GatehouseError(
        'conflict',
        msg('`{name}` is now called `{next}`, which is installed too.', {
          name: install.name,
          next: next.name,
        }),
        'Uninstall one of them.',
      )
    }
    if (files) await applySwitches(homes, plugin, files.parts, switches)
    if (trusted && files?.contentDigest) await saveGrant(homes, rootOf(homes, next), files.contentDigest)
    Object.assign(record, {
      id,
      name: next.name,
      current: next,
      previous: record.current,
      pending: undefined,
    })
  })
  return afterEffect(async () => {
    await setRootTrusted(homes, rootOf(homes, install.current), false)
    if (install.previous && install.previous !== next)
      await removeGrant(homes, rootOf(homes, install.previous))
    await sweepStore(homes)
    return statusAfterChange(id)
  })
}
