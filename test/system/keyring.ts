import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa, type Options } from 'execa'
import { expect, onTestFinished, vi } from 'vitest'
import type { Homes } from '../../src/main/storage/homes.ts'

export interface Keyring {
  address: string
  lock: () => Promise<unknown>
  /** The object paths of the secrets that it holds. */
  items: () => Promise<string[]>
}

/** Starts GNOME Keyring on a bus of its own, and points this process at it for the length of the test. */
export async function startKeyring({ user }: Homes): Promise<Keyring> {
  const runtime = join(user, 'runtime')
  const address = `unix:path=${join(runtime, 'bus')}`
  const env = {
    PATH: process.env.PATH,
    HOME: user,
    XDG_RUNTIME_DIR: runtime,
    DBUS_SESSION_BUS_ADDRESS: address,
  }
  const start = (program: string, args: string[], input?: Options['input']): void => {
    const daemon = execa(program, args, { env, extendEnv: false, input, reject: false })
    onTestFinished(async () => {
      daemon.kill()
      await daemon
    })
  }
  const send = async (method: string, ...args: string[]): Promise<string> => {
    const service = ['--print-reply', '--dest=org.freedesktop.secrets', '/org/freedesktop/secrets']
    return (
      await execa('dbus-send', [...service, `org.freedesktop.Secret.Service.${method}`, ...args], { env })
    ).stdout
  }

  // Unlike the stock configuration, this one starts no service by itself, and so no password prompt.
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>'
  const config = join(runtime, 'bus.conf')
  await mkdir(runtime, { mode: 0o700 })
  await writeFile(
    config,
    `<busconfig><listen>${address}</listen><policy context="default">${policy}</policy></busconfig>`,
  )
  start('dbus-daemon', ['--nofork', `--config-file=${config}`])
  await expect.poll(() => send('ReadAlias').catch(String)).toContain('ServiceUnknown')
  start('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], 'password')
  await expect.poll(() => send('ReadAlias', 'string:default')).toContain('collection/login')

  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', address)
  onTestFinished(() => void vi.unstubAllEnvs())
  return {
    address,
    items: async () =>
      (await send('SearchItems', 'dict:string:string:')).match(/collection\/login\/\d+/g) ?? [],
    lock: () => send('Lock', 'array:objpath:/org/freedesktop/secrets/collection/login'),
  }
}
