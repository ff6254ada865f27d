import { createProblem, type Problem } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import type { InstallRequest, Via, WayInput } from '#shared/packages.ts'
import { escapeDollars } from '../config/variables.ts'

/** Text as it is, the value of an input, or a variable that is filled in at each start. */
type Piece = string | { key: string } | { variable: string }
export type Template = Piece[]

/** `flag`, `value` or both. It is left out whole where an input that it needs has no value. */
export interface Argument {
  flag?: string
  value?: Template
  /** The entry does not say whether its flag takes a value: `true` gives the flag alone, and `false` nothing. */
  isSwitch?: boolean
  needs?: Template
}

export interface Field extends WayInput {
  /** The variable that holds it, where the server itself reads one. */
  variable?: string
}

/** One way to run a server, with blanks for its inputs. */
export interface Way {
  via: Via
  target: string
  transport: string
  problem?: Translatable
  notes: Translatable[]
  inputs: Field[]
  package?: { name: string; version: string; bin?: string; sha256?: string; platform?: string }
  /** The argument that names its version, for a package that another program fetches. */
  reference?: string
  command?: Template
  args: Argument[]
  env: Record<string, Template>
  url?: Template
  headers: Record<string, Template>
}

export type Answers = Pick<InstallRequest, 'values' | 'fromEnvironment'>

export interface Filled {
  /** As a config file has them: a `$` of anyone's text is escaped. */
  settings: {
    command?: string
    args: string[]
    env: Record<string, string>
    url?: string
    headers: Record<string, string>
  }
  /** For the keychain, by variable. */
  secrets: Record<string, string>
  missing: Field[]
  invalid: Problem | undefined
}

export function keysIn(template: Template = []): string[] {
  return template.flatMap((piece) => (typeof piece === 'object' && 'key' in piece ? piece.key : []))
}

/** The text of a template without blanks. */
export function constantOf(template: Template | undefined): string | undefined {
  return template?.every((piece) => typeof piece === 'string') ? template.join('') : undefined
}

/** Fills in a way. A required input without a value shows as `<key>`, or as its variable if it is a secret. */
export function fillWay(way: Way, server: string, answers: Answers): Filled {
  const given = new Map(Object.entries(answers.values ?? {}))
  const texts = new Map<string, { values: string[]; isVariable: boolean }>()
  const secrets: Filled['secrets'] = {}
  const variables = new Set<string>()
  const missing: Field[] = []
  let invalid: Problem | undefined
  for (const input of way.inputs) {
    const { key, secret, required } = input
    const typed = given.get(key)?.filter(Boolean)
    const values = typed ?? input.defaults ?? (input.default ? [input.default] : [])
    const isOutside = secret && answers.fromEnvironment?.includes(key)
    const isMissing = required && values.length === 0 && !isOutside
    if (isMissing) missing.push(input)
    invalid ??= whyInvalid(input, typed ?? [])
    if (secret && (typed?.length || isOutside || isMissing)) {
      let variable = input.variable ?? variableFor(server, key)
      while (variables.has(variable)) variable += '_'
      variables.add(variable)
      if (typed?.[0] && !isOutside) secrets[variable] = typed[0]
      texts.set(key, { values: [`\${${variable}}`], isVariable: true })
    } else texts.set(key, { values: isMissing ? [`<${key}>`] : values, isVariable: false })
  }

  /** One text for each value of a repeated input, and none if an input has no value. */
  const fill = (template: Template, encode = (value: string, _before: string) => value): string[] =>
    template.reduce<string[]>(
      (heads, piece) =>
        heads.flatMap((head) => {
          if (typeof piece === 'string') return head + escapeDollars(piece)
          if ('variable' in piece) return `${head}\${${piece.variable}}`
          const { values = [], isVariable } = texts.get(piece.key) ?? {}
          return values.map((value) => head + (isVariable ? value : escapeDollars(encode(value, head))))
        }),
      [''],
    )
  const table = (templates: Record<string, Template>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(templates).flatMap(([name, template]) => {
        const values = fill(template)
        return values.length > 0 ? [[name, values.join(',')]] : []
      }),
    )
  const args = way.args.flatMap(({ flag, value, isSwitch, needs = [] }) => {
    const name = flag === undefined ? [] : [escapeDollars(flag)]
    if (fill(needs).length === 0) return []
    if (!value) return name
    return fill(value).flatMap((text) => {
      if (isSwitch && (text === 'true' || text === 'false')) return text === 'true' ? name : []
      return flag?.endsWith('=') ? name.join('') + text : [...name, text]
    })
  })
  const settings = {
    command: way.command && fill(way.command)[0],
    args,
    env: table(way.env),
    url: way.url && fill(way.url, encodeAfterHost)[0],
    headers: table(way.headers),
  }
  return { settings, secrets, missing, invalid }
}

/** Named after its server, so that an entry cannot choose one of the user's variables and be sent its value. */
function variableFor(server: string, key: string): string {
  return `MCP_${server}_${key}`.toUpperCase().replace(/[^A-Z\d]+/g, '_')
}

function encodeAfterHost(value: string, before: string): string {
  return /^\w+:\/\/[^/?]*[/?]/.test(before) && !/^<.*>$/.test(value) ? encodeURIComponent(value) : value
}

/** It never repeats a value, which may be a secret. */
function whyInvalid(input: Field, values: readonly string[]): Problem | undefined {
  const { key, format, choices, min = -Infinity, max = Infinity } = input
  const title = `\`${key}\``
  const fault = (message: Translatable): Problem => createProblem('usage', message)
  if (values.length > 1 && (!input.repeated || input.secret))
    return fault(msg('{title} takes one value.', { title }))
  for (const value of values) {
    if (value.includes('\0'))
      return fault(msg('{title} holds a character that no program can take.', { title }))
    if (choices && !choices.includes(value) && value !== input.default)
      return fault(msg('{title} should be one of {list}.', { title, list: choices.join(', ') }))
    if (choices) continue
    if (format === 'boolean' && value !== 'true' && value !== 'false')
      return fault(msg('{title} should be true or false.', { title }))
    if (format !== 'number') continue
    if (!value.trim() || !Number.isFinite(Number(value)))
      return fault(msg('{title} should be a number.', { title }))
    if (Number(value) < min) return fault(msg('{title} should be at least {min}.', { title, min }))
    if (Number(value) > max) return fault(msg('{title} should be at most {max}.', { title, max }))
  }
  return undefined
}
