import { GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { sha256 } from '../storage/hash.ts'

const longestServerId = 40
const serverIdForm = /^(?!.*__)[A-Za-z_][\w-]*(?<!_)$/

/** For a name the user chooses now. `server__tool` has to split one way only. */
export function checkServerName(name: string): void {
  const refuse = (cause: Translatable): never => {
    throw new GatehouseError(
      'usage',
      msg('`{name}` cannot name a server: {cause}.', { name, cause }),
      msg('Try `{name}`.', { name: plainName(name) || 'server' }),
    )
  }
  if (!/^[\w-]+$/.test(name)) refuse(msg('a name is made of letters, digits, `-` and `_`'))
  if (name.includes('__') || name.endsWith('_'))
    refuse(msg('`__` separates a server from its tools, so a name cannot hold it or end in `_`'))
}

/** The name itself where it can be the first half of a tool's id, and otherwise an alias that depends on nothing else. */
export function serverId(name: string): string {
  if (serverIdForm.test(name) && name.length <= longestServerId) return name
  return alias(name, longestServerId, 'server').replace(/^(?=\d)/, 's')
}

/** Readable, and told apart from every other name by a hash of the original. */
export function alias(name: string, maxLength: number, fallback: string): string {
  const hash = sha256(name).slice(0, 6)
  const readable = plainName(plainName(name).slice(0, maxLength - hash.length - 2))
  return `${readable || fallback}-${hash}`
}

/** The nearest name made of ASCII letters, digits and single separators. May be empty. */
export function plainName(name: string): string {
  // Marks go before normalizing as well, which sorts a run of them in quadratic time.
  return name
    .replace(/\p{M}/gu, '')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w-]+/g, '-')
    .replace(/_{2,}/g, '_')
    .replace(/^[_-]+|(?<![_-])[_-]+$/g, '')
}

/** `name`, or the first of `name-2`, `name-3` and so on that is not taken. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let free = name
  for (let number = 2; isTaken(free); number++) free = `${name}-${number}`
  return free
}
