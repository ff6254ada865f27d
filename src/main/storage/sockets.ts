import { lstat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { errorCode, ifMissing } from './files.ts'
import { sha256 } from './hash.ts'
import type { Homes } from './homes.ts'

const longestSocketPath = 100

/** `host` takes the user's commands, and `gateway` speaks MCP to agents. */
export type SocketName = 'host' | 'gateway'

/** Where the host of these homes listens: in a folder that only the user can enter. */
export async function socketAddress(homes: Homes, name: SocketName): Promise<string> {
  const id = `${sha256(homes.gatehouse).slice(0, 16)}-${name}`
  if (process.platform === 'win32') return String.raw`\\.\pipe\gatehouse-${id}`
  const beside = join(homes.gatehouse, 'run', `${name}.sock`)
  const address =
    Buffer.byteLength(beside) <= longestSocketPath
      ? beside
      : `/tmp/gatehouse-${process.getuid?.()}/${id}.sock`
  const folder = await lstat(dirname(address)).catch(ifMissing)
  if (folder && (!folder.isDirectory() || folder.uid !== process.getuid?.() || (folder.mode & 0o077) !== 0)) {
    throw new GatehouseError(
      'refused',
      msg('{address} is not a folder of yours alone.', { address: dirname(address) }),
      'Remove it, or run chmod 700 on it.',
    )
  }
  return address
}

export function meansNobodyListens(error: unknown): boolean {
  return ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTDIR', 'EPIPE'].includes(String(errorCode(error)))
}
