import { useVirtualizer } from '@tanstack/react-virtual'
import { clsx } from 'clsx'
import type { LucideIcon } from 'lucide-react'
import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { flushSync } from 'react-dom'
import { visible } from '#shared/text.ts'
import { type Label, t } from '../i18n/translate.ts'
import { select, useNavigation } from '../shell/navigation.ts'
import { type Bulk, BulkBar } from './bulk-bar.tsx'
import { Checkbox } from './checkbox.tsx'
import { useMarks } from './marks.ts'
import { focusBulkActions, focusCurrentRow, focusDetail } from './table-focus.ts'

export interface Column<Row> {
  title: Label
  /** Keeps the title for screen readers only. */
  unheaded?: boolean
  /** Stands for the title where the table is narrow. */
  icon?: LucideIcon
  /** Its width, and the container widths at which it is hidden. */
  className: string
  cell: (row: Row) => ReactNode
}

interface TableProps<Row> {
  label: string
  rows: readonly Row[]
  selected: Row | undefined
  /** The first column, which names the row and selects it. */
  subject: { title: string; name: (row: Row) => string; note: (row: Row) => string }
  columns: readonly Column<Row>[]
  /** The filters behind `rows`. When they change, the table starts from its top again. */
  view?: unknown
  /** Lets several rows be ticked, and acted on together. */
  bulk?: Bulk<Row>
}

const rowHeight = 54
const headHeight = 32
const steps: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
}

/**
 * Draws only the rows in sight. Arrow keys move the selection, and Enter goes on to its details. With `bulk`, Space
 * ticks a row, Shift ticks those that the arrows pass, and Enter on a ticked row goes on to the actions.
 */
