import { sep } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { mapValues } from '../config/variables.ts'
import { isTable, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'

export function wholeSeconds(time: unknown, perSecond: number): number | undefined {
  return typeof time === 'number' && time > 0 ? Math.ceil(time / perSecond) : undefined
}

/** We keep only the tools that are off, so a server would arrive with all that such a list withholds. */
export function refuseAllowList(written: Table, key: string): void {
  if (!Array.isArray(written[key])) return
  throw new GatehouseError(
    'refused',
    msg('It is limited to the tools in `{key}`, and would have all of its tools here.', { key }),
    'Add it by hand, and switch off the others.',
  )
}

/** Rewrites the variables of VS Code and Cursor as ours. What the editor would have asked for becomes a variable. */
export function fromEditor(written: Table, homes: Homes): Table {
  if (written.envFile !== undefined) throw needsEditor('`envFile`')
  const known: Table = { userHome: homes.user, pathSeparator: sep, '/': sep }
  const replace = (reference: string, name: string): string => {
    if (!reference.endsWith('}')) return reference
    if (name.startsWith('env:')) return `\${${name.slice('env:'.length)}}`
    if (name.startsWith('input:'))
      return `\${${name
        .slice('input:'.length)
        .replace(/\W/g, '_')
        .replace(/^(?=\d)/, '_')
        .toUpperCase()}}`
    if (/^(workspace|config:|command:)/.test(name)) throw needsEditor(`\`${reference}\``)
    return Object.hasOwn(known, name) ? String(known[name]) : reference
  }
  const rewrite = (value: unknown): unknown => {
    if (typeof value === 'string') return value.replace(/\$\{([^}]+)\}?/g, replace)
    if (Array.isArray(value)) return value.map(rewrite)
    return isTable(value) ? mapValues(value, rewrite) : value
  }
  return mapValues(written, rewrite)
}

function needsEditor(what: string): GatehouseError {
  return new GatehouseError(
    'refused',
    msg('It uses {what}, which only the editor can fill in.', { what }),
    'Add it by hand, with the values written out.',
  )
}
