import type { Command } from 'commander'
import { type Cost, type Costs, howEstimated, type Usage, usualDays } from '#shared/costs.ts'
import { quoteForShell } from '#shared/shell.ts'
import { grouped, plural } from '#shared/text.ts'
import { count } from '../options.ts'
import type { Session } from '../session.ts'
import { table } from '../terminal.ts'

type Row = (string | number | undefined)[]

function moment(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}

function describeTokens({ tokens, uncounted }: Cost): string {
  return `~${grouped(tokens)}${uncounted.length > 0 ? '+' : ''}`
}

function describeUsage(usage: Usage): string {
  if (usage.state === 'used') return `${plural(usage.count, 'time')}, last at ${moment(usage.lastAt)}`
  if (usage.state === 'unused') return `Unused since ${moment(usage.since)}`
  return usage.state === 'off' ? 'Off' : `Not known. ${usage.reason}`
}

function section<Item extends Cost>(
  [subject, ...more]: Row,
  items: readonly Item[],
  rest: (item: Item) => Row,
): string[] {
  const rows = items
    .toSorted((a, b) => b.tokens - a.tokens)
    .map((item) => [item.id, describeTokens(item), ...rest(item)])
  return rows.length > 0 ? [...table([[subject, 'TOKENS', ...more], ...rows]), ''] : []
}

/** The commands that switch off what has gone unused, leaving out what goes with its plugin or its server. */
function switchOffCommands(costs: Costs): string[] {
  const isUnused = ({ usage }: { usage: Usage }): boolean => usage.state === 'unused'
  const plugins = costs.plugins.filter(isUnused).map(({ id }) => id)
  const others = costs.servers.filter(({ plugin = '' }) => !plugins.includes(plugin))
  const servers = others.filter(isUnused).map(({ id }) => id)
  const tools = others.flatMap((server) => (isUnused(server) ? [] : server.unusedTools.map(({ id }) => id)))
  return Object.entries({ plugin: plugins, mcp: servers, tool: tools }).flatMap(([noun, ids]) =>
    ids.length > 0 ? `  gatehouse ${noun} disable ${ids.map(shellWord).join(' ')}` : [],
  )
}

/** A plugin's id holds the name of its marketplace, which someone else chose. */
function shellWord(text: string): string {
  return /^[\w@./-]+$/.test(text) ? text : quoteForShell(text)
}

function describe(costs: Costs): string[] {
  const { agents, profiles, plugins, servers, since } = costs
  const uncounted = [...new Set([...agents, ...servers].flatMap((each) => each.uncounted))]
  const commands = switchOffCommands(costs)
  return [
    ...section(['AGENT', 'MODE', 'PROFILE'], agents, ({ mode, profile }) => [mode, profile ?? '-']),
    ...section(['PROFILE', 'IN SEARCH MODE'], profiles, ({ searchTokens }) => [`~${grouped(searchTokens)}`]),
    ...section(['PLUGIN', 'USE'], plugins, ({ usage }) => [describeUsage(usage)]),
    ...section(['SERVER', 'TOOLS', 'UNUSED', 'USE'], servers, ({ toolCount, unusedTools, usage }) => [
      toolCount,
      unusedTools.length || '-',
      describeUsage(usage),
    ]),
    howEstimated,
    ...(uncounted.length > 0 ? [`+ leaves out ${uncounted.join(', ')}, whose tools are not known.`] : []),
    ...(since === undefined ? [] : [`Use is what Activity has recorded since ${moment(since)}.`]),
    ...(commands.length > 0 ? ['', 'To switch off what has gone unused:', ...commands] : []),
  ]
}

export function addCostVerb(program: Command, session: Session): void {
  program
    .command('cost')
    .description(
      "estimate what each agent, profile, plugin and server adds to a model's context, and what is unused",
    )
    .option('--days <count>', 'how far back to look for use', count, usualDays)
    .action(async ({ days }: { days: number }) => {
      const costs = await session.live('costs.estimate', { days, discover: true })
      session.done(costs, describe(costs))
    })
}
