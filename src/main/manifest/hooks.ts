import { posix } from 'node:path'
import { z } from 'zod'
import { groupBy } from '#shared/collections.ts'
import { type Component, kindNouns } from '#shared/components.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { check, isTable, type Table } from '../storage/documents.ts'
import { invalidFile } from '../storage/files.ts'
import { checkEntryCount } from './layout.ts'
import { loadTable } from './load-table.ts'
import { commandTraits, createPart, type Part } from './part.ts'
import { relativePath } from './relative-path.ts'

const handlerSchema = z.looseObject({
  type: z.string().optional(),
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  url: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  prompt: z.string().optional(),
})
type Handler = z.infer<typeof handlerSchema>
const eventsSchema = z.record(
  z.string(),
  z.array(z.looseObject({ matcher: z.string().optional(), hooks: z.array(handlerSchema) })),
)
const modulesSchema = z.array(z.string()).default([])

/** One handler, with enough of its surroundings to write it back on its own; or code that Claude Code imports. */
export type Hook = { event: string; group: Table } | { module: string }

/** Whether a part is a hook that an agent with only these events and types of handler does not run. */
export function isForeignHook(
  { component, definition }: Part,
  known: { events: (event: string) => boolean; types: readonly string[] },
): boolean {
  if (component.kind !== 'hooks') return false
  const hook = definition as Hook
  // Only Claude Code imports modules, and takes hooks from a document's header.
  if ('module' in hook || component.within) return true
  return !known.events(hook.event) || !known.types.includes(handlerTypeOf(hook))
}

export function handlerTypeOf(hook: Hook): string {
  return 'module' in hook ? 'module' : ((hook.group.hooks as Handler[])[0]?.type ?? 'command')
}

export function parseHooksFile(document: unknown, file: string): Part[] {
  if (!isTable(document) || Array.isArray(document.hooks) || 'event' in document) {
    throw invalidFile(file, msg('its hooks are a flat list, which agents do not load; key them by event'))
  }
  const { description: _description, $schema: _schema, modules, ...bare } = document
  checkEntryCount([modules].flat().length, file)
  return [
    ...parseHookEvents(isTable(document.hooks) ? document.hooks : bare, file),
    ...check(modulesSchema, modules, file).map((path) => modulePart(path, file)),
  ]
}

/** `document` is the one in whose header they stand. */
export function parseHookEvents(written: unknown, file: string, document?: Component): Part[] {
  const groups = isTable(written) ? Object.values(written).flat() : []
  checkEntryCount(groups.flatMap((group) => (isTable(group) ? group.hooks : group)).length, file)
  return Object.entries(check(eventsSchema, written, file)).flatMap(([event, list]) =>
    list.flatMap(({ hooks, ...conditions }) =>
      hooks.map((handler) => {
        const runs = describeHandler(handler)
        return createPart({
          kind: 'hooks',
          name: event,
          description: describeConditions(conditions, handler, document),
          file,
          runs,
          needsScripts: true,
          within: document?.id,
          definition: { event, group: { ...conditions, hooks: [handler] } } satisfies Hook,
          traits: commandTraits(runs, [event, conditions.matcher]),
        })
      }),
    ),
  )
}

function modulePart(written: string, file: string): Part {
  const module = relativePath(posix.join(posix.dirname(file), written))
  return createPart({
    kind: 'hooks',
    name: 'module',
    description: 'Claude Code imports this code, which chooses its own events',
    file,
    runs: module,
    needsScripts: true,
    definition: { module } satisfies Hook,
  })
}

/** The `hooks` of a hooks file or of a header. */
export function hookEventsOf(hooks: readonly Hook[]): Table {
  const byEvent = groupBy(
    hooks.filter((hook) => 'event' in hook),
    ({ event }) => event,
  )
  return Object.fromEntries([...byEvent].map(([event, list]) => [event, list.map(({ group }) => group)]))
}

export function hooksFileOf(hooks: readonly Hook[]): Table {
  const folder = posix.dirname(`/${loadTable.hooks.path}`)
  const modules = hooks.flatMap((hook) =>
    'module' in hook ? `./${posix.relative(folder, `/${hook.module}`)}` : [],
  )
  return { hooks: hookEventsOf(hooks), ...(modules.length > 0 && { modules }) }
}

function describeHandler(handler: Handler): string {
  const { type = 'command', command, args = [], env = {}, url, headers = {}, prompt } = handler
  if (type === 'command' && command)
    return [...Object.entries(env).map((pair) => pair.join('=')), command, ...args].join(' ')
  if (type === 'http' && url)
    return [url, ...Object.entries(headers).map((pair) => pair.join(': '))].join('\n')
  return type === 'prompt' && prompt ? `Asks the model: ${prompt}` : JSON.stringify(handler)
}

/** All that tells this hook from another that runs the same command. */
function describeConditions(
  { matcher, ...others }: Table,
  handler: Handler,
  document?: Component,
): string | undefined {
  const options = Object.entries(handler).filter(([key]) => !Object.hasOwn(handlerSchema.shape, key))
  const phrases = [
    typeof matcher === 'string' && matcher !== '' && matcher !== '*' && `Matches ${matcher}`,
    document && `In the header of the ${kindNouns[document.kind]} ${document.name}`,
    ...[...Object.entries(others), ...options].map(
      ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    ),
  ]
  return phrases.filter(Boolean).join('; ') || undefined
}
