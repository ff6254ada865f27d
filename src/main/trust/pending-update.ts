import { groupBy } from '#shared/collections.ts'
import type { PendingUpdate } from '#shared/plugins.ts'
import { changesBetween } from '../manifest/digest.ts'
import { isDocumentKind } from '../manifest/load-table.ts'
import type { Part } from '../manifest/part.ts'
import type { Revision } from '../marketplace/registry.ts'
import { type Answers, optionsOf } from '../plugins/options.ts'
import type { PluginFiles } from '../plugins/plugin.ts'
import { pairUp } from './pairing.ts'
import { switchedOff, type Switches } from './switches.ts'
import { levelOf, type PartChange } from './update-level.ts'

type Capability = PendingUpdate['capabilities'][number]

/** What a staged version would do that the one in use does not, and how each of its switches would start. */
export function describeUpdate(
  current: PluginFiles | undefined,
  staged: PluginFiles,
  { version, provenance }: Revision,
  switches: Switches,
  answers: Answers,
): PendingUpdate {
  const files = changesBetween(current?.contentDigest?.contents ?? {}, staged.contentDigest?.contents ?? {})
  const changedFiles = new Set(files.map(({ path }) => path))
  const [before, after] = [byId(current?.parts ?? []), byId(staged.parts)]
  const gone = [...before.values()].filter(({ component }) => !after.has(component.id))
  const added = [...after.values()].filter(({ component }) => !before.has(component.id))

  const pairs = pairUp(
    gone.map((part) => ({ kind: part.component.kind, traits: part.traits, part })),
    added,
  )
  const earlier = new Map([...pairs].map(([part, was]) => [part, was.part]))
  addHooksOnSameEvent(earlier, gone, added)
  // A document or a program keeps its id when its text changes. An entry of a config file does not.
  for (const [id, part] of after) {
    const same = before.get(id)
    if (
      same &&
      (part.definition === undefined || isDocumentKind(part.component.kind)) &&
      changedFiles.has(part.component.file)
    )
      earlier.set(part, same)
  }
  const replaced = new Set(earlier.values())
  const off = switchedOff(switches, staged.parts)
  const changes: PartChange[] = [
    ...added.filter((part) => !earlier.has(part)).map((is) => ({ is })),
    ...[...earlier].map(([is, was]) => ({ is, was })),
    ...gone.filter((part) => !replaced.has(part)).map((was) => ({ was })),
  ]
  const describe = ({ is, was }: PartChange): Capability =>
    is
      ? {
          change: was ? 'changed' : 'added',
          component: is.component,
          was: was?.component.runs,
          on: !off.has(is.component.id),
        }
      : { change: 'removed', component: was.component, on: false }
  return {
    version,
    commit: provenance.commit,
    digest: staged.contentDigest?.digest ?? '',
    level: levelOf(changes, files, current, staged),
    capabilities: changes.map(describe),
    files,
    unsetOptions: optionsOf(staged, answers)
      .filter(({ required, isSet }) => required && !isSet)
      .map(({ title }) => title),
  }
}

function byId(parts: readonly Part[]): Map<string, Part> {
  return new Map(parts.map((part) => [part.component.id, part]))
}

/**
 * Shows a hook without a pair beside the one that has left its event, where there is just one of each. This decides
 * no switch: if the one that has left was off, every hook without a pair starts off.
 */
function addHooksOnSameEvent(earlier: Map<Part, Part>, gone: readonly Part[], added: readonly Part[]): void {
  const paired = new Set([...earlier].flat())
  const byEvent = (parts: readonly Part[]): Map<string, Part[]> =>
    groupBy(
      parts.filter((part) => part.component.kind === 'hooks' && !paired.has(part)),
      ({ component }) => component.name.replace(/#\d+$/, ''),
    )
  const left = byEvent(gone)
  for (const [event, [part, ...moreAdded]] of byEvent(added)) {
    const [was, ...moreGone] = left.get(event) ?? []
    if (part && was && moreAdded.length + moreGone.length === 0) earlier.set(part, was)
  }
}
