import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import { type Challenge, probeCall, probeList } from './challenge.ts'
import { type Fetch, keyOf, type Login } from './login.ts'

const savedSchema = z.object({
  name: z.string(),
  /** A hash, since a URL may hold a secret. */
  server: z.string(),
  /** With placeholders where it repeats the server's URL, for the same reason. */
  pointer: z.string().optional(),
  scopes: z.array(z.string()),
})
type Saved = z.infer<typeof savedSchema>

/**
 * Each server's last challenge, which may be the only pointer to its metadata. Those that asking again might
 * not bring back are saved, as hints: a file that cannot be read or written fails nothing.
 */
export class Challenges {
  readonly #fetch: Fetch
  readonly #seen = new Map<string, Challenge>()
  readonly #store: Store<{ challenges: Saved[] }>

  constructor(homes: Homes, fetch: Fetch) {
    this.#fetch = fetch
    const schema = z.object({ challenges: z.array(savedSchema).default([]) })
    this.#store = new Store(join(homes.gatehouse, 'challenges.json'), schema)
  }

  /** Asks the server if this process has seen none. */
  async latest(login: Login): Promise<Challenge | undefined> {
    return (
      this.#seen.get(keyOf(login)) ??
      (await probeList(this.#fetch, login)) ??
      (await this.#saved(login)) ??
      probeCall(this.#fetch, login)
    )
  }

  /** `midSession` says that the server let earlier requests in, so another process may not meet this challenge. */
  async record(login: Login, challenge: Challenge, midSession: boolean): Promise<void> {
    const { kind, resourceMetadataUrl, scopes } = challenge
    if (kind !== 'unauthorized' && !resourceMetadataUrl) return
    this.#seen.set(keyOf(login), challenge)
    if (!midSession || kind !== 'unauthorized') return
    const server = sha256(keyOf(login))
    const pointer =
      resourceMetadataUrl &&
      placeholdersOf(login).reduce(
        (text, [mark, part]) => text.replaceAll(part, mark),
        resourceMetadataUrl.href,
      )
    const saved = { name: login.name, server, ...(pointer && { pointer }), scopes }
    if ((await this.#all()).some((other) => isDeepStrictEqual(other, saved))) return
    await this.#update((all) => [...all.filter((other) => other.server !== server), saved])
  }

  async forget(name: string): Promise<void> {
    if (!(await this.#all()).some((saved) => saved.name === name)) return
    await this.#update((all) => all.filter((saved) => saved.name !== name))
  }

  async #saved(login: Login): Promise<Challenge | undefined> {
    const saved = (await this.#all()).find(({ server }) => server === sha256(keyOf(login)))
    if (!saved) return undefined
    const pointer = placeholdersOf(login).reduceRight(
      (text, [mark, part]) => text.replaceAll(mark, () => part),
      saved.pointer ?? '',
    )
    return {
      kind: 'unauthorized',
      resourceMetadataUrl: URL.parse(pointer) ?? undefined,
      scopes: saved.scopes,
    }
  }

  async #all(): Promise<Saved[]> {
    const read = await attempt(() => this.#store.read())
    return read.ok ? read.value.challenges : []
  }

  async #update(change: (all: Saved[]) => Saved[]): Promise<void> {
    await attempt(() => this.#store.update((data) => void (data.challenges = change(data.challenges))))
  }
}

/** No URL holds `<` unescaped, so a placeholder cannot be mistaken for a part of one. */
function placeholdersOf(login: Login): [mark: string, part: string][] {
  const { pathname, search } = new URL(login.url)
  const pairs: [string, string][] = [
    ['<query>', search],
    ['<path>', pathname],
  ]
  return pairs.filter(([, part]) => part.length > 1)
}
