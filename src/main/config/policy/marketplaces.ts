import { resolve } from 'node:path'
import { unescape } from 'node:querystring'
import { fileURLToPath } from 'node:url'
import { runInNewContext } from 'node:vm'
import { z } from 'zod'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable } from '../../storage/documents.ts'
import { listsAt, unreadableFile, valueAt } from './keys.ts'
import type { Policy, PolicySource } from './sources.ts'
import { matchesWildcard, withoutFinalDot } from './url-pattern.ts'

const longestMatchMs = 1000

/** Where a marketplace, or a plugin on its own, comes from. */
export type Origin = { path: string } | { url: string; ref?: string; subdir?: string }

const text = z.string().optional()
const ruleSchema = z.object({
  source: z.string(),
  url: text,
  repo: text,
  ref: text,
  path: text,
  hostPattern: text,
  pathPattern: text,
})
type Rule = z.infer<typeof ruleSchema>

/** Why an administrator's policy forbids plugins from this origin, if it does. */
export function originRefusal(policy: Policy, origin: Origin): Translatable | undefined {
  for (const source of policy) {
    const unreadable = unreadableFile(source)
    if (unreadable) return msg('{unreadable} cannot be read', { unreadable })
    const blocking = listsAt(source, 'blockedMarketplaces').find(
      ({ entries }) => !entries || rulesIn(entries).some((rule) => blocks(rule, origin)),
    )
    if (blocking) return msg('it is blocked in {path}', { path: blocking.path })
    const lists = listsAt(source, 'strictKnownMarketplaces')
    const invalid = lists.find(({ entries }) => !entries)
    if (invalid) return msg('the allowed marketplaces in {path} are not a list', { path: invalid.path })
    const allows = source.agent === 'grok' ? grokAllows : claudeAllows
    const listed = lists.some(({ entries = [] }) => rulesIn(entries).some((rule) => allows(rule, origin)))
    const exempt = source.agent === 'grok' && policy.some((other) => providesFolder(other, origin))
    if (lists.length > 0 && !listed && !exempt)
      return msg('it is not among the marketplaces allowed in {list}', {
        list: lists.map(({ path }) => path).join(', '),
      })
  }
  return undefined
}

function rulesIn(entries: readonly unknown[]): Rule[] {
  return entries.flatMap((entry) => ruleSchema.safeParse(entry).data ?? [])
}

/** Grok's list cannot name a folder, so one that the administrator hands out is exempt. */
function providesFolder({ system, files }: PolicySource, origin: Origin): boolean {
  if (!system || !('path' in origin)) return false
  return files.some(({ table = {} }) => {
    const known = valueAt(table, 'extraKnownMarketplaces')
    const sources = Object.values(isTable(known) ? known : {}).map((each) => isTable(each) && each.source)
    return rulesIn(sources).some((rule) => namesFolder(rule, origin.path))
  })
}

function namesFolder({ source, path }: Rule, folder: string): boolean {
  return ['local', 'directory'].includes(source) && path !== undefined && resolve(path) === folder
}

function urlOf({ source, url, repo }: Rule): string | undefined {
  if (source === 'github') return repo && `https://github.com/${repo}`
  return source === 'git' ? url : undefined
}

function grokAllows(rule: Rule, origin: Origin): boolean {
  const url = urlOf(rule)
  return url !== undefined && 'url' in origin && spellingOf(url) === spellingOf(origin.url)
}

function claudeAllows(rule: Rule, origin: Origin): boolean {
  if ('path' in origin) return namesFolder(rule, origin.path) || matchesPattern(rule, origin) === true
  if (rule.source === 'hostPattern') return matchesPattern(rule, origin) === true
  const sameRepository = rule.repo?.endsWith('/*')
    ? namesRepository(rule, origin.url)
    : grokAllows(rule, origin)
  return sameRepository && fitsRefAndPath(rule, origin)
}

/** A block covers every way to write the same place. */
function blocks(rule: Rule, origin: Origin): boolean {
  if (matchesPattern(rule, origin) !== false) return true
  if ('path' in origin) return namesFolder(rule, origin.path)
  const local = URL.parse(origin.url)
  if (local?.protocol === 'file:' && blocks(rule, { path: resolve(fileURLToPath(local)) })) return true
  return namesRepository(rule, origin.url) && fitsRefAndPath(rule, origin)
}

function fitsRefAndPath({ ref, path }: Rule, origin: { ref?: string; subdir?: string }): boolean {
  return (ref === undefined || ref === origin.ref) && (path === undefined || path === origin.subdir)
}

function namesRepository(rule: Rule, url: string): boolean {
  const listed = urlOf(rule)
  return listed !== undefined && matchesWildcard(placeOf(listed), placeOf(url))
}

/**
 * These two kinds of rule are regular expressions by definition, so time is bounded with a clock. Yields nothing
 * if one is invalid or too slow, which neither allows an origin nor lets it past a block.
 */
function matchesPattern({ source, hostPattern, pathPattern }: Rule, origin: Origin): boolean | undefined {
  const [kind, pattern, subject] =
    'path' in origin
      ? ['pathPattern', pathPattern, origin.path]
      : ['hostPattern', hostPattern, placeOf(origin.url).split('/')[0]]
  if (source !== kind || pattern === undefined) return false
  try {
    const script = 'new RegExp(pattern).test(subject)'
    return runInNewContext(script, { pattern, subject }, { timeout: longestMatchMs }) === true
  } catch {
    return undefined
  }
}

/** The scheme and the host ignore case, and one `.git` is optional. */
function spellingOf(url: string): string {
  const pathStart = url.includes('://') ? url.indexOf('/', url.indexOf('://') + 3) : url.indexOf(':')
  const at = pathStart < 0 ? url.length : pathStart
  return url.slice(0, at).toLowerCase() + url.slice(at).replace(/\.git$/, '')
}

/** Host and path, whichever the transport, user and port. */
function placeOf(written: string): string {
  const address = written.includes('://')
    ? written.slice(written.indexOf('://') + 3)
    : written.replace(':', '/')
  const url = URL.parse(`http://${address}`)
  if (!url || address.startsWith('/')) return address
  const parts = [withoutFinalDot(url.hostname).replace(/^www\./, ''), ...unescape(url.pathname).split('/')]
  return parts
    .filter(Boolean)
    .join('/')
    .toLowerCase()
    .replace(/\.git$/, '')
}
