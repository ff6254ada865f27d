import type { ServerDraft } from '#shared/servers.ts'
import { mapSettings } from './masked-settings.ts'
import { writtenSecretsOf } from './masking.ts'
import { SecretFinder } from './secret-finder.ts'
import { parseServerDefinition } from './server-definition.ts'
import { expand } from './variables.ts'

/** Replaces each secret written into a draft by a variable, and gives the variables' values. */
export function extractSecrets({ name, settings }: ServerDraft): {
  draft: ServerDraft
  secrets: Record<string, string>
} {
  const { endpoint } = parseServerDefinition(name, settings, 'The new server')
  const found = [...new Set(writtenSecretsOf(endpoint))]
    // A variable's value is not expanded again, so one that reads other variables has to stay where it is.
    .filter((secret) => !secret.slice(0, secret.lastIndexOf('}') + 1).includes('${'))
    .toSorted((a, b) => b.length - a.length)
  const secrets: Record<string, string> = {}
  const variables = new Map<string, string>()
  const named = Object.entries(settings.env ?? {}).filter(([key]) => /^[A-Za-z_]\w*$/.test(key))
  const ownNames = new Map(named.toReversed().map(([key, value]) => [value, key]))
  const lastNumbers = new Map<string, number>()
  for (const secret of found) {
    const base =
      ownNames.get(secret) ??
      `${name
        .replace(/\W/g, '_')
        .replace(/^(?=\d)/, '_')
        .toUpperCase()}_SECRET`
    let variable = base
    let number = lastNumbers.get(base) ?? 1
    while (variable in secrets) variable = `${base}_${++number}`
    lastNumbers.set(base, number)
    secrets[variable] = expand(secret, {})
    variables.set(secret, variable)
  }
  if (found.length === 0) return { draft: { name, settings }, secrets }
  const finder = new SecretFinder(found)
  const replaced = mapSettings(settings, (text) => {
    let written = ''
    let end = 0
    finder.lengthsIn(text).forEach((length, at) => {
      if (length === 0 || at < end) return
      written += `${text.slice(end, at)}\${${variables.get(text.slice(at, at + length))}}`
      end = at + length
    })
    return written + text.slice(end)
  })
  return { draft: { name, settings: replaced }, secrets }
}
