import { msg } from '#shared/i18n/translatable.ts'
import { folderVariable } from '../config/variables.ts'
import type { Bundle } from '../manifest/bundle.ts'
import { type Argument, type Field, keysIn, type Template, type Way } from './way.ts'

const blank = /\$\{(__dirname|user_config\.[^{}]+)\}/
const formats = {
  number: 'number',
  boolean: 'boolean',
  directory: 'path',
  file: 'path',
  string: undefined,
} as const

/**
 * How a bundle's manifest has it run. `listed` is its way in a registry, whose inputs are often the manifest's
 * own under the names of their variables. Those are asked for once.
 */
export function bundleWay(bundle: Bundle, listed?: Way): Way {
  const { name, version, command, args, env, options } = bundle
  const aliases = new Map<string, string>()
  for (const [variable, written] of Object.entries(env)) {
    const [own, theirs] = [keysIn(toTemplate(written))[0], keysIn(listed?.env[variable])[0]]
    if (own && theirs) aliases.set(own, theirs)
  }
  const template = (text: string): Template => toTemplate(text, aliases)
  const parts = {
    command: template(command),
    args: [...toArguments(args, template), ...(listed?.args ?? [])],
    env: {
      ...listed?.env,
      ...Object.fromEntries(Object.entries(env).map(([key, text]) => [key, template(text)])),
    },
  }
  const inputs = new Map(listed?.inputs.map((input) => [input.key, input]))
  for (const [own, option] of Object.entries(options)) {
    const key = aliases.get(own) ?? own
    const defaults = [option.default ?? []].flat().map(String)
    const known = inputs.get(key)
    inputs.set(key, {
      ...known,
      key,
      title: option.title,
      description: option.description,
      required: option.required === true,
      secret: option.sensitive === true || known?.secret === true,
      default: defaults[0] || known?.default,
      defaults: defaults.length > 1 ? defaults : undefined,
      format: formats[option.type],
      min: option.min,
      max: option.max,
      repeated: option.multiple,
    })
  }
  const templates = [parts.command, ...parts.args.map(({ value }) => value), ...Object.values(parts.env)]
  const undeclared = templates.flatMap((each) => keysIn(each)).filter((key) => !inputs.has(key))
  for (const key of undeclared) inputs.set(key, { key, required: true, secret: false })
  const used = new Set(
    [...templates, listed?.url, ...Object.values(listed?.headers ?? {})].flatMap((each) => keysIn(each)),
  )
  return {
    via: 'mcpb',
    target: name,
    transport: 'stdio',
    headers: {},
    ...listed,
    ...parts,
    notes: [...(listed?.notes ?? []), ...(listed ? [] : [msg('Nothing proves who made this file.')])],
    inputs: [...inputs.values()].filter(({ key }: Field) => used.has(key)),
    package: { name, version },
  }
}

function toTemplate(text: string, aliases?: ReadonlyMap<string, string>): Template {
  return text.split(blank).flatMap((part, at): Template => {
    if (at % 2 === 0) return part ? [part] : []
    const key = part.replace('user_config.', '')
    return [part === folderVariable ? { variable: part } : { key: aliases?.get(key) ?? key }]
  })
}

/** A flag that is named like the option after it goes with that option, and so is left out with it. */
function toArguments(args: readonly string[], template: (text: string) => Template): Argument[] {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '')
  const isFlagOf = (flag = '', value = ''): boolean => {
    const key = /^\$\{user_config\.([^{}]+)\}$/.exec(value)?.[1]
    return key !== undefined && /^--[\w-]+$/.test(flag) && letters(key).includes(letters(flag))
  }
  return args.flatMap((arg, at): Argument[] => {
    if (!isFlagOf(arg, args[at + 1])) return [{ value: template(arg) }]
    return [{ flag: arg, needs: template(args[at + 1] ?? '') }]
  })
}
