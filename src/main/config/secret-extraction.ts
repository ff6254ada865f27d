import type { ServerDraft } from '#shared/servers.ts'
import { mapSettings } from './masked-settings.ts'
import { isSecretName, secretsAt, writtenSecretsOf } from './masking.ts'
import { SecretFinder } from './secret-finder.ts'
import { parseServerDefinition } from './server-definition.ts'
import { expand } from './variables.ts'

/** Replaces each secret written into a draft by a variable, and gives the variables' values. */
export function extractSecrets<Draft extends ServerDraft>(
  draft: Draft,
): {
  draft: Draft
  secrets: Record<string, string>
} {
  const { name, settings } = draft
  const { endpoint } = parseServerDefinition(name, settings, 'The new server')
  const found = [...new Set(writtenSecretsOf(endpoint))]
    // A variable's value is not expanded again, so one that reads other variables has to stay where it is.
    .filter((secret) => !secret.slice(0, secret.lastIndexOf('}') + 1).includes('${'))
    .toSorted((a, b) => b.length - a.length)
  const secrets: Record<string, string> = {}
  const variables = new Map<string, string>()
  const named = Object.entries(settings.env ?? {}).filter(([key]) => /^[A-Za-z_]\w*$/.test(key))
  // The user's name may be the same text as the password.
  const secretsFirst = named.toSorted(([a], [b]) => Number(isSecretName(b)) - Number(isSecretName(a)))
  const ownNames = new Map(secretsFirst.toReversed().map(([key, value]) => [value, key]))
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
  if (found.length === 0) return { draft, secrets }
  const finder = new SecretFinder(found)
  const replaced = mapSettings(settings, (text, label) => {
    let written = ''
    let end = 0
    secretsAt(text, label, finder).forEach((length, at) => {
      if (length === 0 || at < end) return
      written += `${text.slice(end, at)}\${${variables.get(text.slice(at, at + length))}}`
      end = at + length
    })
    return written + text.slice(end)
  })
  return { draft: { ...draft, settings: replaced }, secrets }
}
