import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable, type Table } from '../storage/documents.ts'

const headerLimits = { characters: 32_768, keys: 100, depth: 16 }
const proseKey = /^(?:description|when[-_]to[-_]use)$/
const plainKey = /^[A-Za-z][\w-]{0,63}$/

/** A Markdown file, split at its YAML header. */
export interface SplitDocument {
  /** The header as it stands in the file; empty without one. */
  written: string
  body: string
}

export function splitDocument(text: string): SplitDocument {
  const trimmed = text.trimStart()
  const opening = /^---(?:[^\S\n]*\n|[ \t]*\r)/.exec(trimmed)?.[0]
  const rest = opening === undefined ? '' : trimmed.slice(opening.length)
  // Claude Code also takes dashes in the middle of a line for the end.
  const end = /^---/m.exec(rest)?.index ?? rest.indexOf('---')
  if (end < 0) return { written: '', body: text }
  return { written: rest.slice(0, end), body: rest.slice(end).replace(/^-+[ \t]*\r?\n?/, '') }
}

/** Many real headers are not valid YAML, mostly for a bare colon. In those, each key is read on its own. */
export async function parseHeader(written: string): Promise<{ fields: Table; valid: boolean }> {
  const whole = await parseYaml(written)
  const valid = whole === null || isTable(whole)
  const entries = valid ? Object.entries(whole ?? {}) : await parseEachKey(written)
  if (entries.length > headerLimits.keys) throw tooLarge(msg('{keys} keys', { keys: headerLimits.keys }))
  return {
    fields: Object.fromEntries(entries.filter(([key]) => plainKey.test(key) && isPlainText(key))),
    valid,
  }
}

async function parseEachKey(written: string): Promise<[string, unknown][]> {
  const entries: [string, unknown][] = []
  for (const { key, lines } of groupLines(written).slice(0, headerLimits.keys + 1))
    entries.push([key, await parseValue(lines)])
  return entries
}

/**
 * Gives each key the lines of its value. A line that is neither indented nor a key goes on with a description, or
 * with a value that is visibly unfinished. After any other value it is left out, so that `true` stays true.
 */
function groupLines(written: string): { key: string; lines: string[] }[] {
  const lines = written.split(/\r\n?|\n/)
  const lastExampleEnd = lines.findLastIndex((line) => line.includes('</example>'))
  const groups: ReturnType<typeof groupLines> = []
  let current: (typeof groups)[number] | undefined
  let inExample = false
  for (const [at, line] of lines.entries()) {
    const [label, key] = /^["']?([\w-]+)["']?[ \t]*:/.exec(line) ?? []
    const inProse = current !== undefined && proseKey.test(current.key)
    // Examples are written as dialogue, with lines such as `Context: …` and `user: …`.
    if (label && key && !inExample && !(inProse && /^[A-Z]/.test(key))) {
      current = { key, lines: [line.slice(label.length)] }
      groups.push(current)
    } else if (/^(?:\s|-\s|$)/.test(line)) current?.lines.push(line)
    else if (inExample || !/^#(?:\s|$)/.test(line)) {
      if (inProse || inExample || isUnfinished(current?.lines.at(-1) ?? '.', line))
        current?.lines.push(`  ${line}`)
      else current = undefined
    }
    const [opened, closed] = [line.lastIndexOf('<example>'), line.lastIndexOf('</example>')]
    if (opened !== closed) inExample = opened > closed && at < lastExampleEnd
  }
  return groups
}

function isUnfinished(last: string, next: string): boolean {
  return /(?:^|[,[{])$/.test(last.trim()) || /^[\]}]/.test(next)
}

/** Text without quotes is taken as written, since YAML would cut `Fixes #123` short. One word may have a comment. */
async function parseValue(lines: readonly string[]): Promise<unknown> {
  const parsed = await parseYaml(`value: ${lines.join('\n')}`)
  const text = lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ')
  if (!isTable(parsed)) return text
  const { value } = parsed
  const isBareText = (typeof value === 'string' || value === null) && /^[^"'|>&!]/.test(text)
  const [first, second] = text.split(/\s+/, 2)
  return isBareText && text.includes('#') && first !== '#' && second !== '#' ? text : value
}

/** The value as JSON can hold it, or nothing if the text is not valid YAML. */
export async function parseYaml(text: string): Promise<unknown> {
  checkLength(text.length)
  const { loadAll, CORE_SCHEMA, mergeTag } = await import('js-yaml')
  let documents: unknown[]
  try {
    documents = loadAll(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true })
  } catch {
    return undefined
  }
  if (documents.length > 1) return undefined
  const [value = null] = documents
  checkLength(sizeOf(value, headerLimits.depth))
  return JSON.parse(JSON.stringify(value))
}

/** Aliases let a short text stand for a large value, or for one that holds itself. */
function sizeOf(value: unknown, depthLeft: number): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length || 1 : 1
  if (depthLeft === 0) throw tooLarge(msg('values {depth} deep', { depth: headerLimits.depth }))
  let size = 1
  for (const item of Object.values(value)) checkLength((size += sizeOf(item, depthLeft - 1)))
  return size
}

function checkLength(length: number): void {
  if (length > headerLimits.characters)
    throw tooLarge(msg('{limit} characters', { limit: headerLimits.characters.toLocaleString('en') }))
}

function tooLarge(limit: Translatable): GatehouseError {
  return new GatehouseError('too-large', msg('its YAML is over the limit of {limit}', { limit }))
}

/**
 * Writes a document whose header has one line for each field, so that a YAML parser and a reader of lines find
 * the same fields in it, and nothing else.
 */
export function joinDocument(fields: Table, body: string): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${formatValue(value)}\n`)
  // Without a header of ours before it, the start of the body could be taken for one.
  const bare = lines.length === 0 && !/^[\s\p{C}]*---/u.test(body)
  return bare ? body : `---\n${lines.join('')}---\n${body}`
}

/** What YAML forbids, what ends a line or the header for some reader, and what starts a command in Claude Code. */
const mustBeEscaped = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\uFEFF\uFFFE\uFFFF]|(?<=--)-|(?<=!)`/gu

function formatValue(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return isPlainText(value) ? value : JSON.stringify(value).replace(mustBeEscaped, escape)
}

/** Text that means itself without quotes, in every version of YAML. */
function isPlainText(value: unknown): value is string {
  return (
    typeof value === 'string' &&
    /^\p{L}/u.test(value) &&
    !/:\s|\s#|[\s:]$/.test(value) &&
    !/^(?:true|false|null|yes|no|on|off|y|n)$/i.test(value) &&
    value.search(mustBeEscaped) < 0
  )
}
