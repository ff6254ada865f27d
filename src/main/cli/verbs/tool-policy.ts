import { Argument, type Command } from 'commander'
import { GatehouseError } from '#shared/errors.ts'
import {
  byRank,
  decisions,
  mayCoverServer,
  type Preset,
  presets,
  type RuleChange,
  ruleFor,
  type ToolRule,
  widensRules,
  withChange,
} from '#shared/tool-policy.ts'
import { findHomes } from '../../storage/homes.ts'
import { policyStore } from '../../tools/policy.ts'
import { delimiter } from '../../tools/tool-id.ts'
import type { Session } from '../session.ts'
import { table, tell } from '../terminal.ts'
import { requireConsent } from './plugin-trust.ts'

interface Options {
  agent?: string
  yes?: boolean
}

/** From the file, since a snapshot has no rules while that cannot be read, which would look as if all were allowed. */
async function currentRules(): Promise<ToolRule[]> {
  return (await policyStore(await findHomes(process.env)).read()).rules
}

async function confirmWidening(
  before: ToolRule[],
  after: ToolRule[],
  yes: boolean | undefined,
): Promise<void> {
  if (widensRules(before, after))
    await requireConsent(yes, 'This lets more calls through. Go on?', 'The rules stay as they were.')
}

async function showRules(session: Session, rules: readonly ToolRule[]): Promise<void> {
  const sorted = rules.toSorted(byRank)
  const rows = sorted.map(({ pattern, decision, agent = 'all' }) => [pattern, decision, agent])
  session.done(
    sorted,
    rows.length > 0 ? table([['PATTERN', 'RULE', 'AGENT'], ...rows]) : 'No rules: every tool is allowed.',
  )

  const { servers } = await session.local('host.snapshot', {})
  const limits = rules.filter(({ decision }) => decision !== 'allow')
  for (const { id, bypassedBy = [] } of servers) {
    const prefix = id + delimiter
    if (limits.some(({ pattern }) => pattern.startsWith(prefix)) || ruleFor(limits, prefix, undefined))
      tell(
        bypassedBy.map((agent) => `Warning: ${agent} loads \`${id}\` by itself, and heeds no rule for it.`),
      )
  }
}

export function addPolicyVerbs(tool: Command, session: Session): void {
  tool
    .command('policy')
    .description('list the rules that allow, ask about or deny tools, or set one')
    .argument('[pattern]', "a tool's id, in which * stands for any text")
    .addArgument(new Argument('[rule]').choices([...decisions, 'unset']))
    .option('--agent <agent>', 'for this agent alone')
    .option('-y, --yes', 'do not ask before letting more calls through')
    .action(
      async (pattern: string | undefined, decision: RuleChange['decision'] | undefined, options: Options) => {
        const { agent, yes } = options
        const rules = await currentRules()
        if (pattern === undefined)
          return showRules(
            session,
            rules.filter((rule) => !agent || (rule.agent ?? agent) === agent),
          )
        if (decision === undefined)
          throw new GatehouseError(
            'usage',
            'A pattern needs one of `allow`, `ask`, `deny` and `unset` after it.',
          )
        const change = { pattern, decision, agent }
        await confirmWidening(rules, withChange(rules, change), yes)
        await showRules(session, await session.change('tools.setRule', change))
        const { servers } = await session.local('host.snapshot', {})
        if (decision !== 'unset' && !servers.some(({ id }) => mayCoverServer(pattern, id)))
          tell(`Warning: no server here has a tool that \`${pattern}\` could match.`)
      },
    )

  tool
    .command('preset')
    .description("replace a server's rules, going by which of its tools say that they only read")
    .argument('<server>')
    .addArgument(new Argument('<preset>').choices(presets))
    .option('-y, --yes', 'do not ask before letting more calls through')
    .action(async (server: string, preset: Preset, { yes }: Options) => {
      const after = await session.live('tools.applyPreset', { server, preset, preview: true })
      await confirmWidening(await currentRules(), after, yes)
      await showRules(session, await session.live('tools.applyPreset', { server, preset }))
    })
}
