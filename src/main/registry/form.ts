import { ownValue } from '#shared/collections.ts'
import { isSecretName } from '../config/masking.ts'
import { freeName } from '../config/names.ts'
import type { Declared } from './entry.ts'
import { type Argument, type Field, keysIn, type Template } from './way.ts'

const placeholder = /\$?\{([A-Za-z_][\w.-]*)\}/
const formats: Record<string, Field['format']> = { number: 'number', boolean: 'boolean', filepath: 'path' }
/** What follows a word such as "token" in the name of something that is not one. */
const aboutSecret = /(?:ur[il]s?|path|file|dir|ids?|type|mode|method|name|port|host|scopes?|header|enabled)$/i

/** Collects the inputs of one way, while it turns what the entry declares into templates. */
export class Form {
  readonly #inputs = new Map<string, Field>()
  /** What a URL's placeholders may name: an argument, its hint or a variable. */
  readonly #named = new Map<string, Template>()
  readonly #transport: string

  constructor(transport: string) {
    this.#transport = transport
  }

  /** Those that these templates use. */
  inputsOf(templates: readonly (Template | undefined)[]): Field[] {
    const used = new Set(templates.flatMap((template) => keysIn(template)))
    return [...this.#inputs.values()].filter(({ key }) => used.has(key))
  }

  argument(declared: Declared, isForRunner: boolean): Argument {
    const { type, name, valueHint, value, format, description, isSecret, choices } = declared
    if (type === 'positional' || !name)
      return { value: this.#template(valueHint ?? name ?? 'argument', declared) }
    // Some publishers leave out the dashes, which the schema wants.
    const flag = name.startsWith('-') ? name : `--${name}`
    const isUntyped = (value ?? declared.default ?? format ?? valueHint ?? choices) === undefined && !isSecret
    const choosesTransport = flag.startsWith('--') && `-${this.#transport}`.endsWith(flag.slice(1))
    if (value === '' || (isUntyped && (isForRunner || !description || choosesTransport))) return { flag }
    const template = this.#template(flag.replace(/^-+|=$/g, ''), declared)
    // A flag that is on by default can only be turned off with a value.
    const isSwitch =
      value === undefined && (isUntyped || (format === 'boolean' && declared.default !== 'true'))
    return { flag, value: template, isSwitch }
  }

  pairs(list: readonly Declared[], areVariables: boolean): Record<string, Template> {
    return Object.fromEntries(
      list.flatMap(({ name, ...declared }) => {
        const variable = areVariables && /^[A-Za-z_]\w*$/.test(name ?? '') ? name : undefined
        return name ? [[name, this.#template(name, declared, variable)]] : []
      }),
    )
  }

  /** No part of an address can be left out. */
  url(written: string, variables: Declared['variables']): Template {
    const template = this.#split(written, (key) => this.#named.get(key) ?? this.#variable(key, { variables }))
    for (const input of this.inputsOf([template])) input.required = true
    return template
  }

  #template(name: string, declared: Declared, variable?: string): Template {
    const { value, valueHint } = declared
    // `<your-key>` is a publisher's way of asking for a value.
    const isExample = value !== undefined && /^<[^<>]+>$/.test(value)
    const ask = (): Template => {
      const key = freeName(name, (each) => this.#inputs.has(each))
      this.#add(key, isExample ? { ...declared, isRequired: true, placeholder: value } : declared, variable)
      return [{ key }]
    }
    const template =
      value === undefined || isExample ? ask() : this.#split(value, (key) => this.#variable(key, declared))
    for (const each of [name, declared.name, valueHint]) if (each) this.#named.set(each, template)
    return template
  }

  /** One that the entry forgot to declare takes after the value that it stands in. */
  #variable(key: string, { variables = {}, ...outer }: Declared): Template {
    const own = ownValue(variables, key)
    if (own?.value !== undefined) return [own.value]
    this.#add(key, {
      ...own,
      description: own?.description ?? outer.description,
      isRequired: own?.isRequired || outer.isRequired,
      isSecret: own?.isSecret ?? outer.isSecret,
      isRepeated: outer.isRepeated,
    })
    return [{ key }]
  }

  #split(text: string, blank: (key: string) => Template): Template {
    return text.split(placeholder).flatMap((part, at) => (at % 2 === 1 ? blank(part) : part || []))
  }

  #add(key: string, declared: Declared, variable?: string): void {
    const { description, isRequired = false, isRepeated, placeholder: example } = declared
    const format = formats[declared.format ?? '']
    const choices = declared.choices?.length ? declared.choices : undefined
    const written = placeholder.test(declared.default ?? '') ? undefined : declared.default || undefined
    // An option that chooses the transport has to agree with the way.
    const fallback = written && choices?.includes(this.#transport) ? this.#transport : written
    const looksSecret = !format && !choices && !fallback && isSecretName(key) && !aboutSecret.test(key)
    const known = this.#inputs.get(key)
    this.#inputs.set(key, {
      key,
      default: fallback,
      description,
      example,
      format,
      choices,
      repeated: isRepeated,
      variable,
      ...known,
      required: isRequired || known?.required === true,
      secret: (declared.isSecret ?? looksSecret) || known?.secret === true,
    })
  }
}
