import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { Authorizer } from '#main/auth/authorizer.ts'
import { CredentialFile, credentialsFile } from '#main/auth/credential-file.ts'
import type { Credential } from '#main/auth/credential.ts'
import { Keychain } from '#main/auth/keychain.ts'
import { keyOf, type Login } from '#main/auth/login.ts'
import { ifMissing, writeAtomically } from '#main/storage/files.ts'
import { findHomes, type Homes } from '#main/storage/homes.ts'
import { MockAuthority } from '../support/oauth-mock.ts'
import { visit } from '../support/oauth-provider.ts'
import { listenOnLoopback, type ProtectedServer, startProtectedServer } from '../support/oauth-resource.ts'

export interface World {
  homes: Homes
  authority: MockAuthority
  server: ProtectedServer
  login: Login
  authorizer: Authorizer
  credentials: CredentialFile
}

/** Stands for a computer without a keychain, and keeps the tests out of the developer's own. */
class NoKeychain extends Keychain {
  override set(): Promise<void> {
    return Promise.reject(new Error('There is no keychain.'))
  }
}

export function closing<T extends { close: () => Promise<void> }>(resource: T): T {
  onTestFinished(() => resource.close())
  return resource
}

export async function makeHomes(): Promise<Homes> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'gatehouse-auth-')))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  const homes = await findHomes({ HOME: folder })
  await mkdir(homes.grok)
  return homes
}

/** Each one knows only what is on disk, like a process that has just started. */
export function makeAuthorizer(
  homes: Homes,
  parts: Partial<ConstructorParameters<typeof Authorizer>[0]> = {},
): Authorizer {
  return closing(new Authorizer({ homes, fetch, keychain: new NoKeychain(homes), ...parts }))
}

export async function makeWorld(): Promise<World> {
  const homes = await makeHomes()
  const authority = closing(await new MockAuthority().start())
  const server = closing(await startProtectedServer(authority))
  return {
    homes,
    authority,
    server,
    login: { name: 'ledger', url: server.url },
    authorizer: makeAuthorizer(homes),
    credentials: new CredentialFile(homes),
  }
}

/** Signs in as a user who agrees to everything. Yields the addresses that the browser was opened at. */
export async function signIn({ authorizer, login }: Pick<World, 'authorizer' | 'login'>): Promise<URL[]> {
  const opened: URL[] = []
  const openBrowser = async (url: string): Promise<void> => {
    opened.push(new URL(url))
    await visit(url)
  }
  await authorizer.signIn(login, { openBrowser, signal: new AbortController().signal })
  return opened
}

/** Starts a sign-in, and stops at the point where the browser is open and the user has done nothing yet. */
export function beginSignIn(
  { authorizer, login }: Pick<World, 'authorizer' | 'login'>,
  signal = new AbortController().signal,
): Promise<{ url: URL; done: Promise<void> }> {
  return new Promise((resolve, reject) => {
    const done: Promise<void> = authorizer.signIn(login, {
      signal,
      openBrowser: async (url) => resolve({ url: new URL(url), done }),
    })
    done.then(() => reject(new Error('No browser was opened.')), reject)
  })
}

/** Saves a token that was issued `age` seconds ago, as Grok would. */
export async function plant(
  { homes, authority, login }: World,
  { age = 0, scope = 'ledger:read' } = {},
): Promise<Credential> {
  const credential = {
    client_id: 'grok',
    token_response: { ...authority.issue(scope) },
    granted_scopes: scope.split(' '),
    token_received_at: Math.floor(Date.now() / 1000) - age,
    issuer: authority.issuer,
  }
  if (age >= authority.lifetimeSeconds) authority.accessTokens.delete(credential.token_response.access_token)
  await writeAtomically(credentialsFile(homes), JSON.stringify({ [keyOf(login)]: credential }))
  return credential
}

export async function readEntries(homes: Homes): Promise<Record<string, Credential>> {
  return JSON.parse(await readFile(credentialsFile(homes), 'utf8')) as Record<string, Credential>
}

export function writeEntries(homes: Homes, entries: object): Promise<void> {
  return writeFile(credentialsFile(homes), JSON.stringify(entries))
}

export async function savedCredential({
  homes,
  login,
}: Pick<World, 'homes' | 'login'>): Promise<Credential | undefined> {
  return (await readEntries(homes))[keyOf(login)]
}

/** The files under `folder` that hold any of `secrets`. */
export async function filesHolding(folder: string, secrets: string[]): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name))
  // A running host's temporary files come and go.
  const contents = await Promise.all(files.map((file) => readFile(file).catch(ifMissing)))
  return files.filter((_file, index) => secrets.some((secret) => contents[index]?.includes(secret)))
}

/** The address at which the browser would come back from `authorization` with `reply`. */
export function returnAddress(authorization: URL, reply: Record<string, string>): string {
  const query = new URLSearchParams({ state: authorization.searchParams.get('state') ?? '', ...reply })
  return `${authorization.searchParams.get('redirect_uri')}?${query.toString()}`
}

export async function freePort(): Promise<number> {
  const { origin, close } = await listenOnLoopback(() => {})
  await close()
  return Number(new URL(origin).port)
}
