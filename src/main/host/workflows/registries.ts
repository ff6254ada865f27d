import type { Input, Output } from '#shared/contract.ts'
import { GatehouseError, hintOf, messageOf } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Registry, ServerPage } from '#shared/packages.ts'
import { copyFile, entryOf, readCopy, type Row, writeCopy } from '../../registry/copy.ts'
import { waysOf } from '../../registry/entry-ways.ts'
import { type Fetched, fetchEntries } from '../../registry/pages.ts'
import { registryStore } from '../../registry/registries.ts'
import { removeTree } from '../../storage/files.ts'
import type { Homes } from '../../storage/homes.ts'
import type { Task } from '../../storage/task.ts'
import type { Uses } from '../call.ts'

export async function listRegistries({ homes }: Uses<'homes'>): Promise<Registry[]> {
  return (await registryStore(homes).read()).registries
}

export async function addRegistry(
  { homes, fetch }: Uses<'homes' | 'fetch'>,
  { name, url: written }: Input<'registries.add'>,
  task: Task,
): Promise<Registry> {
  if (!/^\w[\w.-]{0,63}$/.test(name))
    throw new GatehouseError('usage', "A registry's name is made of letters, digits, `.`, `-` and `_`.")
  const registry = { name, url: baseOf(written), entryCount: 0 }
  const checkFree = (registries: readonly Registry[]): void => {
    const other = registries.find((each) => each.name === name)
    if (other)
      throw new GatehouseError(
        'conflict',
        msg('There is already a registry named `{name}`, at {url}.', other),
        'Choose another name.',
      )
  }
  checkFree(await listRegistries({ homes }))
  const fetched = await fetchEntries(registry, fetch, task)
  const { problem, rows } = fetched
  if (problem && rows.size === 0)
    throw new GatehouseError(
      problem.code,
      msg('`{name}` was not added. {cause}', { name, cause: messageOf(problem) }),
      hintOf(problem),
    )
  return registryStore(homes).update(async ({ registries }) => {
    checkFree(registries)
    const added = await merge(homes, registry, [], fetched)
    registries.push(added)
    return added
  })
}

export async function updateRegistry(
  { homes, fetch }: Uses<'homes' | 'fetch'>,
  { registry: name }: Input<'registries.update'>,
  task: Task,
): Promise<Registry> {
  const { url, updatedSince: saved } = findRegistry(await listRegistries({ homes }), name)
  const kept = await readCopy(copyFile(homes, { name, url }))
  const updatedSince = kept && saved
  const fetched = await fetchEntries({ url, updatedSince }, fetch, task)
  // A whole list also says what is gone. One with unreadable entries does not.
  const isWhole = !updatedSince && !fetched.problem && fetched.unreadable === 0 && fetched.rows.size > 0
  return registryStore(homes).update(async ({ registries }) => {
    const registry = findRegistry(registries, name)
    return Object.assign(registry, await merge(homes, registry, isWhole ? [] : (kept ?? []), fetched))
  })
}

export async function removeRegistry(
  { homes }: Uses<'homes'>,
  { registry: name }: Input<'registries.remove'>,
): Promise<void> {
  const removed = await registryStore(homes).update(({ registries }) =>
    registries.splice(registries.indexOf(findRegistry(registries, name)), 1),
  )
  for (const registry of removed) await removeTree(copyFile(homes, registry))
}

export async function searchRegistries(
  context: Uses<'homes' | 'copies'>,
  { query, registry, limit }: Input<'registries.search'>,
): Promise<Output<'registries.search'>> {
  const registries = (await listRegistries(context)).filter(({ name }) => (registry ?? name) === name)
  const { rows, problem } = await (await context.copies()).search(registries, query)
  return {
    total: rows.length,
    listings: rows.slice(0, limit).map((row) => ({ ...row.listing, registry: row.registry })),
    problem,
  }
}

export async function findPages(
  context: Uses<'homes' | 'copies'>,
  { query }: Input<'registries.pages'>,
): Promise<Output<'registries.pages'>> {
  const { rows, problem } = await (await context.copies()).search(await listRegistries(context), query)
  return { pages: rows.map(pageOf), problem }
}

export async function showPage(
  context: Uses<'homes' | 'copies'>,
  { id }: Input<'registries.show'>,
): Promise<ServerPage> {
  return pageOf(await findListing(context, id))
}

export async function findListing(
  context: Uses<'homes' | 'copies'>,
  id: string,
): Promise<Row & { registry: string }> {
  return (await context.copies()).find(await listRegistries(context), id)
}

function pageOf(row: Row & { registry: string }): ServerPage {
  const entry = entryOf(row)
  return {
    ...row.listing,
    registry: row.registry,
    repository: entry.repository?.url || undefined,
    website: entry.websiteUrl || undefined,
    ways: waysOf(entry).map(({ via, target, transport, problem, inputs }) => ({
      via,
      target,
      transport,
      problem,
      inputs,
    })),
  }
}

async function merge(
  homes: Homes,
  registry: Registry,
  kept: readonly Row[],
  { rows, unreadable, updatedSince, problem }: Fetched,
): Promise<Registry> {
  const all = new Map([...kept.map((row): [string, Row] => [row.listing.id, row]), ...rows])
  if (rows.size > 0 || kept.length === 0) await writeCopy(copyFile(homes, registry), [...all.values()])
  return {
    ...registry,
    entryCount: all.size,
    fetchedAt: problem && rows.size === 0 ? registry.fetchedAt : Date.now(),
    updatedSince,
    unreadable: unreadable || undefined,
    problem,
  }
}

function findRegistry(registries: readonly Registry[], name: string): Registry {
  const found = registries.find((each) => each.name === name)
  if (!found) throw new GatehouseError('not-found', msg('There is no registry `{name}`.', { name }))
  return found
}

function baseOf(written: string): string {
  const url = URL.parse(written.trim())
  if (!url || !/^https?:$/.test(url.protocol))
    throw new GatehouseError('usage', 'The URL is not an http:// or https:// address.')
  if (url.username || url.password)
    throw new GatehouseError(
      'usage',
      "A registry's address is saved in a file, and so cannot hold a password.",
    )
  return url.origin + url.pathname.replace(/(?:\/v0(?:\.1)?(?:\/servers)?)?\/?$/, '')
}
