import type { Activity } from '#shared/activity.ts'
import { stringifyExact } from '#shared/exact-json.ts'
import { visible } from '#shared/text.ts'

const columns: Record<string, (entry: Activity) => string | undefined> = {
  time: ({ at }) => new Date(at).toISOString(),
  kind: ({ kind }) => kind,
  agent: ({ agent }) => agent,
  subject: ({ subject }) => subject,
  plugin: ({ plugin }) => plugin,
  commit: ({ commit }) => commit,
  duration_ms: ({ durationMs }) => durationMs?.toFixed(0),
  outcome: ({ outcome }) => outcome,
  detail: ({ detail }) => detail,
  arguments: (entry) => entry.arguments && stringifyExact(entry.arguments),
  project: ({ project }) => project,
}

export function formatActivity(entries: readonly Activity[], format: 'csv' | 'json'): string {
  if (format === 'json') return `${stringifyExact({ version: 1, entries }, 2)}\n`
  const rows = entries.map((entry) => Object.values(columns).map((read) => cell(read(entry) ?? '')))
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  return `\uFEFF${[Object.keys(columns), ...rows].map((row) => `${row.join(',')}\r\n`).join('')}`
}

// Where lists are written with semicolons, a spreadsheet overlooks our quotes and starts a cell after each, and
// after each line break. Some take full-width signs for formulas too.
const cellStart = /(?<=[;\t\n])/
const formulaSigns = /^[=+\-@＝＋－＠]/

function cell(text: string): string {
  let formula = false
  // From the end, since a formula may begin after any number of blank cells.
  const pieces = visible(text)
    .split(cellStart)
    .toReversed()
    .map((piece) => {
      const content = piece.replace(/^[\s"]+/, '')
      if (content !== '') formula = formulaSigns.test(content)
      return formula ? `'${piece}` : piece
    })
  const inert = pieces.toReversed().join('')
  return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert
}
