import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import type { Call } from '#main/host/call.ts'
import { execute } from '#main/host/execute.ts'
import { Host, type HostOptions } from '#main/host/host.ts'
import { findSwitch } from '#main/trust/exceptions.ts'
import type { Exception } from '#shared/components.ts'
import type { CommandName, HostEvent, Input, Output } from '#shared/contract.ts'
import { describeProblem } from '#shared/errors.ts'
import { FakeClock } from './fake-clock.ts'
import { repository, Sandbox, until } from './sandbox.ts'

export function createSandbox() {
  const sandbox = new Sandbox()
  onTestFinished(() => sandbox.dispose())
  return sandbox
}

/** A real host in this process, on a clock that the test moves. */
export async function startHost(
  sandbox: Sandbox,
  options: Partial<HostOptions> = {},
  open = (all: HostOptions) => Host.open(all),
) {
  const clock = new FakeClock()
  const reported: string[] = []
  const host = await open({
    env: sandbox.env,
    role: 'persistent',
    resources: join(repository, 'resources'),
    project: sandbox.project,
    clock,
    report: (problem) => reported.push(describeProblem(problem)),
    ...options,
  })
  sandbox.onDispose(async () => {
    await host.stop()
    if (reported.length > 0) throw new Error(`The host reported: ${reported.join('\n')}`)
  })
  const batches: HostEvent[][] = []
  host.feed.subscribe((events) => batches.push(events))

  const run = <Name extends CommandName>(name: Name, input: Input<Name>, call: Partial<Call> = {}) =>
    execute(host, {}, name, input, {
      agent: 'Window',
      signal: new AbortController().signal,
      progress: () => {},
      ask: async () => ({ action: 'decline' }),
      openBrowser: async () => {},
      ...call,
    }) as Promise<Output<Name>>
  const server = (id: string) => host.feed.snapshot().servers.find((status) => status.id === id)
  return {
    host,
    clock,
    batches,
    run,
    server,
    toolIds: () => host.feed.snapshot().tools.map(({ id }) => id),
    plugin: (plugin: string) => run('plugins.show', { plugin }),
    /** Waits for a state, and returns the connection. */
    reaches: async (id: string, state: string): Promise<any> =>
      (await until(() => server(id)?.connection.state === state && server(id), `${id} to be ${state}`))
        .connection,
    /** Returns the text of the result. */
    call: async (tool: string, input: Record<string, unknown> = {}, call?: Partial<Call>) =>
      (await run('tools.call', { tool, input }, call)).content.map((content) => content.text).join(''),
    setSwitch: async (plugin: string, target: Exception, on: boolean) => {
      const { components, digest } = await run('plugins.show', { plugin })
      return run('plugins.switch', { plugin, digest, ...findSwitch(plugin, components, target), on })
    },
    /** Enables a plugin, and trusts it as it is now. */
    allow: async (plugin: string, except: Input<'plugins.trust'>['except'] = []) => {
      const { digest } = await run('plugins.setEnabled', { plugin, enabled: true })
      return run('plugins.trust', { plugin, digest, except })
    },
  }
}

export type TestHost = Awaited<ReturnType<typeof startHost>>
