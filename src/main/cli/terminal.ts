import { createInterface } from 'node:readline/promises'
import { Writable } from 'node:stream'
import { text as readAll } from 'node:stream/consumers'
import type { Progress } from '#shared/messages.ts'
import { visible } from '#shared/text.ts'
import { cancelled } from '../storage/task.ts'

const clearLine = '\r\u001B[K'
/** A longer cell does not widen its column, or every other row would be padded to its length. */
const widestColumn = 200

export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY
}

/** Everything printed goes through `visible`, as most of it was written by a plugin or a server. */
export function print(stream: NodeJS.WriteStream, lines: string | readonly string[]): void {
  if (process.stderr.isTTY) process.stderr.write(clearLine)
  if (lines.length > 0) stream.write(`${visible([lines].flat().join('\n'))}\n`)
}

export function tell(lines: string | readonly string[]): void {
  print(process.stderr, lines)
}

export function showProgress({ message, fraction }: Progress): void {
  const percent = fraction === undefined ? '' : ` ${Math.round(fraction * 100)}%`
  if (process.stderr.isTTY)
    process.stderr.write(clearLine + oneLine(visible(message) + percent, process.stderr.columns - 1))
}

export function oneLine(text: string, maxLength = Infinity): string {
  const flat = text.replace(/\s+/g, ' ').trim()
  return flat.length > maxLength ? `${flat.slice(0, maxLength - 1)}…` : flat
}

export function table(rows: readonly (readonly (string | number | undefined)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(visible(String(cell ?? '')))))
  const widths =
    cells[0]?.map((_cell, column) =>
      cells
        .map((row) => row[column]?.length ?? 0)
        .reduce((widest, width) => (width > widestColumn ? widest : Math.max(widest, width)), 0),
    ) ?? []
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  )
}

/** Marks each line of someone else's text, so that none of them can pass for one of ours. */
export function quoted(text: string, indent = '    '): string[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `${indent}│ ${line}`)
}

export async function prompt(question: string, { hidden = false } = {}): Promise<string> {
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() })
  const terminal = createInterface({
    input: process.stdin,
    output: hidden ? silent : process.stderr,
    terminal: true,
  })
  if (hidden) process.stderr.write(visible(question))
  try {
    return await new Promise((resolve, reject) => {
      terminal.once('close', () => reject(cancelled()))
      terminal.question(visible(question)).then(resolve, () => reject(cancelled()))
    })
  } finally {
    terminal.close()
    if (hidden) process.stderr.write('\n')
  }
}

/** Without a terminal the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  return isInteractive() && /^y(es)?$/i.test((await prompt(`${question} [y/N] `)).trim())
}

/** A secret is never an argument, where other users and the shell's history could read it. */
export async function readSecret(name: string): Promise<string> {
  return isInteractive()
    ? prompt(`${name}: `, { hidden: true })
    : (await readAll(process.stdin)).replace(/\r?\n$/, '')
}
