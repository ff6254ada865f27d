import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Input } from '#shared/contract.ts'
import { canApply } from '#shared/setup.ts'
import type { TestHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'

export function setupFile(sandbox: Sandbox) {
  return join(sandbox.project, 'gatehouse.json')
}

/** As a clone of the project would bring it. */
export function copyProject(from: Sandbox, to: Sandbox) {
  cpSync(from.project, to.project, { recursive: true })
}

export function editSetup(sandbox: Sandbox, edit: (setup: any) => unknown) {
  const setup = JSON.parse(sandbox.read(setupFile(sandbox)))
  edit(setup)
  sandbox.write('project', { 'gatehouse.json': JSON.stringify(setup, null, 2) })
}

/** Consents to all that the review shows. */
export async function applyAll({ run }: Pick<TestHost, 'run'>, more: Partial<Input<'setup.apply'>> = {}) {
  const { differences } = await run('setup.review', {})
  const fingerprints = differences.filter(canApply).map(({ fingerprint }) => fingerprint)
  return { differences, ...(await run('setup.apply', { fingerprints, ...more })) }
}

/** Every file under a home, but for what any command may write. */
export function stateOf({ home }: Sandbox) {
  return Object.fromEntries(
    readdirSync(home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((file) => !/\.gatehouse\/(cache|bin|run)\//.test(file))
      .map((file) => [file, readFileSync(file, 'utf8')]),
  )
}

/** Has git leave a line each time that a repository on this computer answers a fetch of this home's. */
export function countFetches(sandbox: Sandbox) {
  const log = sandbox.path('fetches')
  sandbox.write(sandbox.home, { '.gitconfig': `[uploadpack]\npackObjectsHook = "echo >>${log}; "\n` })
  return () => sandbox.read(log).length
}
