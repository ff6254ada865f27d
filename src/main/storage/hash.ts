import { createHash } from 'node:crypto'

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex')
}

/** Identifies a JSON value whatever the order of its keys. */
export function fingerprint(value: unknown): string {
  return sha256(JSON.stringify(value, sortKeys))
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
}

/** Unlike a deep comparison, it takes no notice of the prototypes that parsers give their tables. */
export function isSameData(a: unknown, b: unknown): boolean {
  return a === b || fingerprint([a]) === fingerprint([b])
}
