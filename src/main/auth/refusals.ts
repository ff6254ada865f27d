import { join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import type { Challenge } from './challenge.ts'
import { type Credential, tokenStamp } from './credential.ts'
import { keyOf, type Login } from './login.ts'

const refusalSchema = z.object({
  name: z.string(),
  /** A hash, since a URL may hold a secret. */
  server: z.string(),
  /** The last token that it turned down, where a refresh was no help. */
  stamp: z.string(),
  /** Every scope that a 403 has asked for. */
  scopes: z.array(z.string()),
})
type Refusal = z.infer<typeof refusalSchema>

/**
 * Tokens that servers have turned down. Often only one tool does that, which the process that later signs in
 * cannot find out by asking. These are hints: a file that cannot be read or written fails nothing.
 */
export class Refusals {
  readonly #store: Store<{ refusals: Refusal[] }>

  constructor(homes: Homes) {
    const schema = z.object({ refusals: z.array(refusalSchema).default([]) })
    this.#store = new Store(join(homes.gatehouse, 'refusals.json'), schema)
  }

  async of(login: Login): Promise<Refusal | undefined> {
    return (await this.#all()).find(({ server }) => server === sha256(keyOf(login)))
  }

  async note(login: Login, credential: Credential, { kind, scopes }: Challenge): Promise<void> {
    const server = sha256(keyOf(login))
    await this.#update((refusals) => {
      const earlier = refusals.find((refusal) => refusal.server === server)
      const demanded = new Set([...(earlier?.scopes ?? []), ...(kind === 'insufficient-scope' ? scopes : [])])
      return [
        ...refusals.filter((refusal) => refusal !== earlier),
        { name: login.name, server, stamp: tokenStamp(credential), scopes: [...demanded] },
      ]
    })
  }

  async clear(name: string): Promise<void> {
    if (!(await this.#all()).some((refusal) => refusal.name === name)) return
    await this.#update((refusals) => refusals.filter((refusal) => refusal.name !== name))
  }

  async #all(): Promise<Refusal[]> {
    const read = await attempt(() => this.#store.read())
    return read.ok ? read.value.refusals : []
  }

  async #update(change: (refusals: Refusal[]) => Refusal[]): Promise<void> {
    await attempt(() => this.#store.update((data) => void (data.refusals = change(data.refusals))))
  }
}
