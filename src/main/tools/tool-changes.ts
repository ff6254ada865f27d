import type { Tool as ServerTool } from '@modelcontextprotocol/client'
import { createTwoFilesPatch } from 'diff'
import { approximate } from '#shared/exact-json.ts'
import type { ServerStatus } from '#shared/servers.ts'
import type { JsonObject, Tool, ToolChange } from '#shared/tools.ts'
import type { Accepted, Offer } from '../scope/server-spec.ts'
import { fingerprint } from '../storage/hash.ts'

/** Finding the shortest diff takes time that grows with the square of its length. */
const mostEditedLines = 1000

/** What the caller's process of a server offers, and what those of other callers do. */
export interface Offers {
  shared: Offer
  others: readonly Offer[]
}

export interface KnownTool {
  name: string
  /** Every other field, since the gateway passes on all of them. */
  definition: JsonObject
  /** Only its description and input schema were recorded. */
  partial?: boolean
  /** Only another caller's process offered it, so it is not missed when that process ends. */
  perClient?: boolean
}

/** What was first seen or last accepted of a server. A part that is absent has not been seen yet. */
export interface Known {
  tools?: KnownTool[]
  instructions?: string
}

/** Numbers are compared by value, so 1.0 in place of 1 is no change. */
function toKnown({ name, description = '', ...rest }: ServerTool): KnownTool {
  return { name, definition: approximate({ description, ...rest }) }
}

function toPartial({ name, description = '', inputSchema }: ServerTool): KnownTool {
  return { name, definition: approximate({ description, inputSchema }), partial: true }
}

function printOf({ name, definition, partial = false }: KnownTool): string {
  return fingerprint([name, definition, partial])
}

export function acceptedOf({ tools, instructions }: Known): Accepted {
  return {
    instructions,
    tools: tools && {
      fingerprints: new Set(tools.map(printOf)),
      names: new Set(tools.map(({ name }) => name)),
      expected: new Set(tools.flatMap(({ name, perClient }) => (perClient ? [] : name))),
    },
  }
}

export function changeOf(tool: ServerTool, { tools }: Accepted): Tool['change'] {
  if (!tools) return undefined
  if (!tools.names.has(tool.name)) return 'added'
  const known = [toKnown, toPartial].some((form) => tools.fingerprints.has(printOf(form(tool))))
  return known ? undefined : 'changed'
}

/** The changes that no offered tool can carry a mark for. */
export function otherChanges(offer: Offer, accepted: Accepted): NonNullable<ServerStatus['changes']> {
  const offered = new Set(offer.tools.map(({ name }) => name))
  return {
    removedTools: [...(accepted.tools?.expected ?? [])].filter((name) => !offered.has(name)).length,
    instructions: accepted.instructions !== undefined && accepted.instructions !== (offer.instructions ?? ''),
  }
}

/** Whether `withBaseline` would add anything. */
export function lacksBaseline(offer: Offer, { tools, instructions }: Accepted): boolean {
  if (instructions === undefined) return true
  return offer.tools.some((tool) => !tools || tools.fingerprints.has(printOf(toPartial(tool))))
}

/** What is seen for the first time is what the user chose when adding the server, and needs no review. */
export function withBaseline(known: Known, { tools, instructions = '' }: Offer): Known {
  const whole = new Map(tools.map((tool) => [printOf(toPartial(tool)), toKnown(tool)]))
  return {
    tools:
      known.tools?.map((tool) => whole.get(printOf(tool)) ?? tool) ??
      (tools.length > 0 ? tools.map(toKnown) : undefined),
    instructions: known.instructions ?? instructions,
  }
}

