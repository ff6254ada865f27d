import { basename, sep } from 'node:path'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { escapeDollars } from '../../config/variables.ts'
import type { VariableSyntax } from './dialect.ts'

type Reading = Parameters<VariableSyntax>[1]

/** Gives our form of one of the agent's references, or nothing where the agent would leave it as it stands. */
type Translate = (reference: string, reading: Reading) => string | undefined

const variableName = /^[A-Za-z_]\w*$/
const braced = /^\$\{[A-Za-z_]\w*(?::-[^}]*)?\}$/
const assignment = /(?:^|[\s;&|(])([A-Za-z_]\w*)=/g
const valueEndingStatement = /^(?:"[^"]*"|'[^']*'|[^\s;&]*) ?(?:;|&&|\n)/
const longestAssignedValue = 500
const declaration = /\b(?:export|for|read(?: -r)?) ([A-Za-z_]\w*)/g
const inputsSchema = z.array(z.looseObject({ id: z.string(), default: z.unknown().optional() })).catch([])

/**
 * A dollar sign that is no part of a reference is escaped. A candidate ends at the next `{`, so that a text
 * of many that are never closed is read once.
 */
function syntax(translate: Translate): VariableSyntax {
  return (written, reading) =>
    written.replace(/\$\{[^{}]*\}|\$[A-Za-z_]\w*|\{env:\w+\}|\$(?=[${])/g, (candidate: string) => {
      return translate(candidate, reading) ?? escapeDollars(candidate)
    })
}

/** The names in a script's `NAME=value;`, `export NAME=value`, `for NAME in` and `read NAME`. */
function assignedIn(script: string): Set<string | undefined> {
  const statements = [...script.matchAll(assignment)].filter(({ index, 0: start }) => {
    const value = index + start.length
    return valueEndingStatement.test(script.slice(value, value + longestAssignedValue))
  })
  return new Set([...statements, ...script.matchAll(declaration)].map(([, name]) => name))
}

/** Codex and Claude Desktop pass every text on as it stands. */
export const noVariables = syntax(() => undefined)

/** Grok's syntax is ours. */
export const ourVariables: VariableSyntax = (written) => written

/** Claude Code expands `${NAME}` and `${NAME:-fallback}`. */
export const bracedVariables = syntax((reference) => (braced.test(reference) ? reference : undefined))

/** Gemini CLI also expands `$NAME`, and has no escape. */
export const shellVariables = syntax((reference) =>
  braced.test(reference) || /^\$\w/.test(reference) ? reference : undefined,
)

/** Cursor and VS Code expand `${env:NAME}`, and names of their own. */
export const editorVariables = syntax(editorReference)

/**
 * A README rarely says which agent it is written for, so every agent's references count. `$NAME` does only where it
 * looks like one, since a password may hold a dollar sign.
 */
export const anyVariables: VariableSyntax = (written, reading) => {
  const bare = new Set(written.includes('$$') ? [] : written.match(/(?<![^\s=:/"'])\$[A-Z_][A-Z\d_]*\b/g))
  const assigned = assignedIn(written)
  const [fromFile] = /\{file:[^{}]*\}/.exec(written) ?? []
  if (fromFile) throw needsEditor(fromFile)
  return syntax((reference) => {
    // This is OpenCode's form.
    if (reference.startsWith('{')) return `\${${reference.slice('{env:'.length)}`
    // One that the entry sets itself is for the server's own shell or bridge to fill in.
    const name = reference.replace(/[${}]/g, '')
    if (reading.ownVariables?.includes(name) || assigned.has(name)) return undefined
    if (bare.has(reference))
      reading.note(msg('`{reference}` is read as a variable, which Gatehouse fills in.', { reference }))
    const plain = bare.has(reference) || braced.test(reference)
    return editorReference(reference, reading) ?? (plain ? reference : undefined)
  })(written, reading)
}

function editorReference(reference: string, reading: Reading): string | undefined {
  if (!reference.startsWith('${')) return undefined
  const name = reference.slice(2, -1)
  if (name === 'userHome') return writtenOut(reference, reading.home, reading)
  if (name === 'pathSeparator' || name === '/') return writtenOut(reference, sep, reading)
  if (name.startsWith('env:')) return environmentVariable(name.slice('env:'.length), reference, reading)
  if (name.startsWith('input:')) return input(name.slice('input:'.length), reading)
  if (name === 'workspaceFolder' || name === 'workspaceRoot' || name === 'cwd') return projectFolder(reading)
  if (name === 'workspaceFolderBasename' && reading.project) return escapeDollars(basename(reading.project))
  if (/^(workspace|config:|command:|extensionInstallFolder:|(file|relativeFile|execPath)$)/.test(name))
    throw needsEditor(reference)
  return undefined
}

function writtenOut(reference: string, value: string, { note }: Reading): string {
  note(msg('`{reference}` is written out as `{value}`.', { reference, value }))
  return escapeDollars(value)
}

function environmentVariable(name: string, reference: string, { note }: Reading): string {
  if (!variableName.test(name) && !braced.test(`\${${name}}`)) throw needsEditor(reference)
  note(msg('`{reference}` becomes the variable `{name}`, which needs a value.', { reference, name }))
  return `\${${name}}`
}

/** What the editor would have asked for becomes a variable. */
function input(id: string, { inputs, note }: Reading): string {
  const name = id
    .replace(/\W/g, '_')
    .replace(/^(?=\d|$)/, '_')
    .toUpperCase()
  note(msg('The editor asks for `{id}`. Here it is the variable `{name}`.', { id, name }))
  const fallback = inputsSchema.parse(inputs).find((each) => each.id === id)?.default
  return typeof fallback === 'string' && /^[^$}]+$/.test(fallback)
    ? `\${${name}:-${fallback}}`
    : `\${${name}}`
}

function projectFolder({ project, note }: Reading): string {
  if (project) return escapeDollars(project)
  note(
    msg('The editor’s folder becomes `{name}`: the trusted project that a caller works in.', { name: 'PWD' }),
  )
  return '${PWD}'
}

function needsEditor(reference: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('It uses {what}, which only the editor can fill in.', { what: `\`${reference}\`` }),
    'Add it by hand, with the values written out.',
  )
}
