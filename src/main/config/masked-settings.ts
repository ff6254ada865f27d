import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import { type ServerDraft, serverDraftSchema } from '#shared/servers.ts'
import { masker, maskText, writtenSecretsOf } from './masking.ts'
import { type Endpoint, serverEntrySchema } from './server-definition.ts'
import { mapValues } from './variables.ts'

type Settings = ServerDraft['settings']

/** A server's settings for the form, which must never receive a secret. */
export function maskSettings(written: unknown, endpoint: Endpoint): Settings {
  return mapSettings(settingsOf(written), masker(writtenSecretsOf(endpoint)))
}

/** Puts back the secrets that the form left untouched. */
export function unmaskSettings(edited: Settings, written: unknown, endpoint: Endpoint): Settings {
  const mask = masker(writtenSecretsOf(endpoint))
  const keyOf = (masked: string, place: Translatable): string => JSON.stringify([place, masked])
  const originals = new Map<string, { texts: string[]; used: number }>()
  mapSettings(settingsOf(written), (text, place) => {
    const key = keyOf(mask(text), place)
    const alike = originals.get(key) ?? { texts: [], used: 0 }
    alike.texts.push(text)
    originals.set(key, alike)
    return text
  })
  return mapSettings(edited, (text, place) => {
    if (!text.includes(maskText)) return text
    const alike = originals.get(keyOf(text, place))
    const original = alike?.texts[alike.used++]
    if (original !== undefined) return original
    throw new GatehouseError(
      'usage',
      msg('The {place} was changed, but still holds a hidden value.', { place }),
      'Type that value again.',
    )
  })
}

export function settingsOf(written: unknown): Settings {
  const entry = serverEntrySchema.parse(written)
  return serverDraftSchema.shape.settings.parse({
    ...entry,
    url: entry.url ?? entry.urlTemplate ?? entry.url_template,
  })
}

export function mapSettings(
  settings: Settings,
  map: (text: string, place: Translatable) => string,
): Settings {
  const { args, env, url, headers } = settings
  return {
    ...settings,
    args: args?.map((arg) => map(arg, msg('argument'))),
    env: env && mapValues(env, (value, name) => map(value, msg('variable {name}', { name }))),
    url: url && map(url, verbatim('URL')),
    headers: headers && mapValues(headers, (value, name) => map(value, msg('header {name}', { name }))),
  }
}