export function Table<Row extends { id: string }>({
  label,
  rows,
  selected,
  subject,
  columns,
  view,
  bulk,
}: TableProps<Row>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const followFocus = useRef(false)
  const canMark = bulk?.canMark ?? (() => true)
  const marks = useMarks(
    useNavigation(({ screen }) => screen),
    rows,
    canMark,
  )
  const markableCount = rows.filter(canMark).length
  const isMarked = (index: number): boolean => marks.ids.has(rows[index]?.id ?? '')
  const markedCount = marks.ids.size > 0 ? rows.filter(({ id }) => marks.ids.has(id)).length : 0
  // oxlint-disable-next-line react/incompatible-library -- nothing here is memoised
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
    paddingStart: headHeight,
    scrollPaddingStart: headHeight,
  })
  const items = virtualizer.getVirtualItems()
  const current = selected ? rows.indexOf(selected) : -1
  const tabStop = items.some(({ index }) => index === current) ? current : virtualizer.range?.startIndex

  const reveal = useEffectEvent(() => current >= 0 && virtualizer.scrollToIndex(current))
  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 })
  }, [view])
  useEffect(() => {
    reveal()
  }, [selected?.id])

  // After a long jump, the row to focus exists only once the scroll has been drawn.
  useEffect(() => {
    if (!followFocus.current || tabStop !== current) return
    followFocus.current = false
    focusCurrentRow()
  })

  function markByKey({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent, index: number): boolean {
    if (key === ' ') marks.set(index, !isMarked(index), shiftKey)
    else if (key === 'a' && (ctrlKey || metaKey)) marks.setShown(true)
    else if (key === 'Escape' && marks.ids.size > 0) marks.keepOnly([])
    else if (key === 'Enter' && isMarked(index)) focusBulkActions()
    else return false
    return true
  }

  function onClick({ ctrlKey, metaKey, shiftKey }: MouseEvent, index: number): void {
    if (bulk && shiftKey && markedCount === 0 && current >= 0) marks.extend(current, index)
    else if (bulk && (ctrlKey || metaKey || shiftKey))
      marks.set(index, shiftKey || !isMarked(index), shiftKey)
    else select(rows[index]?.id)
  }

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const step = steps[event.key]
    if (bulk && markByKey(event, index)) return event.preventDefault()
    if (event.key === 'Enter') {
      flushSync(() => select(rows[index]?.id))
      focusDetail()
    } else if (step) {
      followFocus.current = true
      const next = Math.min(Math.max(index + step, 0), rows.length - 1)
      if (bulk && event.shiftKey) marks.extend(index, next)
      select(rows[next]?.id)
    } else return
    event.preventDefault()
  }

  const table = (
    <div ref={scroller} className="relative min-h-0 flex-1 overflow-auto px-3 [overflow-anchor:none]">
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        className="w-full table-fixed border-separate border-spacing-0 select-none"
      >
        <thead className="sticky top-0 z-10 bg-canvas text-left text-xs text-muted">
          <tr aria-rowindex={1} style={{ height: headHeight }} className="*:border-b *:font-medium">
            {bulk && (
              <th className="w-6 pl-2">
                {markableCount > 0 ? (
                  <Checkbox
                    label={t('Select all')}
                    checked={markedCount === markableCount || (markedCount > 0 && 'some')}
                    onChange={marks.setShown}
                  />
                ) : (
                  <span className="sr-only">{t('Selection')}</span>
                )}
              </th>
            )}
            <th className="px-2">{subject.title}</th>
            {columns.map(({ title, unheaded, icon: Icon, className }) => (
              <th key={title} title={Icon && t(title)} className={className}>
                {Icon && <Icon className="@3xl:hidden" />}
                <span className={clsx(unheaded && 'sr-only', Icon && '@max-3xl:sr-only')}>{t(title)}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Spacer rows={items[0]?.index ?? 0} />
          {items.map(({ index }) => {
            const row = rows[index]
            return (
              row && (
                <tr
                  key={row.id}
                  aria-rowindex={index + 2}
                  style={{ height: rowHeight }}
                  className={clsx(
                    'relative *:border-b',
                    index === current ? 'bg-selected' : 'hover:bg-hover',
                  )}
                >
                  {bulk && (
                    <td className="pl-2">
                      {canMark(row) && (
                        <Checkbox
                          label={t('Select {name}', { name: subject.name(row) })}
                          // Space on the row does the same, so a row stays one stop.
                          tabIndex={-1}
                          className="z-1"
                          checked={isMarked(index)}
                          onChange={(marked, withShift) => marks.set(index, marked, withShift)}
                          onKeyDown={(event) => onKeyDown(event, index)}
                        />
                      )}
                    </td>
                  )}
                  <th scope="row" className="pr-3 pl-2 text-left font-normal">
                    <button
                      type="button"
                      aria-current={index === current}
                      title={isMarked(index) ? t('Selected') : undefined}
                      tabIndex={index === tabStop ? 0 : -1}
                      className="block max-w-full truncate font-semibold outline-none after:absolute after:inset-0 after:rounded after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2 focus-visible:after:outline-solid"
                      onClick={(event) => onClick(event, index)}
                      onKeyDown={(event) => onKeyDown(event, index)}
                    >
                      {visible(subject.name(row))}
                    </button>
                    <Note text={subject.note(row)} />
                  </th>
                  {columns.map(({ title, className, cell }) => (
                    <td key={title} className={className}>
                      {cell(row)}
                    </td>
                  ))}
                </tr>
              )
            )
          })}
          <Spacer rows={rows.length - 1 - (items.at(-1)?.index ?? -1)} />
        </tbody>
      </table>
    </div>
  )
  return (
    <>
      {table}
      {bulk && <BulkBar {...bulk} shown={rows} marks={marks} />}
    </>
  )
}

function Spacer({ rows }: { rows: number }): ReactNode {
  return rows > 0 && <tr aria-hidden style={{ height: rows * rowHeight }} />
}

/** The quiet second line of a cell. */
export function Note({ text }: { text: string }): ReactNode {
  return <p className="truncate text-xs text-muted">{visible(text.slice(0, 300))}</p>
}

export function Dash(): ReactNode {
  return <span className="text-muted">–</span>
}
