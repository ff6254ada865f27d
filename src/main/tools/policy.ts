import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { agentIdSchema } from '#shared/agents.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import {
  type Preset,
  ruleFor,
  type ToolRule,
  toolRuleSchema,
  withChange,
  withLimitsKept,
} from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import { delimiter } from './tool-id.ts'

const mostRules = 5000

// Strict, since a slip in a key, a pattern or an agent would lift a rule unseen.
const schema = z.strictObject({
  rules: z
    .array(
      z.strictObject({
        ...toolRuleSchema.shape,
        pattern: z.string().refine(canMatch, 'can match no tool'),
        agent: agentIdSchema.optional(),
      }),
    )
    .default([]),
})

export function policyStore(homes: Homes): Store<z.infer<typeof schema>> {
  return new Store(join(homes.gatehouse, 'tool-policy.json'), schema)
}

/** Returns the rules as they were, and as they are. */
export function changeRules(
  homes: Homes,
  change: (rules: readonly ToolRule[]) => ToolRule[],
): Promise<{ before: ToolRule[]; after: ToolRule[] }> {
  return policyStore(homes).update((data) => {
    const [before, after] = [data.rules, change(data.rules)]
    if (after.length > mostRules)
      throw new GatehouseError('too-large', msg('There can be at most {mostRules} rules.', { mostRules }))
    data.rules = after
    return { before, after }
  })
}

function canMatch(pattern: string): boolean {
  return /^[\w*-]{1,200}$/.test(pattern) && (pattern.includes('*') || pattern.includes(delimiter))
}

/** A rule that can match no id would only seem to protect. */
export function checkPattern(pattern: string): void {
  if (canMatch(pattern)) return
  throw new GatehouseError(
    'usage',
    msg('`{pattern}` can match no tool.', { pattern: pattern.slice(0, 200) }),
    'Give an id such as `github__delete_branch`, in which `*` stands for any text.',
  )
}

/**
 * Replaces a server's general rules. A tool that the server adds later counts as one that writes. Only `none` lifts
 * the denial of a tool, and no preset loosens a rule that it leaves.
 */
export function withPreset(
  rules: readonly ToolRule[],
  server: string,
  tools: readonly Tool[],
  preset: Preset,
): ToolRule[] {
  const prefix = server + delimiter
  const isReplaced = ({ pattern, agent, decision }: ToolRule): boolean =>
    agent === undefined &&
    pattern.startsWith(prefix) &&
    (preset === 'none' || decision !== 'deny' || pattern === `${prefix}*`)
  const others = rules.filter((rule) => !isReplaced(rule))
  if (preset === 'none') return others
  const added: ToolRule[] = [
    { pattern: `${prefix}*`, decision: preset === 'read-only' ? 'deny' : 'ask' },
    ...tools.flatMap(({ id, readOnly }) => (readOnly ? ({ pattern: id, decision: 'allow' } as const) : [])),
  ]
  const ids = tools.map(({ id }) => id)
  return withLimitsKept(added.reduce(withChange, others), others, ids)
}

/** What the answer *always* makes of the rules, if `asking` still decides the tool. Agents keep their own rules. */
export function withAlwaysAllowed(
  rules: readonly ToolRule[],
  { id, otherIds }: Tool,
  asking: ToolRule,
): ToolRule[] {
  if (!isDeepStrictEqual(ruleFor(rules, id, asking.agent, otherIds), asking)) return [...rules]
  const ofAgents = rules.filter(
    (rule) =>
      rule.agent !== undefined && rule.agent !== asking.agent && ruleFor(rules, id, rule.agent) === rule,
  )
  return withLimitsKept(withChange(rules, { ...asking, pattern: id, decision: 'allow' }), ofAgents, [id])
}
