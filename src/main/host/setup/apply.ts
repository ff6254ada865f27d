import { cp } from 'node:fs/promises'
import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { isSamePlace } from '#shared/profile-uses.ts'
import type { SetupResult } from '#shared/setup.ts'
import { withChange } from '#shared/tool-policy.ts'
import { noSuchProfile, profileStore } from '../../config/profile-store.ts'
import { checkSourceAllowed } from '../../marketplace/marketplace.ts'
import { afterEffect, type Call, type Context, readBack, type Result } from '../call.ts'
import { subscribeTo } from '../workflows/marketplaces.ts'
import { projectOf } from '../workflows/profiles.ts'
import { changeAndRecord } from '../workflows/tool-rules.ts'
import { enablePlugins, settlePlugins, storePlugin } from './apply-plugins.ts'
import { defineServer, settleServers } from './apply-servers.ts'
import { Checkouts, discardCheckouts, sourceOf } from './checkouts.ts'
import type { MarketplaceEntry } from './format.ts'
import { needsOf } from './needs.ts'
import { recordOrigins } from './origins.ts'
import { loosens } from './plan-rules.ts'
import { type Plan, planFor, type Planned, stepsOf } from './plan.ts'
import { StepRunner } from './step-runner.ts'
import type { Step } from './step.ts'

/**
 * Carries out the steps that were reviewed, in rounds, so that the files are read as often for a hundred plugins as for
 * one. Rules and profiles come first, then what can be written without running, and switching on comes last.
 */
export async function applySetup(
  context: Context,
  { file, fingerprints, allowScripts }: Input<'setup.apply'>,
  call: Call,
): Promise<Result<SetupResult>> {
  const { homes } = context
  const planned = await planFor(context, file)
  const plan = consentedTo(planned, fingerprints)
  const runner = new StepRunner(context.runAll, call)
  const checkouts = new Checkouts(context, planned.wanted, call)

  await addRules(context, planned, plan, call)
  await setProfiles(context, runner, planned, plan)
  await runner.each(plan.marketplaces, ({ target }) => addMarketplace(context, checkouts, target, call))
  await runner.each(runner.going(plan.plugins, 'files'), (step) =>
    storePlugin(context, planned.wanted, checkouts, step, call),
  )
  await runner.each(runner.going(plan.servers, 'definition'), (step) =>
    defineServer(context, planned, step, allowScripts),
  )

  return afterEffect(async () => {
    await settlePlugins(context, runner, checkouts, plan.plugins)
    await settleServers(context, runner, planned, plan.servers)
    await enablePlugins(runner, plan)
    const applied = runner.going(stepsOf(plan))
    await recordOrigins(
      homes,
      planned.file,
      applied.flatMap(({ writes }) => [...writes.values()]),
    )
    await Promise.all([discardCheckouts(homes), context.activity.flush()])
    return readBack(async () => ({
      applied: applied.map(({ kind, name }) => ({ kind, name })),
      failed: [...runner.failures].map(([{ kind, name }, problem]) => ({ kind, name, problem })),
      needs: await needsOf(context, planned.wanted, runner.going(plan.servers, 'definition')),
    }))
  })
}

/** The plan is made again, from the files as they are now. If it is no longer what was shown, nothing is done. */
function consentedTo({ file, plan }: Planned, fingerprints: readonly string[]): Plan {
  const consented = new Set(fingerprints)
  const only = <Each extends Step<unknown>>(steps: Each[]): Each[] =>
    steps.filter((step) => step.isDue && consented.delete(step.fingerprint))
  const chosen = {
    marketplaces: only(plan.marketplaces),
    plugins: only(plan.plugins),
    servers: only(plan.servers),
    rules: only(plan.rules),
    profiles: only(plan.profiles),
    uses: only(plan.uses),
  }
  if (consented.size === 0) return chosen
  throw new GatehouseError(
    'conflict',
    msg('{file}, or what you have, changed after the review was shown.', { file }),
    'Review it again.',
  )
}

/** A failure here ends the whole apply, since what follows would run without these rules. */
async function addRules(
  context: Context,
  { file }: Planned,
  { rules }: Plan,
  { agent }: Call,
): Promise<void> {
  if (rules.length === 0) return
  await changeAndRecord(context, file, agent, (standing) =>
    rules
      .map(({ target }) => target)
      .filter((rule) => !loosens(standing, rule))
      .reduce(withChange, [...standing]),
  )
}

async function setProfiles(
  { homes }: Context,
  runner: StepRunner,
  { folders }: Planned,
  plan: Plan,
): Promise<void> {
  const store = profileStore(homes)
  await runner.each(plan.profiles, ({ name, target: items }) =>
    store.update((data) => {
      data.profiles = [...data.profiles.filter((other) => other.name !== name), { name, items }]
    }),
  )
  await runner.each(plan.uses, ({ target: { profile, agent, here } }) =>
    store.update(async (data) => {
      if (!data.profiles.some(({ name }) => name === profile)) throw noSuchProfile(profile)
      const place = { agent, project: here ? await projectOf(homes, folders.PROJECT) : undefined }
      data.uses = [...data.uses.filter((use) => !isSamePlace(use, place)), { profile, ...place }]
    }),
  )
}

async function addMarketplace(
  context: Context,
  checkouts: Checkouts,
  entry: MarketplaceEntry,
  call: Call,
): Promise<void> {
  const [source, { commit }] = [sourceOf(entry), entry]
  checkSourceAllowed(context.workspace.policy, source)
  await subscribeTo(context, source, async (mirror, accept) => {
    if (commit === undefined) return mirror.fetch(await context.environment(), call, accept)
    return mirror.take(async (folder) => {
      await cp(await checkouts.rootOf(entry), folder, { recursive: true, verbatimSymlinks: true })
      return commit
    }, accept)
  })
}
