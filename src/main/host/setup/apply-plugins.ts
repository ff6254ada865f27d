import { ownValue } from '#shared/collections.ts'
import type { SwitchChange } from '#shared/components.ts'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Call, Context } from '../call.ts'
import { addToStore, type Order, stage } from '../workflows/install.ts'
import { changeInstall, findInstall } from '../workflows/plugin-lookup.ts'
import type { Checkouts } from './checkouts.ts'
import { type Setup, splitPluginId } from './format.ts'
import type { PluginStep } from './plan-plugins.ts'
import type { Plan } from './plan.ts'
import { contentOf, switchChanges, switchesOf } from './plugin-content.ts'
import type { StepRunner } from './step-runner.ts'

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
  const catalog = marketplace !== undefined && ownValue(marketplaces, marketplace)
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
  await runner.run('plugins.setEnabled', runner.going(steps, 'enabled'), ({ name: plugin, target }) =>
    target.enabled === false ? [{ plugin, enabled: false }] : [],
  )
  await runner.run('sandbox.setRights', runner.going(steps, 'rights'), ({ name: id, target }) => [
    { holder: { kind: 'plugin' as const, id }, rights: target.rights ?? null },
  ])
  await runner.run('plugins.acceptUpdate', runner.going(steps, 'files'), async (step) => {
    if (!(await findInstall(context.workspace, step.name)).install.pending) return []
    const { parts } = await contentOf(context, checkouts, step, runner.task)
    const switches = switchChanges(step, switchesOf(context.workspace, step), parts)
    return [{ plugin: step.name, digest: step.target.digest, switches }]
  })
  await runner.run('plugins.configure', steps, async (step) => {
    const values = step.target.options ?? {}
    if (Object.keys(values).length === 0) return []
    const { status } = await findInstall(context.workspace, step.name)
    const secret = status.options.find(({ key, sensitive }) => sensitive && Object.hasOwn(values, key))
    if (secret)
      throw new GatehouseError(
        'refused',
        msg('`{key}` is a secret, and cannot come from the file.', { key: secret.key }),
      )
    return [{ plugin: step.name, values }]
  })

  const changesOf = async (step: PluginStep): Promise<SwitchChange[]> => {
    const { plugin } = await findInstall(context.workspace, step.name)
    return switchChanges(step, switchesOf(context.workspace, step), unwrap(plugin.files).parts)
  }
  // A grant sets all of a plugin's switches at once, which is how nearly every plugin gets them.
  const others = runner.going(steps, 'off').filter((step) => !step.writes.has('trusted'))
  await runner.run('plugins.trust', runner.going(steps, 'trusted'), async (step) => [
    { plugin: step.name, digest: step.target.digest, switches: await changesOf(step) },
  ])
  await runner.run('plugins.switch', others, async (step) =>
    (await changesOf(step)).map((change) => ({ plugin: step.name, digest: step.target.digest, ...change })),
  )
}

/** A plugin stays off if the switches of one of its servers could not be set, since that would start without them. */
export async function enablePlugins(runner: StepRunner, { plugins, servers }: Plan): Promise<void> {
  const failed = servers.filter((server) => runner.failures.has(server))
  await runner.run('plugins.setEnabled', runner.going(plugins, 'enabled'), ({ name: plugin, target }) => {
    if (target.enabled === false) return []
    const name = failed.find((server) => server.target.plugin === plugin)?.name
    if (name === undefined) return [{ plugin, enabled: true }]
    throw new GatehouseError(
      'refused',
      msg('It stays disabled, since its server `{name}` could not be set up.', { name }),
    )
  })
}
