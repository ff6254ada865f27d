import type { Input } from '#shared/contract.ts'
import { attempt } from '#shared/errors.ts'
import type { SetupComparison, SetupDifference } from '#shared/setup.ts'
import { describeEndpoint, endpointIn } from '../../config/server-definition.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import { type Task, throwIfCancelled } from '../../storage/task.ts'
import { decide, switchedOff } from '../../trust/switches.ts'
import type { Uses } from '../call.ts'
import { Checkouts } from './checkouts.ts'
import type { PluginEntry, ServerEntry } from './format.ts'
import { extrasOf, planFor, type Planned, stepsOf } from './plan.ts'
import { contentOf, switchChanges, switchesOf } from './plugin-content.ts'
import { settingsOf } from './present.ts'
import { counting } from './step-runner.ts'
import type { Step } from './step.ts'

type CheckParts = Uses<'homes' | 'workspace' | 'run'>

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
  for (const step of servers.filter(({ isDue }) => isDue)) await note(step, async () => ({}))
  for (const step of counting(
    plugins.filter(({ isDue }) => isDue),
    task,
  ))
    await note(step, async () => {
      const { parts, translatableWarnings: warnings } = await contentOf(context, checkouts, step, task)
      const switches = switchesOf(context.workspace, step)
      const off = switchedOff(decide(switches, parts, switchChanges(step, switches, parts)), parts)
      const widens = ['files', 'trusted', 'enabled', 'off', 'rights'].some((aspect) =>
        step.writes.has(aspect),
      )
      if (!widens || !step.target.trusted) return {}
      return {
        components: parts.map(({ component }) => ({ ...component, on: !off.has(component.id) })),
        warnings,
      }
    })
  return comparisonOf(planned, findings)
}

function comparisonOf(
  { file, wanted, present, plan }: Planned,
  findings: ReadonlyMap<Step<unknown>, Partial<SetupDifference>>,
): SetupComparison {
  const shown = new Map<Step<unknown>, Partial<SetupDifference>>([
    ...plan.plugins
      .filter(({ isDue, target }) => isDue && target.trusted)
      .map((step) => [step, { rights: step.target.rights ?? null }] as const),
    ...plan.servers.filter(({ isDue }) => isDue).map((step) => [step, serverDetails(step.target)] as const),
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
        fingerprint: step.fingerprint,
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
