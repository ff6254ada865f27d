import { GatehouseError } from '#shared/errors.ts'

/** Turns `K=V` or `K: V` options into a map. */
export function parsePairs(pairs: readonly string[], separator: '=' | ':'): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf(separator)
      if (at > 0)
        return [pair.slice(0, at).trim(), separator === ':' ? pair.slice(at + 1).trim() : pair.slice(at + 1)]
      const form =
        separator === '=' ? 'A variable is written NAME=VALUE.' : 'A header is written "Name: value".'
      throw new GatehouseError('usage', form)
    }),
  )
}
