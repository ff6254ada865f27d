import type { Command } from 'commander'
import { attempt, describeProblem, type Problem } from '#shared/errors.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import {
  officialRegistry,
  publisherOf,
  type Registry,
  type ServerPage,
  type WayInput,
} from '#shared/packages.ts'
import { plural } from '#shared/text.ts'
import type { Session } from '../session.ts'
import { oneLine, table, tell } from '../terminal.ts'

const none = `No registries yet. To add the official one, run \`gatehouse registry add ${officialRegistry.name} ${officialRegistry.url}\`.`

function pageJson({ id, registry, version, description, status, ways }: ServerPage): object {
  return {
    id,
    registry,
    version,
    description,
    status: status === 'active' ? undefined : status,
    ways: ways.map(({ via, problem, inputs }) => ({
      via,
      problem: problem && inEnglish(problem),
      inputs: inputs.map(({ key, required, secret, default: fallback }) => ({
        key,
        required,
        secret,
        default: fallback,
      })),
    })),
  }
}

function warnOf(registries: readonly Registry[]): void {
  tell(
    registries.flatMap(({ name, problem, unreadable }) => [
      ...(problem
        ? [
            `Warning: registry \`${name}\` is not up to date, and its last good copy is used. ${describeProblem(problem)}`,
          ]
        : []),
      ...(unreadable
        ? [`Warning: registry \`${name}\`: ${plural(unreadable, 'item')} of its list could not be read.`]
        : []),
    ]),
  )
}

function warnOfCopy(problem: Problem | undefined): void {
  if (problem) tell(`Warning: ${describeProblem(problem)}`)
}

export function describeInputs(inputs: readonly WayInput[]): string[] {
  const rows = inputs.map(({ key, required, secret, default: fallback, choices, description = '' }) => [
    '    ',
    key,
    [required && 'required', secret && 'secret', fallback && `default ${fallback}`]
      .filter(Boolean)
      .join(', '),
    oneLine(choices ? `${choices.join(' | ')}  ${description}` : description, 100),
  ])
  return table(rows)
}

function describePage({
  id,
  registry,
  title,
  version,
  description,
  status,
  repository,
  website,
  ways,
}: ServerPage): string[] {
  const facts = {
    Title: title,
    About: description,
    Status: status,
    Publisher: publisherOf(id),
    Repository: repository,
    Website: website,
    Registry: registry,
  }
  return [
    `${id} ${oneLine(version)}`,
    ...table(Object.entries(facts).flatMap(([label, value]) => (value ? [['', label, value]] : []))),
    '',
    ways.length > 0 ? 'Ways to run it:' : 'It lists nothing to install.',
    ...ways.flatMap(({ via, target, transport, problem, inputs }, at) => [
      oneLine(`${at + 1}. ${via}: ${target} (${transport})`),
      ...(problem ? [`      ${oneLine(`Cannot be used. ${inEnglish(problem)}`)}`] : describeInputs(inputs)),
    ]),
    '',
    'A listing proves who published it, not that it is safe.',
  ]
}

export function addRegistryVerbs(registry: Command, session: Session): void {
  registry
    .command('add <name> <url>')
    .description('add a registry of servers, and copy its list; the URL is the part before /v0.1/servers')
    .action(async (name: string, url: string) => {
      const added = await session.change('registries.add', { name, url })
      warnOf([added])
      session.done(
        added,
        `Added \`${name}\`, with ${plural(added.entryCount, 'server')}. See \`gatehouse registry search\`.`,
      )
    })

  registry
    .command('list')
    .description('list the registries')
    .action(async () => {
      const registries = await session.local('registries.list', {})
      warnOf(registries)
      const rows = registries.map(({ name, entryCount, fetchedAt, url }) => [
        name,
        entryCount,
        fetchedAt ? new Date(fetchedAt).toISOString() : '-',
        url,
      ])
      session.done(
        registries,
        rows.length > 0 ? table([['NAME', 'SERVERS', 'FETCHED', 'URL'], ...rows]) : none,
      )
    })

  registry
    .command('update [name]')
    .description('bring the copies up to date; installed servers do not change')
    .action(async (wanted?: string) => {
      const names =
        wanted === undefined ? (await session.local('registries.list', {})).map(({ name }) => name) : [wanted]
      const updated: Registry[] = []
      for (const name of names) {
        const outcome = await attempt(() => session.change('registries.update', { registry: name }))
        if (outcome.ok) updated.push(outcome.value)
        else session.partlyFailed(name, outcome.problem)
      }
      warnOf(updated)
      if (updated.some(({ problem }) => problem)) process.exitCode = 1
      const lines = updated.map(({ name, entryCount }) => `\`${name}\` has ${plural(entryCount, 'server')}.`)
      session.done(updated, names.length > 0 ? lines : none)
    })

  registry
    .command('remove <name>')
    .description('remove a registry and its copy; servers installed from it stay')
    .action(async (name: string) => {
      await session.change('registries.remove', { registry: name })
      session.done({ name, removed: true }, `Removed \`${name}\`. Servers installed from it stay.`)
    })

  registry
    .command('search [query...]')
    .description('search the local copies; with no query, list every server')
    .action(async (words: string[]) => {
      const registries = await session.local('registries.list', {})
      warnOf(registries)
      const query = words.join(' ')
      // Working out the ways of every entry takes seconds, and only the JSON has them.
      if (session.wantsJson) {
        const { pages, problem } = await session.local('registries.pages', { query })
        warnOfCopy(problem)
        return session.done(pages.map(pageJson), [])
      }
      const { listings, problem } = await session.local('registries.search', {
        query,
        limit: Number.MAX_SAFE_INTEGER,
      })
      warnOfCopy(problem)
      const rows = listings.map(({ id, registry: from, version, vias, status, description }) => [
        registries.length > 1 ? `${id}@${from}` : id,
        oneLine(version, 20),
        vias.join(',') || '-',
        oneLine(status === 'active' ? description : `(${status}) ${description}`, 80),
      ])
      const nothing = registries.length > 0 ? 'No server matches.' : none
      session.done(
        listings,
        rows.length > 0 ? table([['ID', 'VERSION', 'WAYS', 'DESCRIPTION'], ...rows]) : nothing,
      )
    })

  registry
    .command('show <id>')
    .description("show a server's publisher, its ways to run and their inputs")
    .action(async (id: string) => {
      const page = await session.local('registries.show', { id })
      warnOf((await session.local('registries.list', {})).filter(({ name }) => name === page.registry))
      session.done(pageJson(page), describePage(page))
    })
}
