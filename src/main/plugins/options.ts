import { join } from 'node:path'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { PluginOption } from '#shared/plugins.ts'
import { isSecretName } from '../config/masking.ts'
import { type Variables, variablesIn } from '../config/variables.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import type { PluginFiles } from './plugin.ts'

const prefix = 'user_config.'
const environmentPrefix = 'CLAUDE_PLUGIN_OPTION_'
const schema = z.object({ plugins: z.record(z.string(), z.record(z.string(), z.string())).default({}) })

/** The values that are not sensitive, by plugin key. */
export function optionStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'plugin-options.json'), schema)
}

/** How a plugin's config refers to an option. */
export function optionVariable(key: string): string {
  return prefix + key
}

/** Where there is no keychain, a sensitive value comes from here. Claude Code uses the same name. */
export function optionEnvironmentName(key: string): string {
  return environmentPrefix + key.toUpperCase()
}

/** The only variables that matter to `optionsOf`. */
export function optionEnvironment(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith(environmentPrefix)))
}

export interface Answers {
  values: Readonly<Record<string, string>>
  /** The names of the plugin's keychain entries. */
  kept: readonly string[]
  env: Variables
}

/** What the manifest asks for, and what the plugin's commands read without asking. */
export function optionsOf(files: PluginFiles, { values, kept, env }: Answers): PluginOption[] {
  const declared = files.options
  const read = files.parts
    .flatMap(({ component }) => variablesIn(component.runs ?? ''))
    .flatMap((variable) => (variable.startsWith(prefix) ? variable.slice(prefix.length) : []))
  return [...new Set([...Object.keys(declared), ...read])].map((key) => {
    const {
      title = key,
      description,
      type = 'string',
      required,
      default: fallback,
      min,
      max,
      sensitive: marked,
    } = declared[key] ?? { required: true, sensitive: isSecretName(key) }
    const inKeychain = kept.includes(optionVariable(key))
    // A value that is in the keychain is the one that servers get, and has to be changed there.
    const sensitive = marked ?? inKeychain
    const inEnvironment = Boolean(env[optionEnvironmentName(key)])
    const value = sensitive ? undefined : (values[key] ?? (inEnvironment ? undefined : fallback))
    const isSet = (value ?? fallback) !== undefined || inKeychain || inEnvironment
    const described = {
      key,
      title,
      description,
      type,
      required: required ?? false,
      default: fallback,
      min,
      max,
    }
    const fromVariable =
      inEnvironment && !inKeychain && value === undefined ? optionEnvironmentName(key) : undefined
    return { ...described, sensitive, isSet, value, inKeychain: inKeychain || undefined, fromVariable }
  })
}

export function checkOption({ title, type, min, max }: PluginOption, value: string): void {
  if (type === 'number' && !(value.trim() && Number.isFinite(Number(value))))
    throw new GatehouseError('usage', msg('{title} should be a number.', { title }))
  if (type === 'number' && min !== undefined && Number(value) < min)
    throw new GatehouseError('usage', msg('{title} should be at least {min}.', { title, min }))
  if (type === 'number' && max !== undefined && Number(value) > max)
    throw new GatehouseError('usage', msg('{title} should be at most {max}.', { title, max }))
  if (type === 'boolean' && value !== 'true' && value !== 'false')
    throw new GatehouseError('usage', msg('{title} should be true or false.', { title }))
}
