import type { PendingUpdate } from '#shared/plugins.ts'
import { changesBetween } from '../manifest/digest.ts'
import type { Part } from '../manifest/part.ts'
import type { Revision } from '../marketplace/registry.ts'
import type { PluginFiles } from '../plugins/plugin.ts'
import { byTrait, switchedOff, type Switches } from './switches.ts'

type Capability = PendingUpdate['capabilities'][number]

/** What a staged version would do that the one in use does not, and how each of its switches would start. */
export function describeUpdate(
  current: PluginFiles | undefined,
  staged: PluginFiles,
  { version, provenance }: Revision,
  switches: Switches,
): PendingUpdate {
  const files = changesBetween(current?.seal?.contents ?? {}, staged.seal?.contents ?? {})
  const changedFiles = new Set(files.map(({ path }) => path))
  const [before, after] = [byId(current?.parts ?? []), byId(staged.parts)]
  const gone = [...before.values()].filter(({ component }) => !after.has(component.id))
  const added = [...after.values()].filter(({ component }) => !before.has(component.id))

  const earlier = pairUp(gone, added)
  // A document or a program keeps its id when its text changes. An entry of a config file does not.
  for (const [id, part] of after) {
    const same = before.get(id)
    if (same && part.definition === undefined && changedFiles.has(part.component.file))
      earlier.set(part, same)
  }
  const replaced = new Set(earlier.values())
  const off = switchedOff(switches, staged.parts)
  const describe = (change: Capability['change'], { component }: Part, was?: Part): Capability => ({
    change,
    component,
    was: was?.component.runs,
    on: change !== 'removed' && !off.has(component.id),
  })
  const capabilities = [
    ...added.filter((part) => !earlier.has(part)).map((part) => describe('added', part)),
    ...[...earlier].map(([part, was]) => describe('changed', part, was)),
    ...gone.filter((part) => !replaced.has(part)).map((part) => describe('removed', part)),
  ]
  return { version, commit: provenance.commit, digest: staged.seal?.digest ?? '', capabilities, files }
}

function byId(parts: readonly Part[]): Map<string, Part> {
  return new Map(parts.map((part) => [part.component.id, part]))
}

/** For each added part, the one that it is shown as a change of: by a trait, or else a hook on the same event. */
function pairUp(gone: readonly Part[], added: readonly Part[]): Map<Part, Part> {
  const pairs = new Map<Part, Part>()
  const taken = new Set<Part>()
  const withEvent = (part: Part): Part => ({ ...part, traits: [part.component.name.replace(/#\d+$/, '')] })
  for (const view of [(part: Part): Part => part, withEvent]) {
    const similar = byTrait(
      gone.map((part) => ({ kind: part.component.kind, traits: view(part).traits, part })),
    )
    for (const part of added.filter((each) => !pairs.has(each))) {
      const match = similar(view(part))?.find((candidate) => !taken.has(candidate.part))?.part
      if (!match) continue
      pairs.set(part, match)
      taken.add(match)
    }
  }
  return pairs
}
