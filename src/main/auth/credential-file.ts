import { statSync } from 'node:fs'
import { join } from 'node:path'
import { attempt, GatehouseError, type Problem, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Account } from '#shared/servers.ts'
import { describeIssues, isTable, type Table, withoutNulls } from '../storage/documents.ts'
import { readText, updateFile } from '../storage/files.ts'
import { withGrokLock } from '../storage/flock.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withAdvisoryLock } from '../storage/lock.ts'
import { type Credential, credentialSchema, toAccount, tokenStamp } from './credential.ts'
import { isKeyOf, keyOf, type Login } from './login.ts'
import { quote } from './quote.ts'

export function credentialsFile(homes: Homes): string {
  return join(homes.grok, 'mcp_credentials.json')
}

/** The tokens that we share with Grok. Entries stay plain data, so that those of others pass through as they are. */
export class CredentialFile {
  readonly #file: string
  readonly #grokLockFile: string
  #cached: { version: string; entries: Table } | undefined

  constructor(homes: Homes) {
    this.#file = credentialsFile(homes)
    this.#grokLockFile = join(homes.grok, 'mcp_credentials.lock')
  }

  /** Costs one `stat` while the file is unchanged, so every request can ask. */
  async read(login: Login): Promise<Credential | undefined> {
    return this.#credentialAt(await this.#current(), keyOf(login))
  }

  /** `stamp` changes with the token. Throws if the file, or this server's entry, is damaged. */
  async accountOf(login: Login): Promise<(Account & { stamp: string }) | undefined> {
    const credential = await this.read(login)
    return credential && { ...toAccount(credential), stamp: tokenStamp(credential) }
  }

  /** The URLs for which a server of this name has tokens. */
  async urlsOf(name: string): Promise<string[]> {
    const keys = Object.keys(await this.#current()).filter((key) => isKeyOf(name, key))
    return keys.map((key) => key.slice(name.length + 1)).filter((url) => URL.canParse(url))
  }

  /** Waits for a save in progress, and so also shows that one of ours would get through. */
  readLocked(login: Login): Promise<Credential | undefined> {
    return this.update(login, (current) => current)
  }

  /** Replaces the entry as it is on disk now, and yields what is there afterwards. */
  update(
    login: Login,
    change: (current: Credential | undefined) => Credential | undefined,
  ): Promise<Credential | undefined> {
    const key = keyOf(login)
    return this.#edit((entries) => {
      const current = this.#credentialAt(entries, key)
      const next = change(current)
      if (next !== current) entries[key] = next
      return next
    })
  }

  remove(login: Login): Promise<void> {
    return this.#removeWhere((key) => key === keyOf(login))
  }

  removeAll(name: string): Promise<void> {
    return this.#removeWhere((key) => isKeyOf(name, key))
  }

  /** Held while one server's refresh token is in use. Each has its own, so a slow one delays no other. */
  withRefreshLock<T>(login: Login, work: () => Promise<T>): Promise<T> {
    return withAdvisoryLock(`${this.#file}.refresh-${sha256(keyOf(login)).slice(0, 16)}`, work)
  }

  /** What is wrong with the file, including entries of servers that we do not know. */
  async problems(): Promise<Problem[]> {
    const entries = await attempt(() => this.#current())
    if (!entries.ok) return [entries.problem]
    return Object.entries(entries.value).flatMap(([key, entry]) => {
      const { error } = credentialSchema.safeParse(entry)
      return error ? [toProblem(this.#malformed(key, describeIssues(error)))] : []
    })
  }

  async #removeWhere(matches: (key: string) => boolean): Promise<void> {
    if (!Object.keys(await this.#load()).some(matches)) return
    await this.#edit((entries) => {
      for (const key of Object.keys(entries).filter(matches)) delete entries[key]
    })
  }

  #edit<T>(change: (entries: Table) => T): Promise<T> {
    return withGrokLock(this.#file, this.#grokLockFile, async () => {
      let result: T | undefined
      const edit = async (text: string | undefined): Promise<string | undefined> => {
        const entries = await this.#parse(text)
        const before = JSON.stringify(entries, null, 2)
        result = change(entries)
        const after = JSON.stringify(entries, null, 2)
        return after === before ? text : after
      }
      await updateFile(this.#file, edit, 0o600)
      this.#cached = undefined
      return result as T
    })
  }

  async #current(): Promise<Table> {
    // The asynchronous call would cost more than the rest of a request to a local server.
    const stats = statSync(this.#file, { throwIfNoEntry: false })
    if (!stats) return {}
    const version = `${stats.ino} ${stats.size} ${stats.ctimeMs}`
    if (this.#cached?.version === version) return this.#cached.entries
    const entries = await this.#load()
    this.#cached = { version, entries }
    return entries
  }

  async #load(): Promise<Table> {
    return this.#parse(await readText(this.#file))
  }

  async #parse(saved: string | undefined): Promise<Table> {
    const text = saved?.trim() || '{}'
    // Grok takes strict JSON only. The parser's message is dropped because it quotes the file.
    const parsed = await attempt((): unknown => JSON.parse(text))
    if (parsed.ok && isTable(parsed.value)) return parsed.value
    throw new GatehouseError(
      'invalid-file',
      msg('{file} is damaged: it is not a JSON object.', { file: this.#file }),
      'It was left as it is. Repair it, or delete it and sign in again.',
    )
  }

  #credentialAt(entries: Table, key: string): Credential | undefined {
    const entry = Object.hasOwn(entries, key) ? entries[key] : null
    if (entry === null) return undefined
    // Grok refuses some of the nulls that pass here, so `problems` still reports those.
    const { data, error } = credentialSchema.safeParse(isTable(entry) ? withoutNulls(entry) : entry)
    if (error) throw this.#malformed(key, describeIssues(error))
    return data.token_response ? { ...data, token_response: data.token_response } : undefined
  }

  #malformed(key: string, cause: string): GatehouseError {
    // The URL in a key may hold a secret.
    const name = quote(key.replace(/:https?:.*/s, ''))
    return new GatehouseError(
      'invalid-file',
      msg('{file}: the entry for `{name}` is malformed: {cause}.', { file: this.#file, name, cause }),
      'Repair or delete that entry: while it is there, Grok erases all the others when it next saves a token.',
    )
  }
}
