import { isAbsolute, join } from 'node:path'
import { ownValue } from '#shared/collections.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { followEnabled, followRights, followSwitches } from './follow.ts'
import { isSameSource, type PluginEntry, sorted } from './format.ts'
import { type Sides, Step } from './step.ts'

/**
 * `off` is the file's list, whose names are those of the file's version. With `onlyOff`, all that is off now came from
 * the file, and the rest goes on. Without it, the user's switches stay, as through any update. `options` are those to set.
 */
export type PluginStep = Step<PluginEntry & { onlyOff?: boolean }>

type Options = Record<string, string>

export function planPlugin(id: string, want: PluginEntry, { present, origins }: Sides): PluginStep {
  const step: PluginStep = new Step('plugin', id, { ...want }, origins)
  const { target } = step
  const found = ownValue(present.setup.plugins, id)
  const have: PluginEntry = found ?? { source: want.source, digest: '', enabled: false, trusted: false }
  const files = { source: placeOf(want) }
  const isOther = have.digest !== want.digest || have.commit !== want.commit
  if (!found) step.change('files', want.source, msg('Install it from {source}.', files))
  else if (isOther && !isSameSource(have, want) && !step.cameFromFile('files', have.source)) {
    // Code from elsewhere would get this one's secrets and data, now or with its next update.
    step.kept.push(msg('Yours comes from {source}.', { source: have.source }))
    return step
  } else if (isOther || present.damaged.has(id))
    step.change('files', want.source, msg('Replace the version that you have with {source}.', files))

  followSwitches(step, 'off', have.off, want.off, isOff)
  target.onlyOff = step.cameFromFile('off', sorted(have.off))
  target.rights = followRights(step, have.rights, want.rights)
  target.options = followOptions(step, have.options ?? {}, want.options ?? {})

  if (want.trusted !== false && have.trusted === false) step.change('trusted', true, msg('Trust it.'))
  if (want.trusted === false && have.trusted !== false) step.kept.push(msg('You have trusted it.'))
  target.trusted = want.trusted !== false || have.trusted !== false
  followEnabled(step, have, want)
  return step
}

/** As `plugin install` would take it, but for the shortened commit. */
function placeOf({ source, commit, path }: PluginEntry): string {
  if (isAbsolute(source)) return join(source, path ?? '')
  return `${source}@${commit?.slice(0, 12)}${path ? `#${path}` : ''}`
}

function isOff(list: string[] | undefined, item: string): boolean {
  return list !== undefined && (list.includes(item) || list.includes(item.split(':')[0] ?? ''))
}

export function optionAspect(key: string): string {
  return `option ${key}`
}

/** Returns the options to set. */
function followOptions(step: PluginStep, have: Options, want: Options): Options {
  const changed = Object.entries(want).filter(([key, value]) => {
    const before = ownValue(have, key)
    const after = step.follow({
      aspect: optionAspect(key),
      have: before,
      want: value,
      overrules: before !== undefined,
      change: msg('Set `{key}` to `{value}`.', { key, value }),
      kept: msg('You have given `{key}` another value.', { key }),
    })
    return after !== before
  })
  for (const key of Object.keys(have))
    if (!Object.hasOwn(want, key)) step.kept.push(msg('You have also set `{key}`.', { key }))
  return Object.fromEntries(changed)
}
