import type { Component, SwitchChange } from '#shared/components.ts'
import type { Input } from '#shared/contract.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { SetupComparison, SetupDifference } from '#shared/setup.ts'
import { describeEndpoint, endpointIn } from '../../config/server-definition.ts'
import { digestOf, Hasher } from '../../manifest/digest.ts'
import type { PluginContent } from '../../manifest/read-plugin.ts'
import { obtain } from '../../marketplace/obtain.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import { fingerprint } from '../../storage/hash.ts'
import { withScratch } from '../../storage/scratch.ts'
import { progressOf, type Task, throwIfCancelled } from '../../storage/task.ts'
import { findSwitch } from '../../trust/exceptions.ts'
import type { Uses } from '../call.ts'
import { Checkouts } from './checkouts.ts'
import { extrasOf, type Plan, planSetup, stepsOf } from './compare.ts'
import { parseSwitch, type PluginEntry, type ServerEntry, type Setup } from './format.ts'
import { readOrigins } from './origins.ts'
import { describePresent, type Present, settingsOf } from './present.ts'
import { locateSetup, readSetup, type SetupPlace } from './read.ts'
import type { Step } from './step.ts'

export interface Planned extends SetupPlace {
  wanted: Setup
  present: Present
  plan: Plan
}

type CheckParts = Uses<'homes' | 'workspace' | 'run'>

export async function planFor(context: CheckParts, given: string | undefined): Promise<Planned> {
  const place = await locateSetup(context, given)
  const wanted = await readSetup(place)
  const present = await describePresent(context, place.folders)
  const origins = await readOrigins(context.homes, place.file)
  return { ...place, wanted, present, plan: planSetup({ wanted, present, origins }) }
}

export function fingerprintOf({ kind, name, target, changes }: Step<unknown>): string {
  return fingerprint([kind, name, target, changes])
}

/** Reads files, and nothing else: anyone may have written this one. */
export async function checkSetup(
  context: CheckParts,
  { file }: Input<'setup.check'>,
): Promise<SetupComparison> {
  return comparisonOf(await planFor(context, file), new Map())
}

/** Adds what each plugin holds, from the very files that its digest names. */
export async function reviewSetup(
  context: CheckParts & Uses<'environment' | 'sandbox'>,
  { file }: Input<'setup.review'>,
  task: Task,
): Promise<SetupComparison> {
  const { homes, sandbox } = context
  const planned = await planFor(context, file)
  const { plugins, servers } = planned.plan
  const checkouts = new Checkouts(context, planned.wanted, task)
  const findings = new Map<Step<unknown>, Partial<SetupDifference>>()
  const note = async (
    step: Step<PluginEntry | ServerEntry>,
    find: () => Promise<Partial<SetupDifference>>,
  ): Promise<void> => {
    const found = await attempt(async () => {
      const { rights } = step.target
      if (rights) await checkRights(rights, homes, await sandbox.protectedPlaces())
      return find()
    })
    throwIfCancelled(task.signal)
    findings.set(step, found.ok ? found.value : { problem: found.problem })
  }
  for (const step of servers.filter(isDue)) await note(step, async () => ({}))
  for (const step of counting(plugins.filter(isDue), task))
    await note(step, async () => {
      const { parts, translatableWarnings: warnings } = await contentOf(context, checkouts, step, task)
      const components = parts.map(({ component }) => component)
      const off = switchesOff(step, components)
      const isOff = ({ kind, id }: Component): boolean =>
        off.some((each) => each.kind === kind && (each.id ?? id) === id)
      const widens = ['files', 'trusted', 'enabled', 'off', 'rights'].some((aspect) =>
        step.writes.has(aspect),
      )
      return widens ? { components: components.map((each) => ({ ...each, on: !isOff(each) })), warnings } : {}
    })
  return comparisonOf(planned, findings)
}

export function isDue({ changes }: Step<unknown>): boolean {
  return changes.length > 0
}

/** Tells of each step as its turn comes. */
export function* counting<Each extends { name: string }>(
  steps: readonly Each[],
  task: Task,
): Generator<Each> {
  for (const [at, step] of steps.entries()) {
    throwIfCancelled(task.signal)
    const place = msg('{name} ({position} of {count})', {
      name: step.name,
      position: at + 1,
      count: steps.length,
    })
    task.progress(progressOf(place, at / steps.length))
    yield step
  }
}

export function switchesOff(
  { name, target }: Step<PluginEntry>,
  components: readonly Component[],
): SwitchChange[] {
  return (target.off ?? []).map((written) => ({
    ...findSwitch(name, components, parseSwitch(written)),
    on: false,
  }))
}

/** What the plugin will hold once the step is done. */
export async function contentOf(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  checkouts: Checkouts,
  { name, target, writes }: Step<PluginEntry>,
  task: Task,
): Promise<Pick<PluginContent, 'parts' | 'translatableWarnings'>> {
  const installed = workspace.plugins.find(({ plugin }) => plugin.id === name)?.plugin.files
  if (installed?.ok && !writes.has('files')) return installed.value
  const supply = await checkouts.supplyOf(target)
  return withScratch(homes.gatehouse, async (scratch) => {
    const { content } = await obtain(supply, scratch, {}, task)
    const digest = digestOf(await new Hasher().contentsOf(content.tree), supply.declared)
    if (digest === target.digest) return content
    throw new GatehouseError(
      'refused',
      msg('Its files have the digest {digest}, which does not match the one in the file.', { digest }),
      'Ask whoever wrote the file.',
    )
  })
}

function comparisonOf(
  { file, wanted, present, plan }: Planned,
  findings: ReadonlyMap<Step<unknown>, Partial<SetupDifference>>,
): SetupComparison {
  const shown = new Map<Step<unknown>, Partial<SetupDifference>>([
    ...plan.plugins.filter(isDue).map((step) => [step, { rights: step.target.rights ?? null }] as const),
    ...plan.servers.filter(isDue).map((step) => [step, serverDetails(step.target)] as const),
  ])
  const differences = stepsOf(plan)
    .filter(({ changes, kept }) => changes.length + kept.length > 0)
    .map((step) => {
      const { kind, name, changes, kept } = step
      return {
        kind,
        name,
        changes,
        kept,
        fingerprint: fingerprintOf(step),
        ...shown.get(step),
        ...findings.get(step),
      }
    })
  return { file, differences, extras: extrasOf(present.setup, wanted) }
}

/** Nothing is masked or left out: the file holds no secret, and what is hidden could be what matters. */
function serverDetails(entry: ServerEntry): Partial<SetupDifference> {
  if (entry.plugin !== undefined) return {}
  const settings = settingsOf(entry)
  const locked = entry.package && { command: `npm:${entry.package.name}@${entry.package.version}` }
  const endpoint = endpointIn({ ...settings, ...locked })
  const described =
    endpoint?.transport === 'stdio'
      ? ['command', 'args', 'env', 'cwd']
      : ['url', 'headers', 'bearer_token_env_var']
  const { integrity, bin } = entry.package ?? {}
  const others = Object.entries({ integrity, bin, ...settings })
    .filter(([key, value]) => value !== undefined && !described.includes(key))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
  return {
    runs: [endpoint ? describeEndpoint(endpoint) : [], others].flat().join('\n'),
    rights: endpoint?.transport === 'stdio' ? (entry.rights ?? null) : undefined,
  }
}
