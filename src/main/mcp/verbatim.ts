import type { StandardSchemaV1 } from '@modelcontextprotocol/client'
import type { JsonObject } from '#shared/tools.ts'

/**
 * The SDK checks every message against the protocol's schemas: it refuses nulls and strips fields that it does not
 * know. What we only pass on goes through it under this key, where it does not look, and is taken out on the far side.
 */
export const verbatim = 'gatehouse/verbatim'

export interface RawRequest {
  method: string
  params?: JsonObject
}

/** A schema that takes any object as it is. */
export const anyObject: StandardSchemaV1<JsonObject> = {
  '~standard': { version: 1, vendor: 'gatehouse', validate: (value) => ({ value: value as JsonObject }) },
}

/** The smallest valid result of a tool call, with the real result inside. */
export function wrapResult(result: unknown): { content: []; [verbatim]: unknown } {
  return { content: [], [verbatim]: result }
}

/** A result that asks for input is never wrapped, since the SDK has to act on it. */
export function unwrapResult(result: JsonObject): JsonObject {
  return (result[verbatim] as JsonObject | undefined) ?? result
}

/** Some JSON decoders match keys in any case, and would take `Name` in place of the `name` that was checked. */
export function withoutKeysInAnyCase(params: JsonObject, lowerCaseKeys: readonly string[]): JsonObject {
  return Object.fromEntries(
    Object.entries(params).filter(([key]) => !lowerCaseKeys.includes(key.normalize('NFKC').toLowerCase())),
  )
}
