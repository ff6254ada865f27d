import type { SwitchChange } from '#shared/components.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { findSwitch } from '../../trust/exceptions.ts'
import type { Call, Context } from '../call.ts'
import { addToStore, type Order, stage } from '../workflows/install.ts'
import { changeInstall, findInstall } from '../workflows/plugin-lookup.ts'
import type { Checkouts } from './checkouts.ts'
import { type PluginEntry, type Setup, splitPluginId, spellSwitch } from './format.ts'
import { contentOf, switchesOff } from './review.ts'
import type { StepRunner } from './step-runner.ts'
import type { Step } from './step.ts'

type PluginStep = Step<PluginEntry>

/** Puts a plugin's files into the store: as an install that is off, or staged beside the version in use. */
export async function storePlugin(
  context: Context,
  { marketplaces }: Setup,
  checkouts: Checkouts,
  { name: id, target }: PluginStep,
  { agent, signal }: Call,
): Promise<void> {
  const { source, ref, commit, path: subdir, digest, version, description } = target
  const { name, marketplace } = splitPluginId(id)
  const catalog =
    marketplace !== undefined && Object.hasOwn(marketplaces, marketplace) && marketplaces[marketplace]
  const order: Order = {
    name,
    fallbackName: name,
    marketplace,
    upstream: catalog ? { source: catalog.source } : { source, ref, subdir },
    supply: await checkouts.supplyOf(target),
    details: { version, description },
    digest,
  }
  const quiet = { signal, progress: () => undefined }
  const install = context.workspace.plugins.find(({ plugin }) => plugin.id === id)?.plugin.install
  if (install)
    return stage(context, order, quiet, ({ revision, moveIntoStore }) =>
      changeInstall(context.homes, install, async (record) => {
        await moveIntoStore()
        record.pending = revision
      }),
    )
  await addToStore(context, order, quiet)
  context.activity.record({ kind: 'install', agent, subject: id, plugin: id, commit, outcome: 'ok' })
}

/** All but enabling. What narrows comes first, so that nothing runs for a moment with more than it should. */
export async function settlePlugins(
  context: Context,
  runner: StepRunner,
  checkouts: Checkouts,
  steps: readonly PluginStep[],
): Promise<void> {
  const statusOf = async ({ name }: PluginStep): Promise<PluginStatus> =>
    (await findInstall(context.workspace, name)).status
  await runner.run('plugins.setEnabled', runner.going(steps, 'enabled'), ({ name: plugin, target }) =>
    target.enabled === false ? [{ plugin, enabled: false }] : [],
  )
  await runner.run('sandbox.setRights', runner.going(steps, 'rights'), ({ name: id, target }) => [
    { holder: { kind: 'plugin' as const, id }, rights: target.rights ?? null },
  ])
  await runner.run('plugins.acceptUpdate', runner.going(steps, 'files'), async (step) => {
    if (!(await findInstall(context.workspace, step.name)).install.pending) return []
    const { parts } = await contentOf(context, checkouts, step, runner.task)
    const switches = switchesOff(
      step,
      parts.map(({ component }) => component),
    )
    return [{ plugin: step.name, digest: step.target.digest, switches }]
  })
  await runner.run('plugins.configure', runner.going(steps, 'options'), async (step) => {
    const values = step.target.options ?? {}
    const secret = (await statusOf(step)).options.find(
      ({ key, sensitive }) => sensitive && Object.hasOwn(values, key),
    )
    if (secret)
      throw new GatehouseError(
        'refused',
        msg('`{key}` is a secret, and cannot come from the file.', { key: secret.key }),
      )
    return [{ plugin: step.name, values }]
  })

  // A grant sets all of a plugin's switches at once, which is how nearly every plugin gets them.
  const granted = runner.going(steps, 'trusted')
  const others = runner.going(steps, 'off').filter((step) => !step.writes.has('trusted'))
  await runner.run('plugins.trust', granted, async (step) => [
    { plugin: step.name, digest: step.target.digest, switches: switchChanges(step, await statusOf(step)) },
  ])
  await runner.run('plugins.switch', others, async (step) =>
    switchChanges(step, await statusOf(step)).map((change) => ({
      plugin: step.name,
      digest: step.target.digest,
      ...change,
    })),
  )
}

/** Switching a kind on leaves alone what is off by name, so those go off first. */
function switchChanges(step: PluginStep, { name, components, except }: PluginStatus): SwitchChange[] {
  const off = step.target.off ?? []
  const returning = step.writes.has('off')
    ? except.filter((each) => !off.includes(spellSwitch(each)) && !off.includes(each.kind))
    : []
  return [
    ...switchesOff(step, components),
    ...returning.map((each) => ({ ...findSwitch(name, components, each), on: true })),
  ]
}
