import { join } from 'node:path'
import { execute } from '#main/host/execute.ts'
import { Host, type HostOptions } from '#main/host/host.ts'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import { repository, Sandbox } from '../test/support/sandbox.ts'

export async function inSandbox<T>(work: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const sandbox = new Sandbox()
  try {
    return await work(sandbox)
  } finally {
    await sandbox.dispose()
  }
}

/** A host in this process. */
export function openHost({ env, project }: Sandbox, role: HostOptions['role']): Promise<Host> {
  return Host.open({ env, project, role, resources: join(repository, 'resources'), report: console.error })
}

export function commandsOf(host: Host) {
  return <Name extends CommandName>(name: Name, input: Input<Name>) =>
    execute(host, {}, name, input, {
      agent: 'Window',
      signal: new AbortController().signal,
      progress: () => {},
      ask: async () => ({ action: 'decline' }),
      openBrowser: async () => {},
    }) as Promise<Output<Name>>
}
