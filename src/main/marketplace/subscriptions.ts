import { join, resolve } from 'node:path'
import { z } from 'zod'
import { attempt, GatehouseError, messageOf, type Outcome } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type GrokConfig, updateGrokConfig, userConfigFile } from '../config/grok-config.ts'
import type { Variables } from '../config/variables.ts'
import { check, isTable, readJson } from '../storage/documents.ts'
import { canonicalOrResolved } from '../storage/files.ts'
import { fingerprint } from '../storage/hash.ts'
import { claudeConfigFolder, claudeFolder, expandTilde, type Homes, viewsFolder } from '../storage/homes.ts'
import type { ReadTracker } from '../storage/read-tracker.ts'
import { dropIfEmpty, tableAt } from '../storage/toml-file.ts'
import { gitLocation } from './git-location.ts'
import { refOf, sameSource, type Source } from './source.ts'

/** A marketplace that one of the user's files names. */
export interface Subscription {
  label: string
  source: Source
  file: string
  /** Its entry in Grok's config, if that is where it is. */
  written?: unknown
}

const grokSourceSchema = z.object({
  name: z.string(),
  git: z.string().optional(),
  branch: z.string().optional(),
  path: z.string().optional(),
})

const text = z.string().optional()
const knownSchema = z.record(
  z.string(),
  z.object({ source: z.object({ url: text, repo: text, ref: text, path: text, source: text }) }),
)
const settingsSchema = z.object({ extraKnownMarketplaces: knownSchema.default({}) })

/** Grok's own list first, then those in Claude Code's files. */
export async function findSubscriptions(
  homes: Homes,
  env: Variables,
  config: GrokConfig,
  tracker: ReadTracker,
): Promise<Subscription[]> {
  const found = await Promise.all(
    config.marketplace.sources.map((written) => attempt(() => fromGrok(written, homes))),
  )
  for (const folder of [homes.grok, claudeFolder(homes), claudeConfigFolder(homes, env) ?? []].flat())
    found.push(...(await fromClaudeFiles(folder, homes, tracker)))

  const subscriptions: Subscription[] = []
  for (const outcome of found) {
    if (!outcome.ok) tracker.report(outcome.problem)
    else if (!subscriptions.some(({ source }) => sameSource(source, outcome.value.source)))
      subscriptions.push(outcome.value)
  }
  return subscriptions
}

async function fromGrok(written: unknown, homes: Homes): Promise<Subscription> {
  const file = userConfigFile(homes)
  const { name, git, branch, path } = check(grokSourceSchema, written, `${file} (a marketplace source)`)
  return { ...(await subscription(homes, file, name, { url: git, ref: branch, path })), written }
}

async function fromClaudeFiles(
  folder: string,
  homes: Homes,
  tracker: ReadTracker,
): Promise<Outcome<Subscription>[]> {
  const found: Outcome<Subscription>[] = []
  for (const name of ['settings.local.json', 'settings.json', 'plugins/known_marketplaces.json']) {
    const file = join(folder, name)
    const known = await tracker.read(file, async () =>
      name.startsWith('settings')
        ? (await readJson(file, settingsSchema))?.extraKnownMarketplaces
        : readJson(file, knownSchema),
    )
    for (const [label, { source }] of Object.entries(known ?? {})) {
      // Our views are a marketplace to Claude Code alone.
      if (!/^(git|github|local|directory)$/.test(source.source ?? '') || source.path === viewsFolder(homes))
        continue
      found.push(
        await attempt(() => subscription(homes, file, label, { ...source, url: source.url ?? source.repo })),
      )
    }
  }
  return found
}

async function subscription(
  homes: Homes,
  file: string,
  label: string,
  { url, ref, path }: { url?: string; ref?: string; path?: string },
): Promise<Subscription> {
  const source = await attempt(async (): Promise<Source> => {
    if (url) return { kind: 'git', location: gitLocation({ url, ref }) }
    if (path)
      return {
        kind: 'folder',
        path: await canonicalOrResolved(resolve(homes.user, expandTilde(path, homes))),
      }
    throw new GatehouseError('invalid-file', 'It has neither `git` nor `path`.')
  })
  if (source.ok) return { label, file, source: source.value }
  throw new GatehouseError(
    'invalid-file',
    msg('{file}, marketplace `{label}`: {cause}', { file, label, cause: messageOf(source.problem) }),
  )
}

export function subscribe(homes: Homes, name: string, source: Source): Promise<void> {
  const branch = refOf(source)
  const entry =
    source.kind === 'folder'
      ? { name, path: source.path }
      : { name, git: source.location.url, ...(branch && { branch }) }
  return changeSources(homes, (sources) => [
    ...sources.filter((other) => fingerprint(other) !== fingerprint(entry)),
    entry,
  ])
}

/** Has a subscription follow the ref of `source`. One from Claude Code's files is outranked, and they stay as they are. */
export function switchRef(homes: Homes, { label, written }: Subscription, source: Source): Promise<void> {
  if (!isTable(written)) return subscribe(homes, label, source)
  const { branch: _earlier, ...rest } = written
  const branch = refOf(source)
  return changeSources(homes, (sources) => {
    const at = sources.findIndex((other) => fingerprint(other) === fingerprint(written))
    if (at < 0) throw setByAdministrator(label)
    return sources.with(at, { ...rest, ...(branch && { branch }) })
  })
}

function setByAdministrator(label: string): GatehouseError {
  return new GatehouseError('refused', msg('`{label}` is set by your administrator.', { label }))
}

export async function unsubscribe(homes: Homes, { label, file, written }: Subscription): Promise<void> {
  if (file !== userConfigFile(homes))
    throw new GatehouseError(
      'refused',
      msg('`{label}` comes from {file}.', { label, file }),
      'Remove it there.',
    )
  await changeSources(homes, (sources) => {
    const kept = sources.filter((other) => fingerprint(other) !== fingerprint(written))
    if (kept.length === sources.length) throw setByAdministrator(label)
    return kept
  })
}

function changeSources(homes: Homes, change: (sources: unknown[]) => unknown[]): Promise<void> {
  return updateGrokConfig(homes, (document) => {
    const marketplace = tableAt(document, 'marketplace')
    const sources = change(Array.isArray(marketplace.sources) ? marketplace.sources : [])
    if (sources.length > 0) marketplace.sources = sources
    else delete marketplace.sources
    dropIfEmpty(document, 'marketplace')
  })
}
