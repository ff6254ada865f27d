import { msg } from '#shared/i18n/translatable.ts'
import { decisions, type ToolRule, widensRules, withChange } from '#shared/tool-policy.ts'
import { serverId } from '../../config/names.ts'
import { delimiter } from '../../tools/tool-id.ts'
import { everyAgent, type Setup } from './format.ts'
import { type Sides, Step } from './step.ts'

export function rulesOf({ toolPolicy }: Setup): ToolRule[] {
  return Object.entries(toolPolicy).flatMap(([agent, rules]) =>
    Object.entries(rules).map(([pattern, decision]) => ({
      pattern,
      decision,
      ...(agent !== everyAgent && { agent }),
    })),
  )
}

export function nameOfRule({ pattern, agent }: ToolRule): string {
  return agent === undefined ? pattern : `${pattern} (${agent})`
}

/** Whether adding a rule could let a call through more easily than these rules do. */
export function loosens(rules: readonly ToolRule[], rule: ToolRule): boolean {
  const rivals = rules.filter(
    ({ decision }) => decisions.indexOf(decision) < decisions.indexOf(rule.decision),
  )
  return widensRules(rivals, withChange(rivals, rule))
}

/** No rule is ever loosened, not even one that came from this file. */
export function planRules({ wanted, present, origins }: Sides): Step<ToolRule>[] {
  const [have, want] = [rulesOf(present.setup), rulesOf(wanted)]
  const [standing, named] = [
    new Map(have.map((rule) => [nameOfRule(rule), rule])),
    new Set(want.map(nameOfRule)),
  ]
  const stepOf = (rule: ToolRule): Step<ToolRule> => new Step('rule', nameOfRule(rule), rule, origins)
  const asked = want.map((rule) => {
    const [step, { decision }] = [stepOf(rule), rule]
    if (standing.get(step.name)?.decision === decision) return step
    if (loosens(have, rule)) step.kept.push(msg('`{decision}` would loosen a rule of yours.', { decision }))
    else step.change('decision', decision, msg('Set it to `{decision}`.', { decision }))
    return step
  })
  const servers = new Set([
    ...Object.keys(wanted.servers).map(serverId),
    ...Object.entries(present.setup.servers).flatMap(([id, { plugin }]) =>
      plugin !== undefined && Object.hasOwn(wanted.plugins, plugin) ? id : [],
    ),
  ])
  // Any other rule of the user's has nothing to do with the file.
  const interfering = have
    .filter((rule) => !named.has(nameOfRule(rule)))
    .map((rule) => {
      const [step, { pattern, decision }] = [stepOf(rule), rule]
      if (loosens(want, rule))
        step.kept.push(msg('Your `{decision}` outranks a stricter rule of the file.', { decision }))
      else if (servers.has(pattern.split(delimiter)[0] ?? ''))
        step.kept.push(msg('You have set it to `{decision}`.', { decision }))
      return step
    })
  return [...asked, ...interfering]
}
