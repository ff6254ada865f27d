import { attempt } from '#shared/errors.ts'
import type { Credential } from './credential.ts'
import { discover } from './discovery.ts'
import { isForeign } from './issuer.ts'
import type { Login } from './login.ts'
import type { Parts } from './parts.ts'
import { TokenEndpoint } from './token-endpoint.ts'

/** The tokens leave the disk first, so that a server that cannot be reached keeps nobody signed in. */
export async function signOut(parts: Parts, login: Login): Promise<{ revoked: boolean }> {
  const { file, clients, refusals } = parts
  // Under this lock no refresh is about to replace the tokens that get revoked.
  const credential = await file.withRefreshLock(login, async () => {
    // A malformed entry cannot be revoked, but the user may still be rid of it.
    const saved = await attempt(() => file.readLocked(login))
    await file.remove(login)
    return saved.ok ? saved.value : undefined
  })
  const revoked = await attempt(() => credential !== undefined && revoke(parts, login, credential))
  if (credential) await clients.discard(login, credential)
  await refusals.clear(login.name)
  return { revoked: revoked.ok && revoked.value }
}

async function revoke(
  { fetch, clients, challenges }: Parts,
  login: Login,
  credential: Credential,
): Promise<boolean> {
  const authority = await discover(fetch, login, await challenges.latest(login))
  if (isForeign(authority, credential.issuer)) return false
  return new TokenEndpoint(fetch, authority, await clients.of(login, credential)).revoke(credential)
}
