import type { CommandName, Input, Output } from '#shared/contract.ts'
import type { Outcome } from '#shared/errors.ts'
import type { Answer, Question } from '#shared/tools.ts'
import type { Supervisor } from '../mcp/supervisor.ts'
import type { Task } from '../storage/task.ts'
import type { Approvals } from '../tools/approvals.ts'
import type { CallerServers } from '../tools/caller-servers.ts'
import type { Accounts } from './accounts.ts'
import type { ActivityLog } from './activity-log.ts'
import type { Services } from './services.ts'
import type { StatusFeed } from './status-feed.ts'
import type { Workspace } from './workspace/workspace.ts'

/** What a command may ask of the entry point that it came through. */
export interface Call extends Task {
  /** The entry point's name in the activity log. */
  agent: string
  /** Without it, the host's own scope. */
  servers?: CallerServers
  ask: (question: Question) => Promise<Answer>
  openBrowser: (url: string) => Promise<void>
}

/** All that a command can use. */
export interface Context extends Omit<Services, 'close'> {
  /** The newest reading of the files, for the caller's folder. */
  readonly workspace: Workspace
  servers: CallerServers
  supervisor: Supervisor
  accounts: Accounts
  activity: ActivityLog
  approvals: Approvals
  feed: StatusFeed
  /** Carries out another command as a step of this one. */
  run: <Name extends CommandName>(name: Name, input: Input<Name>) => Promise<Output<Name>>
  /** The same for many inputs, at the cost of one reading of the files. One that fails leaves the others alone. */
  runAll: <Name extends CommandName>(
    name: Name,
    inputs: readonly Input<Name>[],
  ) => Promise<Outcome<Output<Name>>[]>
}

/** How a command has the files read before and after its writes. A host does it at once, and a batch once for all. */
export interface Pace {
  reload: () => Promise<void>
  refresh: () => Promise<void>
  run?: Context['run']
}

/** A workflow names the parts that it needs. */
export type Uses<Part extends keyof Context> = Pick<Context, Part>

export type Result<Value> = Value | NextStep<Value>

/** The rest of a command, which waits until servers, views and agents have followed what was written so far. */
export class NextStep<Value> {
  readonly run: (workspace: Workspace) => Result<Value> | Promise<Result<Value>>
  readonly writes: boolean

  constructor(run: NextStep<Value>['run'], writes: boolean) {
    this.run = run
    this.writes = writes
  }
}

/** Goes on writing once the change so far has taken effect. */
export function afterEffect<Value>(step: NextStep<Value>['run']): NextStep<Value> {
  return new NextStep(step, true)
}

/** Answers with what the files say after the change. */
export function readBack<Value>(read: (workspace: Workspace) => Value | Promise<Value>): NextStep<Value> {
  return new NextStep(read, false)
}

type Handler<Name extends CommandName> = (
  context: Context,
  input: Input<Name>,
  call: Call,
) => Result<Output<Name>> | Promise<Result<Output<Name>>>

/** The handlers of every command that begins with `Prefix`. */
export type Handlers<Prefix extends string> = {
  [Name in Extract<CommandName, `${Prefix}${string}`>]: Handler<Name>
}

/** Commands that only some entry points can carry out. */
export type EntryPointHandlers = Partial<
  Handlers<'desktop.' | 'host.stop' | 'host.setScope' | 'host.leaseSandbox' | 'host.noteRefusal'>
>
