import { useRef } from 'react'
import { useDraft } from './draft.ts'

/** The rows of a table that are ticked, to be acted on together. */
export interface Marks {
  ids: ReadonlySet<string>
  /** Sets one row, or with `range` all from the one last set up to it. */
  set: (index: number, marked: boolean, range?: boolean) => void
  /** Ticks these two rows, and those between. */
  extend: (from: number, to: number) => void
  /** Sets the rows that the filters let through. */
  setShown: (marked: boolean) => void
  keepOnly: (ids: readonly string[]) => void
}

const none: ReadonlySet<string> = new Set()

/** Marks outlive a search, so that one can search, tick, and search again. */
export function useMarks<Row extends { id: string }>(
  table: string,
  rows: readonly Row[],
  canMark: (row: Row) => boolean,
): Marks {
  const [ids = none, setIds] = useDraft<ReadonlySet<string>>(`marks ${table}`)
  const lastSet = useRef<string>(undefined)

  function change(changed: typeof rows, marked: boolean): void {
    const next = new Set(ids)
    for (const { id } of changed.filter(canMark)) next[marked ? 'add' : 'delete'](id)
    setIds(next)
  }

  function changeRange(from: number, to: number, marked: boolean): void {
    lastSet.current = rows[to]?.id
    change(rows.slice(Math.min(from, to), Math.max(from, to) + 1), marked)
  }

  return {
    ids,
    set: (index, marked, range) => {
      const last = range ? rows.findIndex(({ id }) => id === lastSet.current) : -1
      changeRange(last < 0 ? index : last, index, marked)
    },
    extend: (from, to) => changeRange(from, to, true),
    setShown: (marked) => change(rows, marked),
    keepOnly: (kept) => setIds(new Set(kept)),
  }
}