export function listChanges(known: Known, offers: Offers): ToolChange[] {
  const before = new Map(known.tools?.map((tool) => [tool.name, asText(tool)]))
  const { offered, removed, instructions } = differences(known, offers)
  return [
    ...offered.map((tool): ToolChange => {
      const old = before.get(tool.name)
      const change = old === undefined ? 'added' : 'changed'
      return { name: tool.name, change, diff: diffOf(old ?? '', asText(tool)), fingerprint: printOf(tool) }
    }),
    ...removed.map((tool): ToolChange => ({
      name: tool.name,
      change: 'removed',
      diff: diffOf(asText(tool), ''),
      fingerprint: removalPrint(tool),
    })),
    ...instructions.map((text): ToolChange => ({
      name: 'instructions',
      ofServer: true,
      change: text ? (known.instructions ? 'changed' : 'added') : 'removed',
      diff: diffOf(asLines(known.instructions), asLines(text)),
      fingerprint: fingerprint(text),
    })),
  ]
}

/** A tool whose removal is accepted is forgotten, so it is new if it returns. */
export function withAccepted(known: Known, offers: Offers, fingerprints: ReadonlySet<string>): Known {
  const { offered, removed, instructions } = differences(known, offers)
  const added = offered.filter((tool) => fingerprints.has(printOf(tool)))
  const gone = removed.filter((tool) => fingerprints.has(removalPrint(tool)))
  const decided = new Set([...added, ...gone].map(({ name }) => name))
  // Processes of one server may word a tool differently, and accepting one wording must not hold the other.
  const inUse = new Map(offeredTools(offers).map(({ recorded }) => [printOf(recorded), recorded]))
  return {
    tools: known.tools
      ?.flatMap((tool) => (decided.has(tool.name) ? (inUse.get(printOf(tool)) ?? []) : tool))
      .concat(added),
    instructions: instructions.find((text) => fingerprints.has(fingerprint(text))) ?? known.instructions,
  }
}

/** Each wording of each tool, once. */
function offeredTools({ shared, others }: Offers): { tool: ServerTool; recorded: KnownTool }[] {
  const all = [
    ...others.flatMap(({ tools }) =>
      tools.map((tool) => ({ tool, recorded: { ...toKnown(tool), perClient: true } })),
    ),
    ...shared.tools.map((tool) => ({ tool, recorded: toKnown(tool) })),
  ]
  return [...new Map(all.map((each) => [printOf(each.recorded), each])).values()]
}

function differences(
  known: Known,
  offers: Offers,
): { offered: KnownTool[]; removed: KnownTool[]; instructions: string[] } {
  const accepted = acceptedOf(known)
  const names = new Set(offers.shared.tools.map(({ name }) => name))
  return {
    offered: offeredTools(offers).flatMap(({ tool, recorded }) => (changeOf(tool, accepted) ? recorded : [])),
    removed: known.tools?.filter(({ name, perClient }) => !perClient && !names.has(name)) ?? [],
    instructions: otherChanges(offers.shared, accepted).instructions
      ? [offers.shared.instructions ?? '']
      : [],
  }
}

function removalPrint(tool: KnownTool): string {
  return fingerprint(['removed', printOf(tool)])
}

function asText({ definition: { description, inputSchema, ...rest } }: KnownTool): string {
  const others = Object.entries(rest)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([field, value]) => `${JSON.stringify(field)}: ${JSON.stringify(value, null, 2)}\n`)
  return `${String(description)}\n\n${JSON.stringify(inputSchema, null, 2)}\n${others.join('')}`
}

function asLines(text: string | undefined): string {
  return text ? `${text}\n` : ''
}

function diffOf(before: string, after: string): string {
  const options = { maxEditLength: mostEditedLines }
  const patch = createTwoFilesPatch('accepted', 'offered', before, after, undefined, undefined, options)
  if (patch !== undefined) return patch
  const [old, now] = [marked('-', before), marked('+', after)]
  const header = `--- accepted\n+++ offered\n@@ -1,${old.length} +1,${now.length} @@\n`
  return header + old.join('') + now.join('')
}

function marked(sign: string, text: string): string[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => `${sign}${line}\n`)
}
