import { z } from 'zod'

/** From the strictest. */
export const decisions = ['deny', 'ask', 'allow'] as const
export type Decision = (typeof decisions)[number]

export const toolRuleSchema = z.object({
  /** A tool's id, in which `*` stands for any text. */
  pattern: z.string(),
  decision: z.enum(decisions),
  /** Without it, the rule is for every caller. */
  agent: z.string().optional(),
})
export type ToolRule = z.infer<typeof toolRuleSchema>

export const ruleChangeSchema = toolRuleSchema.extend({ decision: z.enum([...decisions, 'unset']) })
export type RuleChange = z.infer<typeof ruleChangeSchema>

export const presets = ['read-only', 'ask-before-writes', 'none'] as const
export type Preset = (typeof presets)[number]

/** A call that an *ask* rule holds until the user answers. */
export const waitingCallSchema = z.object({
  id: z.string(),
  agent: z.string(),
  project: z.string().optional(),
  tool: z.string(),
  /** As JSON, digit for digit. */
  input: z.string(),
  /** When the answer becomes no. */
  until: z.number(),
})
export type WaitingCall = z.infer<typeof waitingCallSchema>

export const callAnswers = ['no', 'once', 'connection', 'always'] as const
export type CallAnswer = (typeof callAnswers)[number]

/**
 * The rule that decides a tool for an agent. With none, the tool is allowed. `otherIds` are those that the tool has
 * when plugins with a server of the same name come or go. A limit holds under all of them, and an allowance does not.
 */
export function ruleFor(
  rules: readonly ToolRule[],
  id: string,
  agent: string | undefined,
  otherIds: readonly string[] = [],
): ToolRule | undefined {
  const covers = ({ pattern, decision }: ToolRule): boolean =>
    matches(pattern, id) || (decision !== 'allow' && otherIds.some((other) => matches(pattern, other)))
  return rules
    .filter((rule) => (rule.agent === undefined || rule.agent === agent) && covers(rule))
    .toSorted(byRank)[0]
}

/** An exact id first, then the longer pattern, then an agent's own rule, and last the stricter. */
export function byRank(a: ToolRule, b: ToolRule): number {
  return (
    Number(isExact(b)) - Number(isExact(a)) ||
    b.pattern.length - a.pattern.length ||
    Number(b.agent !== undefined) - Number(a.agent !== undefined) ||
    looseness(a) - looseness(b)
  )
}

export function withChange(rules: readonly ToolRule[], { decision, ...place }: RuleChange): ToolRule[] {
  const others = rules.filter((rule) => !isSamePlace(rule, place))
  return decision === 'unset' ? others : [...others, { ...place, decision }]
}

/** `rules`, with an exact rule wherever they would treat one of these tools more loosely than `limits` do. */
export function withLimitsKept(
  rules: readonly ToolRule[],
  limits: readonly ToolRule[],
  ids: readonly string[],
): ToolRule[] {
  let kept = [...rules]
  for (const agent of new Set([undefined, ...limits.map((rule) => rule.agent)])) {
    for (const id of ids) {
      const limit = ruleFor(limits, id, agent)
      if (limit && looseness(limit) < looseness(ruleFor(kept, id, agent) ?? { decision: 'allow' }))
        kept = withChange(kept, { pattern: id, decision: limit.decision, ...(agent && { agent }) })
    }
  }
  return kept
}

/** Whether some tool, of any server that may come, could be treated more loosely under `after`. It errs towards yes. */
export function widensRules(before: readonly ToolRule[], after: readonly ToolRule[]): boolean {
  const lacks = (rules: readonly ToolRule[], rule: ToolRule): boolean =>
    !rules.some((other) => isSamePlace(other, rule) && other.decision === rule.decision)
  const isLoosened = (rule: ToolRule): boolean =>
    looseness(rule) < looseness(after.find((other) => isSamePlace(other, rule)) ?? { decision: 'allow' })
  const overrules = (rule: ToolRule): boolean =>
    before.some((old) => looseness(old) < looseness(rule) && byRank(rule, old) < 0 && mayOverlap(rule, old))
  return before.some(isLoosened) || after.some((rule) => lacks(before, rule) && overrules(rule))
}

function looseness({ decision }: Pick<ToolRule, 'decision'>): number {
  return decisions.indexOf(decision)
}

function isExact({ pattern }: ToolRule): boolean {
  return !pattern.includes('*')
}

function isSamePlace(a: Omit<ToolRule, 'decision'>, b: Omit<ToolRule, 'decision'>): boolean {
  return a.pattern === b.pattern && a.agent === b.agent
}

function mayOverlap(a: ToolRule, b: ToolRule): boolean {
  if (a.agent !== undefined && b.agent !== undefined && a.agent !== b.agent) return false
  if (isExact(a) || isExact(b)) return matches(a.pattern, b.pattern) || matches(b.pattern, a.pattern)
  const [start = '', otherStart = ''] = [a, b].map(({ pattern }) => pattern.split('*')[0])
  return start.startsWith(otherStart) || otherStart.startsWith(start)
}

export function mayCoverServer(pattern: string, server: string): boolean {
  const [start = ''] = pattern.split('*')
  return start.startsWith(`${server}__`) || `${server}__`.startsWith(start)
}

export function matches(pattern: string, id: string): boolean {
  const [first = '', ...middle] = pattern.split('*')
  const last = middle.pop()
  if (last === undefined) return id === first
  let at = id.startsWith(first) ? first.length : Infinity
  for (const piece of middle) {
    const found = id.indexOf(piece, at)
    at = found < at ? Infinity : found + piece.length
  }
  return at + last.length <= id.length && id.endsWith(last)
}
