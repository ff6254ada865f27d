import { attempt } from '#shared/errors.ts'
import type { Keychain } from '../../auth/keychain.ts'

interface Swap {
  owner: string
  secrets: Record<string, string>
  /** Whether the owner's other secrets are removed. */
  exclusive?: boolean
}

/** Puts secrets into the keychain, then runs `save`. After a failure, the keychain holds the old ones again. */
export async function swapSecrets(
  keychain: Keychain,
  swaps: readonly Swap[],
  save: () => Promise<void>,
): Promise<void> {
  const put = (owner: string, name: string, value: string | undefined): Promise<void> =>
    value === undefined ? keychain.remove(owner, name) : keychain.set(owner, name, value)
  const undo: (() => Promise<void>)[] = []
  try {
    for (const { owner, secrets, exclusive } of swaps) {
      // Reading may make a locked keychain ask for its password.
      if (!exclusive && Object.keys(secrets).length === 0) continue
      const old = await keychain.read(owner)
      for (const name of Object.keys({ ...(exclusive && old), ...secrets })) {
        await put(owner, name, secrets[name])
        undo.push(() => put(owner, name, old[name]))
      }
    }
    await save()
  } catch (error) {
    for (const step of undo) await attempt(step)
    throw error
  }
}
