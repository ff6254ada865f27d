import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import type { ServerSettings } from '#shared/servers.ts'
import { definitionMasker, maskText, writtenSecretsOf } from './masking.ts'
import { valueStamp } from './settings-changes.ts'
import { mapValues } from './variables.ts'

/**
 * `label` is what stands before the text in a command line or a request: a flag, or the name of a variable.
 * `isListed` says that it shares its `place` with others, among which it can move.
 */
type MapText = (text: string, label: string, place: Translatable, isListed?: boolean) => string

/** A server's settings for the form, which must never receive a secret. */
export function maskSettings(settings: ServerSettings): ServerSettings {
  return mapSettings(settings, formMaskerFor(settings))
}

/** Puts back the secrets that the form left untouched. One that was only partly deleted is refused. */
export function unmaskSettings(edited: ServerSettings, saved: ServerSettings): ServerSettings {
  const mask = formMaskerFor(saved)
  const keyOf = (masked: string, place: Translatable): string => JSON.stringify([place, masked])
  const originals = new Map<string, string>()
  const hiding = new Set<string>()
  mapSettings(saved, (text, label, place, isListed) => {
    const masked = mask(text, label, place, isListed)
    originals.set(keyOf(masked, place), text)
    if (masked !== text) hiding.add(JSON.stringify(place))
    return text
  })
  const dot = maskText.charAt(0)
  return mapSettings(edited, (text, _label, place) => {
    if (!text.includes(dot)) return text
    const original = originals.get(keyOf(text, place))
    if (original !== undefined) return original
    // Elsewhere a single dot may be the user's own.
    if (!hiding.has(JSON.stringify(place)) && !text.includes(dot + dot)) return text
    throw new GatehouseError(
      'usage',
      msg('The {place} was changed, but still holds a hidden value.', { place }),
      'Type that value again.',
    )
  })
}

export function mapSettings(settings: ServerSettings, map: MapText): ServerSettings {
  const { command, args, env, url, headers } = settings
  return {
    ...settings,
    command: command && map(command, '', msg('command')),
    args: args?.map((arg, at) => map(arg, `${args[at - 1] ?? ''} `, msg('argument'), true)),
    env: env && mapValues(env, (value, name) => map(value, `${name}=`, msg('variable {name}', { name }))),
    url: url && map(url, '', verbatim('URL')),
    headers:
      headers && mapValues(headers, (value, name) => map(value, `${name}: `, msg('header {name}', { name }))),
  }
}

/** In a list, neither its row nor its neighbours say which secret a mask hides, so a tag among the dots does. */
function formMaskerFor(settings: ServerSettings): MapText {
  const mask = maskerFor(settings)
  const dots = maskText.slice(0, maskText.length / 2)
  return (text, label, _place, isListed) => {
    const masked = mask(text, label)
    if (!isListed || masked === text) return masked
    return masked.replace(maskText, dots + valueStamp(text).slice(0, 4) + dots)
  }
}

/** An entry that is broken, or has both a command and a URL, may have secrets in either half. */
function maskerFor(settings: ServerSettings): ReturnType<typeof definitionMasker> {
  const { command = '', args = [], env = {}, url = '', headers = {} } = settings
  return definitionMasker([
    ...writtenSecretsOf({ transport: 'stdio', command, args: [...command.split(' '), ...args], env }),
    ...writtenSecretsOf({ transport: 'http', url, headers, oauth: {} }),
  ])
}
