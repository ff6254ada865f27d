import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import type { Input } from '#shared/contract.ts'
import { attempt, describeProblem, GatehouseError } from '#shared/errors.ts'
import { inEnglish, msg } from '#shared/i18n/translatable.ts'
import {
  describeRight,
  includesRight,
  listRights,
  projectWord,
  type Rights,
  usesProject,
} from '#shared/rights.ts'
import { collect } from './options.ts'
import type { Session } from './session.ts'
import { tell } from './terminal.ts'

export type Holder = Input<'sandbox.setRights'>['holder']

export interface RightsOptions {
  read?: string[]
  write?: string[]
  host?: string[]
  steer?: boolean
}

export function addRightsOptions(verb: Command, kind: Holder['kind']): Command {
  verb
    .option('--read <path>', 'may read this absolute path, or `project`; repeatable', collect)
    .option('--write <path>', 'may read and change it; repeatable', collect)
    .option('--host <host[:port]>', 'may reach this name, `*.name` or address; repeatable', collect)
  return kind === 'plugin'
    ? verb.option('--steer', "its hooks may approve and rewrite the agent's calls")
    : verb
}

/** The rights that these options give, checked. Nothing unless `flag`, which asks for a sandbox, was `given`. */
export async function rightsIn(
  session: Session,
  { read = [], write = [], host: hosts = [], steer = false }: RightsOptions,
  given: boolean | undefined,
  flag: string,
): Promise<Rights | undefined> {
  const rights = { read, write, hosts, steer }
  if (given) return session.local('sandbox.checkRights', { rights })
  if (listRights(rights).length === 0) return undefined
  throw new GatehouseError('usage', msg('Rights count only in a sandbox, so they need {flag}.', { flag }))
}

export function summarizeRights(rights: Rights | undefined): string {
  if (!rights) return 'Full rights'
  const list = listRights(rights).map((right) => inEnglish(describeRight(right)))
  return list.length > 0 ? `Sandboxed. ${list.join('; ')}` : 'Sandboxed, with nothing but its own files'
}

/** Tells of what would keep newly sandboxed code from working. */
export async function warnOfSandbox(session: Session, holder: Holder, rights: Rights): Promise<void> {
  const checked = await attempt(() => session.local('sandbox.check', {}))
  const proposed = await attempt(() => session.local('sandbox.propose', { holder }))
  const lacking = (proposed.ok ? listRights(proposed.value) : [])
    .filter((right) => !includesRight(rights, right))
    .map(({ access, target }) => `--${access === 'hosts' ? 'host' : access} ${target}`)
  const missing = [...rights.read, ...rights.write].filter(
    (path) => path !== projectWord && !existsSync(path),
  )
  const { project } = (await session.local('host.snapshot', {})).workspace
  tell([
    ...(checked.ok ? [] : [`Warning: it will not run here. ${describeProblem(checked.problem)}`]),
    ...(usesProject(rights) && !project?.trusted
      ? ['Warning: `project` gives nothing in this folder until you run `gatehouse project trust`.']
      : []),
    ...missing.map(
      (path) => `Warning: ${path} does not exist. It counts from the first start after it does.`,
    ),
    ...(lacking.length > 0 ? [`Going by its definition, it may also need: ${lacking.join(' ')}`] : []),
  ])
}
