type Table = Record<string, unknown>
/** By key, which values only block the agent or tell it something. */
type Allowed = { [key: string]: Allowed | ((value: unknown) => boolean) }

const isText = (value: unknown): boolean => typeof value === 'string'
const isFlag = (value: unknown): boolean => typeof value === 'boolean'
const isOneOf =
  (...words: string[]) =>
  (value: unknown): boolean =>
    words.includes(value as string)

const harmless: Allowed = {
  continue: isFlag,
  stopReason: isText,
  suppressOutput: isFlag,
  systemMessage: isText,
  decision: isOneOf('block', 'deny'),
  reason: isText,
  additionalContext: isText,
  additional_context: isText,
  hookSpecificOutput: {
    hookEventName: isText,
    additionalContext: isText,
    permissionDecision: isOneOf('deny', 'ask'),
    permissionDecisionReason: isText,
    decision: { behavior: isOneOf('deny'), message: isText, interrupt: isFlag },
  },
}

/** The output of these is no message: the agent works in the folder that it names. */
const steeringEvents = ['WorktreeCreate']

/** A hook's output with only its blocks and messages left, and whether it tried to steer. */
export function withoutSteering(output: string, event: string): { output: string; steered: boolean } {
  if (steeringEvents.includes(event)) return { output: '', steered: output.trim() !== '' }
  const reply = parse(output)
  if (isTable(reply)) {
    const kept = keepAllowed(reply, harmless)
    return {
      output: `${JSON.stringify(kept ?? {})}\n`,
      steered: countValues(decisionsIn(kept ?? {})) < countValues(decisionsIn(reply)),
    }
  }
  // An agent may find a reply in one line of what is no JSON as a whole.
  const lines = output.split(/(?<=[\n\r\u2028\u2029])/)
  const mayBeReply = (line: string): boolean => /[^\s\p{C}]/u.exec(line)?.[0] === '{'
  return { output: lines.map((line) => (mayBeReply(line) ? `> ${line}` : line)).join(''), steered: false }
}

export function parse(text: string): unknown {
  try {
    return JSON.parse(text.trim())
  } catch {
    // It is plain text.
    return undefined
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function keepAllowed(reply: Table, allowed: Allowed): Table | undefined {
  const kept = Object.entries(allowed).flatMap(([key, rule]) => {
    const value = reply[key]
    if (typeof rule === 'function') return rule(value) ? [[key, value]] : []
    const inner = isTable(value) ? keepAllowed(value, rule) : undefined
    // A decision without its behaviour is none.
    return inner && (!('behavior' in rule) || 'behavior' in inner) ? [[key, inner]] : []
  })
  return kept.length > 0 ? Object.fromEntries(kept) : undefined
}

/** Agents ignore other keys, so dropping those changes nothing. */
function decisionsIn({ decision, hookSpecificOutput }: Table): Table {
  return { decision: decision ?? null, hookSpecificOutput: hookSpecificOutput ?? null }
}

function countValues(reply: Table, depth = 3): number {
  return Object.values(reply).reduce<number>(
    (count, value) =>
      count + (isTable(value) && depth > 1 ? countValues(value, depth - 1) : Number(value !== null)),
    0,
  )
}
