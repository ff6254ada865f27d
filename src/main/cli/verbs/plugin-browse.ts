import { realpath } from 'node:fs/promises'
import type { Command } from 'commander'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Listing } from '#shared/marketplaces.ts'
import { plural } from '#shared/text.ts'
import { validatePlugin } from '../../manifest/validate.ts'
import { workingClutter } from '../../plugins/plugin-files.ts'
import { isFolder } from '../../storage/files.ts'
import { describeComponent, describePlugin, describeReadiness, pluginJson } from '../plugin-text.ts'
import type { Session } from '../session.ts'
import { oneLine, table, tell } from '../terminal.ts'
import { warnOfProblems } from './marketplace.ts'

const summaryLength = 90

async function available(session: Session): Promise<Listing[]> {
  warnOfProblems((await session.local('host.snapshot', {})).workspace.marketplaces)
  return session.local('marketplaces.listings', {})
}

function describeListings(listings: readonly Listing[], whenEmpty: string): string | string[] {
  const rows = listings.map(({ id, problem, description = '' }) => [
    id,
    problem ? `Cannot be installed: ${problem}` : oneLine(description, summaryLength),
  ])
  return rows.length > 0 ? table([['PLUGIN', 'DESCRIPTION'], ...rows]) : whenEmpty
}

/** Entries that have every word, those with more of them in their name first. */
function search(listings: readonly Listing[], words: readonly string[]): Listing[] {
  const inName = ({ name }: Listing): number =>
    words.filter((word) => name.toLowerCase().includes(word)).length + Number(words.join('-') === name)
  return listings
    .filter(({ id, description, category, keywords }) => {
      const text = [id, description, category, ...keywords].join(' ').toLowerCase()
      return words.every((word) => text.includes(word))
    })
    .toSorted((a, b) => inName(b) - inName(a))
}

export function addBrowseVerbs(plugin: Command, session: Session): void {
  plugin
    .command('list')
    .description('list the plugins on this computer')
    .option('--available', 'list what the marketplaces offer instead')
    .action(async (options: { available?: boolean }) => {
      if (options.available) {
        const listings = await available(session)
        return session.done(
          listings,
          describeListings(listings, 'Nothing is on offer. See `gatehouse marketplace list`.'),
        )
      }
      const { plugins } = (await session.local('host.snapshot', {})).workspace
      const rows = plugins.map(({ id, version, enabled, trusted, origin, gates, update, changes }) => {
        const note = !gates.source.open
          ? gates.source.reason
          : changes.length > 0
            ? gates.trust.reason
            : update && 'An update is staged'
        return [id, version ?? '-', enabled ? 'yes' : 'no', trusted ? 'yes' : 'no', origin, note]
      })
      const none = 'No plugins yet. See `gatehouse plugin list --available`.'
      session.done(
        plugins.map(pluginJson),
        rows.length > 0 ? table([['PLUGIN', 'VERSION', 'ENABLED', 'TRUSTED', 'FROM', ''], ...rows]) : none,
      )
    })

  plugin
    .command('search <query...>')
    .description('search every marketplace')
    .action(async (query: string[]) => {
      const found = search(
        await available(session),
        query.join(' ').toLowerCase().split(/\s+/).filter(Boolean),
      )
      session.done(found, describeListings(found, 'No plugin matches.'))
    })

  plugin
    .command('show <plugin>')
    .description("show a plugin's gates, components and provenance")
    .action(async (wanted: string) => {
      const status = await session.local('plugins.show', { plugin: wanted })
      const readiness = await session.local('plugins.readiness', { plugin: status.id })
      session.done({ ...pluginJson(status), readiness }, [
        ...describePlugin(status),
        ...describeReadiness(readiness),
      ])
    })

  plugin
    .command('inspect <plugin>')
    .description('show what a catalog entry holds, without installing it')
    .action(async (wanted: string) => {
      const inspection = await session.local('marketplaces.inspect', { plugin: wanted })
      const { commit, digest, fileCount, components, warnings } = inspection
      session.done(inspection, [
        `${wanted}: ${plural(fileCount, 'file')}${commit ? ` at ${commit}` : ''}`,
        ...components.flatMap((component) => describeComponent('', component)),
        ...warnings.map((warning) => `Warning: ${oneLine(warning)}`),
        `Install exactly these files with \`gatehouse plugin install ${wanted} --digest ${digest}\`.`,
      ])
    })

  plugin
    .command('validate [dir]')
    .description("list every problem in a plugin's folder")
    .action(async (folder: string = '.') => {
      if (!(await isFolder(folder)))
        throw new GatehouseError('not-found', msg('There is no folder {folder}.', { folder }))
      const problems = await validatePlugin(await realpath(folder), workingClutter)
      const errors = problems.filter(({ severity }) => severity === 'error').length
      tell(problems.map(({ severity, file, message }) => oneLine(`${file}: ${severity}: ${message}`)))
      session.done(
        { valid: errors === 0, problems },
        `${plural(errors, 'error')}, ${plural(problems.length - errors, 'warning')}.`,
      )
      if (errors > 0) process.exitCode = 1
    })
}
