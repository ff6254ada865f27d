import type { Command } from 'commander'
import { attempt, describeProblem } from '#shared/errors.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import { plural } from '#shared/text.ts'
import type { Session } from '../session.ts'
import { table, tell } from '../terminal.ts'

export function warnOfProblems(marketplaces: readonly MarketplaceStatus[]): void {
  tell(
    marketplaces.flatMap(({ name, problem }) =>
      problem ? `Warning: marketplace \`${name}\`: ${describeProblem(problem)}` : [],
    ),
  )
}

export function addMarketplaceVerbs(marketplace: Command, session: Session): void {
  marketplace
    .command('add <source>')
    .description('add a folder, a git URL or owner/repo; the last two may end in @ref')
    .action(async (source: string) => {
      const added = await session.change('marketplaces.add', { source })
      warnOfProblems([added])
      session.done(
        added,
        `Added \`${added.name}\`${added.ref ? ` at ${added.ref}` : ''}, with ${plural(added.entryCount, 'plugin')}. See \`gatehouse plugin list --available\`.`,
      )
    })

  marketplace
    .command('list')
    .description('list the marketplaces')
    .action(async () => {
      const { marketplaces, suggestions } = (await session.local('host.snapshot', {})).workspace
      warnOfProblems(marketplaces)
      const rows = marketplaces.map(({ name, entryCount, commit, source, ref }) => [
        name,
        entryCount,
        commit?.slice(0, 7) ?? '-',
        ref ? `${source}@${ref}` : source,
      ])
      const offers = suggestions.map(({ title, source }) => [
        '',
        title,
        `gatehouse marketplace add ${source}`,
      ])
      session.done(
        marketplaces,
        rows.length > 0
          ? table([['NAME', 'PLUGINS', 'COMMIT', 'SOURCE'], ...rows])
          : ['No marketplaces yet. You could add:', ...table(offers)],
      )
    })

  marketplace
    .command('update [name]')
    .description('fetch the newest catalogs; installed plugins do not change')
    .action(async (name?: string) => {
      const { marketplaces } = (await session.local('host.snapshot', {})).workspace
      const updated: MarketplaceStatus[] = []
      for (const wanted of name === undefined ? marketplaces.map((each) => each.name) : [name]) {
        const outcome = await attempt(() => session.change('marketplaces.update', { marketplace: wanted }))
        if (outcome.ok) updated.push(outcome.value)
        else session.partlyFailed(wanted, outcome.problem)
      }
      warnOfProblems(updated)
      session.done(
        updated,
        updated.map((each) => `\`${each.name}\` has ${plural(each.entryCount, 'plugin')}.`),
      )
    })

  marketplace
    .command('remove <name>')
    .description('remove a marketplace; plugins installed from it stay')
    .action(async (name: string) => {
      await session.change('marketplaces.remove', { marketplace: name })
      session.done({ name, removed: true }, `Removed \`${name}\`. Plugins installed from it stay.`)
    })
}
