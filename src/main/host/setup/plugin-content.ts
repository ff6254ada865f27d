import { parseSwitch, type SwitchChange } from '#shared/components.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { digestOf, Hasher } from '../../manifest/digest.ts'
import type { Part } from '../../manifest/part.ts'
import type { PluginContent } from '../../manifest/read-plugin.ts'
import { obtain } from '../../marketplace/obtain.ts'
import { withScratch } from '../../storage/scratch.ts'
import type { Task } from '../../storage/task.ts'
import { findSwitch } from '../../trust/exceptions.ts'
import { allOn, switchedOff, type Switches } from '../../trust/switches.ts'
import type { Uses } from '../call.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { Checkouts } from './checkouts.ts'
import type { PluginStep } from './plan-plugins.ts'

/** What the plugin will hold once the step is done. */
export async function contentOf(
  { homes, workspace }: Uses<'homes' | 'workspace'>,
  checkouts: Checkouts,
  { name, target, writes }: PluginStep,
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

export function switchesOf({ plugins }: Workspace, { name }: PluginStep): Switches {
  return plugins.find(({ plugin }) => plugin.id === name)?.switches ?? allOn
}

/** What the step does to the switches of `parts`. What goes off comes first, and a kind that goes on leaves that alone. */
export function switchChanges(
  { name, target }: PluginStep,
  switches: Switches,
  parts: readonly Part[],
): SwitchChange[] {
  const components = parts.map(({ component }) => component)
  const off = (target.off ?? []).map((written) => findSwitch(name, components, parseSwitch(written)))
  const offNow = switchedOff(switches, parts)
  const candidates: Omit<SwitchChange, 'on'>[] = [
    ...switches.kindsOff.map((kind) => ({ kind })),
    ...components.flatMap(({ kind, id }) => (kind !== 'scripts' && offNow.has(id) ? { kind, id } : [])),
  ]
  const returning = candidates.filter(
    ({ kind, id }) => target.onlyOff && !off.some((each) => each.kind === kind && (each.id ?? id) === id),
  )
  return [...off.map((each) => ({ ...each, on: false })), ...returning.map((each) => ({ ...each, on: true }))]
}
