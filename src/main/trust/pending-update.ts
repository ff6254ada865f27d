import type { PendingUpdate } from '#shared/plugins.ts'
import { changesBetween } from '../manifest/digest.ts'
import type { Part } from '../manifest/part.ts'
import type { Revision } from '../marketplace/registry.ts'
import type { PluginFiles } from '../plugins/plugin.ts'
import { byTrait, switchedOff, type Switches } from './switches.ts'

const order = ['added', 'changed', 'removed']

/** What a staged version would do that the one in use does not, and how each of its switches would start. */
export function describeUpdate(
  current: PluginFiles | undefined,
  staged: PluginFiles,
  { version, provenance }: Revision,
  switches: Switches,
): PendingUpdate {
  const files = changesBetween(current?.seal?.contents ?? {}, staged.seal?.contents ?? {})
  const changedFiles = new Set(files.map(({ path }) => path))
  const [before, after] = [current?.parts ?? [], staged.parts]
  const [beforeIds, afterIds] = [before, after].map(
    (parts) => new Set(parts.map(({ component }) => component.id)),
  )
  const gone = before.filter(({ component }) => !afterIds?.has(component.id))
  const added = after.filter(({ component }) => !beforeIds?.has(component.id))
  const predecessors = pairUp(gone, added)
  const replaced = new Set(predecessors.values())
  const off = switchedOff(switches, after)
  const entry = (
    change: 'added' | 'changed',
    { component }: Part,
    was?: string,
  ): PendingUpdate['capabilities'][number] => ({
    change,
    component,
    was,
    on: !off.has(component.id),
  })

  const capabilities = [
    ...added.map((part) =>
      entry(predecessors.has(part) ? 'changed' : 'added', part, predecessors.get(part)?.component.runs),
    ),
    // An entry of a config file has a new id if it has changed, whatever else became of that file.
    ...after
      .filter(
        ({ component, definition }) =>
          beforeIds?.has(component.id) && definition === undefined && changedFiles.has(component.file),
      )
      .map((part) =>
        entry(
          'changed',
          part,
          before.find(({ component }) => component.id === part.component.id)?.component.runs,
        ),
      ),
    ...gone
      .filter((part) => !replaced.has(part))
      .map(({ component }) => ({ change: 'removed' as const, component, on: false })),
  ].toSorted((a, b) => order.indexOf(a.change) - order.indexOf(b.change))
  return { version, commit: provenance.commit, digest: staged.seal?.digest ?? '', capabilities, files }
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
