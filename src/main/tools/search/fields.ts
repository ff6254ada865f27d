import { isTable } from '../../storage/documents.ts'
import type { Weights } from './weights.ts'

export interface Searchable {
  id: string
  server: string
  name: string
  description: string
  inputSchema: Record<string, unknown>
}

export interface Field {
  name: keyof Weights
  /** How much a long text counts against each of its words, from 0 to 1. */
  lengthPenalty: number
  textOf: (tool: Searchable) => string
}

// A server decides how much it sends, so only this much of each field is read.
const longestField = 8000
const mostSchemaNodes = 200

export const fields: readonly Field[] = [
  { name: 'server', lengthPenalty: 0.5, textOf: ({ server }) => clip(server) },
  { name: 'name', lengthPenalty: 0.5, textOf: ({ name }) => clip(name) },
  {
    name: 'firstSentence',
    lengthPenalty: 0.5,
    textOf: ({ description }) => firstSentence(clip(description)),
  },
  { name: 'description', lengthPenalty: 0.75, textOf: ({ description }) => clip(description) },
  {
    name: 'parameterNames',
    lengthPenalty: 0.75,
    textOf: ({ inputSchema }) => schemaText(inputSchema, namesIn),
  },
  {
    name: 'parameterHelp',
    lengthPenalty: 0.75,
    textOf: ({ inputSchema }) => schemaText(inputSchema, helpIn),
  },
]

export function clip(text: string): string {
  return text.slice(0, longestField)
}

function firstSentence(description: string): string {
  return description.trim().split(/[.!?]\s|[。！？\n]/, 1)[0] ?? ''
}

type Schema = Record<string, unknown>

/** Breadth first, so that the limit drops deeply nested parameters rather than top-level ones. */
function schemaText(root: Schema, read: (schema: Schema) => unknown[]): string {
  const schemas = new Set([root])
  let text = ''
  for (const schema of schemas) {
    for (const value of read(schema)) {
      if (typeof value === 'string') text += `${clip(value)}\n`
      if (text.length >= longestField) return clip(text)
    }
    for (const child of childrenOf(schema)) {
      if (schemas.size >= mostSchemaNodes) break
      if (isTable(child)) schemas.add(child)
    }
  }
  return text
}

function childrenOf({ properties, $defs, definitions, items, anyOf, oneOf, allOf }: Schema): unknown[] {
  const named = [properties, $defs, definitions].filter(isTable).flatMap((table) => Object.values(table))
  return named.concat(items, anyOf, oneOf, allOf)
}

function namesIn({ properties }: Schema): unknown[] {
  return isTable(properties) ? Object.keys(properties) : []
}

function helpIn(schema: Schema): unknown[] {
  return [schema.description].concat(schema.enum)
}
