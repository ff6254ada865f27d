import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { Input } from '#shared/contract.ts'
import { GatehouseError } from '#shared/errors.ts'
import { inEnglish, msg } from '#shared/i18n/translatable.ts'
import type { InstallPlan } from '#shared/packages.ts'
import type { Rights } from '#shared/rights.ts'
import type { ServerStatus } from '#shared/servers.ts'
import { isBundleFile } from '../../manifest/layout.ts'
import { collect } from '../options.ts'
import {
  addRightsOptions,
  rightsIn,
  type RightsOptions,
  summarizeRights,
  warnOfSandbox,
} from '../rights-text.ts'
import type { Session } from '../session.ts'
import { isInteractive, oneLine, prompt, table, tell } from '../terminal.ts'
import { allowScriptsOption, warnOfScripts } from './mcp-versions.ts'
import { requireConsent } from './plugin-trust.ts'
import { describeInputs } from './registry.ts'

interface InstallOptions extends RightsOptions {
  as?: string
  via?: string
  set?: string[]
  fromEnv?: string[]
  sandbox?: boolean
  allowScripts?: boolean
  force?: boolean
  dryRun?: boolean
  yes?: boolean
}

type Request = Input<'packages.plan'> & { values: Record<string, string[]> }

const refusal = 'Nothing was installed.'

function valuesOf(pairs: readonly string[]): Record<string, string[]> {
  const values = new Map<string, string[]>()
  for (const pair of pairs) {
    const [, key, value] = /^-*([^=-][^=]*)=(.*)$/s.exec(pair) ?? []
    // What was typed may be a secret, and is not repeated.
    if (key === undefined || value === undefined) throw new GatehouseError('usage', '--set takes KEY=VALUE.')
    values.set(key, [...(values.get(key) ?? []), value])
  }
  return Object.fromEntries(values)
}

function describePlan({ definition, publisher, notes, unfetched }: InstallPlan): string[] {
  const { name, via, command, args = [], env = {}, url, headers = {}, package: found } = definition
  const program = command ?? (found && `(the program of the ${via === 'npm' ? 'package' : 'bundle'})`)
  const rows = [
    ['Publisher', publisher],
    [unfetched ? 'Bundle' : 'Package', found && `${found.name} ${found.version}`],
    ['Command', program],
    ...args.map((arg) => ['Argument', JSON.stringify(arg)]),
    ...Object.entries(env).map(([variable, value]) => ['Variable', `${variable}=${JSON.stringify(value)}`]),
    ['Address', url],
    ...Object.entries(headers).map(([header, value]) => ['Header', `${header}: ${value}`]),
  ]
  return [
    `${name}, via ${via}:`,
    ...table(rows.flatMap(([label, value]) => (value ? [['', label, value]] : []))),
    ...notes.map((note) => oneLine(inEnglish(note))),
  ]
}

function describeRights({ definition: { via }, rights: proposed }: InstallPlan, rights?: Rights): string[] {
  if (via === 'remote') return []
  if (proposed) return [`${summarizeRights(rights)}.`]
  return via === 'oci'
    ? ['It runs in a container, with whatever the arguments above open to it.']
    : ['Full rights. It listens on a port, so it cannot be sandboxed.']
}

/** Asks for what is required and missing. A dry run needs no secret, since it shows only the variable. */
async function completePlan(session: Session, request: Request, isDryRun = false): Promise<InstallPlan> {
  const plan = await session.local('packages.plan', request)
  if (plan.invalid) throw GatehouseError.from(plan.invalid)
  const missing = plan.inputs.filter(({ key, secret }) => plan.missing.includes(key) && !(isDryRun && secret))
  if (missing.length === 0) return plan
  tell(describeInputs(missing))
  if (!isInteractive()) {
    const list = missing.map(({ key }) => `\`${key}\``).join(', ')
    const message = msg('`{name}` needs a value for {list}.', { name: plan.definition.name, list })
    throw new GatehouseError('usage', message, 'Give each with --set KEY=VALUE.')
  }
  for (const { key, secret } of missing) request.values[key] = [await prompt(`${key}: `, { hidden: secret })]
  return completePlan(session, request, isDryRun)
}

