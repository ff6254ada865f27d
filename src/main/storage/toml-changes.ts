import { diffArrays } from 'diff'
import { ownValue } from '#shared/collections.ts'
import { isTable, type Table } from './documents.ts'
import { insertTomlItem, type KeyPath, setTomlValue } from './toml-edit.ts'
import { inlineValue, isTableList } from './toml-format.ts'

/** Sets or (given `undefined`) removes a value. With `insert`, the list's later items move up to make room. */
type Change = [path: KeyPath, value: unknown, insert?: boolean]

/** Edits `text`, which says `before`, until it says `after`. */
export function applyDifferences(text: string, before: Table, after: Table): string {
  return differences([], before, after).reduce(
    (edited, [path, value, insert]) => (insert ? insertTomlItem : setTomlValue)(edited, path, value),
    text,
  )
}

export function differences(path: KeyPath, before: unknown, after: unknown): Change[] {
  if (isTable(before) && isTable(after)) {
    // New keys go in before old ones go out, so that a table is never briefly without any.
    const keys = new Set([...Object.keys(after), ...Object.keys(before)])
    return [...keys].flatMap((key) =>
      differences([...path, key], ownValue(before, key), ownValue(after, key)),
    )
  }
  if (Array.isArray(before) && Array.isArray(after))
    return (isTableList(before) ? tableListDifferences : listDifferences)(path, before, after)
  const same =
    before === after ||
    (before !== undefined && after !== undefined && inlineValue(before) === inlineValue(after))
  return same ? [] : [[path, after]]
}

/** An item that stays, or is edited where it stands, keeps its line and so its comment. */
function listDifferences(path: KeyPath, before: unknown[], after: unknown[]): Change[] {
  const runs = diffArrays(before, after, { comparator: isSame })
  const changes: Change[] = []
  let at = 0
  runs.forEach(({ added, removed, value: items }, index) => {
    const [previous, next] = [runs[index - 1], runs[index + 1]]
    if (removed) {
      const edited = next?.added ? next.value.length : 0
      for (let left = items.length; left > edited; left--) changes.push([[...path, at + edited], undefined])
    } else if (added) {
      const replaced = previous?.removed ? previous.value : []
      items.forEach((item, offset) => {
        const place = [...path, at + offset]
        if (offset < replaced.length) changes.push(...differences(place, replaced[offset], item))
        else changes.push([place, item, true])
      })
    }
    if (!removed) at += items.length
  })
  return changes
}

/** A `[[section]]` can only be added at the end, so a change of these is described as removals and appends. */
function tableListDifferences(path: KeyPath, before: unknown[], after: unknown[]): Change[] {
  if (before.length === after.length) {
    return before.flatMap((item, index) => differences([...path, index], item, after[index]))
  }
  const removals: Change[] = []
  let kept = 0
  for (const item of before) {
    if (kept < after.length && isSame(item, after[kept])) kept++
    else removals.push([[...path, kept], undefined])
  }
  return [...removals, ...after.slice(kept).map((item, index): Change => [[...path, kept + index], item])]
}

function isSame(before: unknown, after: unknown): boolean {
  return differences([], before, after).length === 0
}
