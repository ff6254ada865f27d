import { commands, type CommandName } from '#shared/contract.ts'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { describeIssues } from '../storage/documents.ts'
import { whyUnwritable } from '../storage/unwritable.ts'
import { runBatch } from './batch.ts'
import {
  afterEffect,
  type Call,
  type Context,
  type EntryPointHandlers,
  type Handlers,
  NextStep,
  type Pace,
} from './call.ts'
import { recordingDecision } from './decisions.ts'
import type { Host } from './host.ts'

const snapshotHandler: Handlers<'host.snapshot'> = {
  'host.snapshot': ({ feed, servers }) => feed.snapshot(servers),
}

/** Checks a command against the contract, and carries it out. */
export async function execute(
  host: Host,
  entryPoint: EntryPointHandlers,
  name: string,
  input: unknown,
  call: Call,
  pace: Pace = host,
): Promise<unknown> {
  const atHand: Partial<Handlers<''>> = { ...snapshotHandler, ...entryPoint }
  // The others bring every workflow with them, which a start and a listing can do without.
  const handlers =
    name in atHand ? atHand : { ...atHand, ...(await import('./handlers/all.ts')).handlersOf(host) }
  const handler = Object.hasOwn(commands, name) ? handlers[name as CommandName] : undefined
  if (!handler) throw new GatehouseError('usage', msg('This host has no command `{name}`.', { name }))
  const { input: schema, changesFiles } = commands[name as CommandName]
  const { data, error } = schema.safeParse(input)
  if (error)
    throw new GatehouseError('usage', msg('{name}: {issues}.', { name, issues: describeIssues(error) }))
  const context = contextOf(host, call, pace)
  const start = (): unknown => handler(context, data as never, call)
  const command = { name: name as CommandName, input: data, agent: call.agent }
  if (changesFiles) await pace.reload()
  return recordingDecision(context, command, changesFiles ? () => applyChange(pace, context, start) : start)
}

/** The one place where a write is followed by a reading, so that no workflow has to remember it. */
async function applyChange(pace: Pace, context: Context, start: () => unknown): Promise<unknown> {
  let step = afterEffect(start)
  while (step.writes) {
    let result: unknown
    try {
      result = await step.run(context.workspace)
    } catch (error) {
      // A step that fails may still have changed something.
      await attempt(() => pace.refresh())
      const why = whyUnwritable(error)
      throw why
        ? new GatehouseError(
            'refused',
            msg('The change could not be saved: {cause}.', { cause: why.cause }),
            why.hint,
          )
        : error
    }
    await pace.refresh()
    if (!(result instanceof NextStep)) return result
    step = result
  }
  return step.run(context.workspace)
}

function contextOf(host: Host, call: Call, pace: Pace): Context {
  const { scopes, supervisor, accounts, activity, approvals, feed } = host
  const { servers = scopes.own } = call
  const context: Context = {
    ...host.services,
    environment: () => host.environment(),
    get workspace() {
      return scopes.workspaceOf(servers)
    },
    servers,
    supervisor,
    accounts,
    activity,
    approvals,
    feed,
    run: pace.run ?? ((name, input) => execute(host, {}, name, input, call) as never),
    runAll: (name, inputs) =>
      runBatch(host, context, inputs, call, (input, task, batchPace) =>
        execute(host, {}, name, input, { ...call, ...task }, batchPace),
      ) as never,
  }
  return context
}
