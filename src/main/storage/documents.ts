import { parse as parseJsonc, printParseErrorCode, visit } from 'jsonc-parser'
import { parse as parseTomlText, TomlError } from 'smol-toml'
import type { z } from 'zod'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import { invalidFile, readText } from './files.ts'
import { cutAtLimit, isTooDeep, maxDepth, tooDeep } from './nesting.ts'
import { tomlExcess } from './toml-limits.ts'

const mostIssues = 10

export type Table = Record<string, unknown>

/** For formats in which `null` means that a field is absent. */
export function withoutNulls(table: Table): Table {
  return Object.fromEntries(Object.entries(table).filter(([, value]) => value !== null))
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date)
}

/** Parses JSON, allowing the comments and trailing commas that people leave in it. */
export function parseJson(text: string, file: string | Translatable): unknown {
  try {
    // Many times faster, and enough for most files.
    const cut = cutAtLimit(text)
    const value: unknown = JSON.parse(cut)
    if (cut === text && !isTooDeep(value)) return value
  } catch {
    return parseLenientJson(text, file)
  }
  throw invalidFile(file, msg('it is {excess}', { excess: tooDeep }))
}

function parseLenientJson(text: string, file: string | Translatable): unknown {
  const options = { allowTrailingComma: true }
  let depth = 0
  const enter = (): void => {
    if (++depth > maxDepth) throw invalidFile(file, msg('it is {excess}', { excess: tooDeep }))
  }
  const leave = (): void => {
    depth--
  }
  // The parser recurses and reads on after errors, so it is given only a text that this walk has accepted.
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError: (code, _offset, _length, line, column) => {
        const cause = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()
        throw invalidFile(
          file,
          msg('invalid JSON at line {line}, column {column}: {cause}', {
            line: line + 1,
            column: column + 1,
            cause,
          }),
        )
      },
    },
    options,
  )
  return parseJsonc(text, [], options)
}

export function parseToml(text: string, file: string | Translatable): Table {
  const excess = tomlExcess(text)
  if (excess) throw invalidFile(file, msg('it is {excess}', { excess }))
  try {
    const document = parseTomlText(text, { integersAsBigInt: 'asNeeded' })
    // A header, a dotted key and brackets may each keep the limit, and pass it together.
    if (isTooDeep(document)) throw invalidFile(file, msg('it is {excess}', { excess: tooDeep }))
    return document
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the message quotes the file, which may hold secrets.
    const cause = error.message.replace(/\n.*/s, '').replace('Invalid TOML document: ', '')
    throw invalidFile(
      file,
      msg('invalid TOML at line {line}, column {column}: {cause}', {
        line: error.line,
        column: error.column,
        cause,
      }),
    )
  }
}

export function describeIssues(error: z.ZodError): string {
  const others = error.issues.length - mostIssues
  return error.issues
    .slice(0, mostIssues)
    .map(({ path, message }) => {
      const cause = message
        .replace(/^Invalid input: /, '')
        .replace(/expected \w+, received undefined/, 'is missing')
      return path.length > 0 ? `\`${path.map(String).join('.')}\` ${cause}` : cause
    })
    .concat(others > 0 ? `and ${others} more` : [])
    .join('; ')
}

export function check<T>(schema: z.ZodType<T>, value: unknown, file: string): T {
  const result = schema.safeParse(value)
  if (!result.success) throw invalidFile(file, verbatim(describeIssues(result.error)))
  return result.data
}

export async function readJson<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await readText(file)
  return text === undefined ? undefined : check(schema, parseJson(text, file), file)
}

export async function readToml<T>(file: string, schema: z.ZodType<T>): Promise<T> {
  return check(schema, parseToml((await readText(file)) ?? '', file), file)
}
