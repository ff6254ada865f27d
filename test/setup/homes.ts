import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { copyProject } from './team.ts'

const oneShot = { role: 'one-shot' } as const

export async function emptyHome(from?: Sandbox) {
  const sandbox = createSandbox()
  if (from) copyProject(from, sandbox)
  return { sandbox, ...(await startHost(sandbox, oneShot)) }
}

export async function differing({ run }: Pick<TestHost, 'run'>) {
  return (await run('setup.check', {})).differences.map(({ name }) => name)
}