/** The server whose name it would take. Asked first, so that nobody types a secret for an install that is then refused. */
async function findReplaced(
  session: Session,
  request: Request,
  replace: boolean | undefined,
): Promise<ServerStatus | undefined> {
  const { name } = (await session.local('packages.plan', request)).definition
  const { servers } = await session.local('host.snapshot', {})
  const found = servers.find((each) => each.name === name && each.source.kind === 'user')
  if (!found || replace) return found
  throw new GatehouseError(
    'conflict',
    msg('There is already a server named `{name}`.', { name }),
    'Choose another name with --as, or replace it with --force.',
  )
}

async function install(session: Session, wanted: string, options: InstallOptions): Promise<void> {
  const { via, allowScripts, force: replace, yes } = options
  // A registry's id holds a slash too, and may even end like a bundle.
  const isFile = isBundleFile(wanted) && (existsSync(wanted) || !/^[\w-]+\.[\w.-]+\/[^/]+$/.test(wanted))
  const source = isFile ? resolve(wanted) : wanted
  const request: Request = {
    source,
    via,
    server: options.as,
    evenIfTaken: true,
    values: valuesOf(options.set ?? []),
    fromEnvironment: options.fromEnv,
  }
  const asked = await rightsIn(session, options, options.sandbox, '--sandbox')
  const replaced = options.dryRun ? undefined : await findReplaced(session, request, replace)
  let plan = await completePlan(session, request, options.dryRun)
  if (options.dryRun) return session.done(plan.definition, describePlan(plan))

  if (plan.unfetched && !yes && isInteractive()) {
    tell(describePlan(plan))
    await requireConsent(yes, 'Download the bundle, to see what it runs?', refusal)
    plan = await completePlan(session, Object.assign(request, { fetch: true }))
  }
  const { name } = plan.definition
  // One that is replaced stays in its sandbox, if it fits into one.
  const rights = asked ?? (plan.rights && replaced?.rights)
  session.say([
    ...describePlan(plan),
    ...describeRights(plan, rights),
    ...(allowScripts ? ['Its install scripts will run, with your full rights.'] : []),
  ])
  if (plan.rights && !rights) tell('To run it in a sandbox, add --sandbox.')
  await requireConsent(yes, `Install \`${name}\`?`, refusal)
  const installed = await session.change('packages.install', {
    ...request,
    server: name,
    digest: plan.digest,
    rights,
    allowScripts,
    replace,
  })
  const { id, package: found } = installed
  if (found) warnOfScripts(id, found)
  if (rights) await warnOfSandbox(session, { kind: 'server', id }, rights)
  session.done(
    { name, id, via: plan.definition.via, package: found },
    `Installed \`${name}\`${found ? ` at ${oneLine(found.version)}` : ''}. To try it, run \`gatehouse mcp doctor ${id}\`.`,
  )
}

export function addServerInstallVerb(mcp: Command, session: Session): void {
  const verb = mcp
    .command('install <id-or-file>')
    .description("install a registry's server, or a .mcpb bundle")
    .option('--as <name>', 'what to call it')
    .option('--via <way>', "remote, npm, pypi, oci, nuget or mcpb, or a way's number in `registry show`")
    .option(
      '--set <key=value>',
      'a value for one of its inputs; a secret goes to the keychain; repeatable',
      collect,
    )
    .option(
      '--from-env <key>',
      'read this secret from its variable at each start instead; repeatable',
      collect,
    )
    .option('--sandbox', 'run it in a sandbox, with these rights and no others:')
  addRightsOptions(verb, 'server')
    .option(...allowScriptsOption)
    .option('--force', 'replace a server of the same name')
    .option('--dry-run', 'show its definition, and fetch and write nothing')
    .option('-y, --yes', 'do not ask')
    .action((wanted: string, options: InstallOptions) => install(session, wanted, options))
}
