import { type Command, Option } from 'commander'
import { inEnglish } from '#shared/i18n/translatable.ts'
import { describeRight, noRights, type Rights, widensRights } from '#shared/rights.ts'
import { modeStore } from '../../config/server-modes.ts'
import { findHomes } from '../../storage/homes.ts'
import { findServer } from '../../tools/caller-servers.ts'
import {
  addRightsOptions,
  type Holder,
  rightsIn,
  type RightsOptions,
  summarizeRights,
  warnOfSandbox,
} from '../rights-text.ts'
import type { Session } from '../session.ts'
import { tell } from '../terminal.ts'
import { requireConsent } from './plugin-trust.ts'

interface Standing {
  id: string
  rights: Rights | undefined
  /** The agents that run it by themselves. */
  outside: string[]
}

async function standingOf(session: Session, { kind, id: wanted }: Holder): Promise<Standing> {
  if (kind === 'plugin') {
    const { id, rights, outlook } = await session.local('plugins.show', { plugin: wanted })
    return { id, rights, outside: outlook.flatMap(({ agent, loads }) => (loads ? agent : [])) }
  }
  // A server whose rights cannot be read is held back, and must not be shown as having full ones.
  await modeStore(await findHomes(process.env)).read()
  const { servers } = await session.local('host.snapshot', {})
  const records = servers.map((identity) => ({ identity }))
  const { id, rights, bypassedBy = [] } = findServer(records, wanted).identity
  return { id, rights, outside: bypassedBy }
}

async function showRights(session: Session, holder: Holder): Promise<void> {
  const { id, rights, outside } = await standingOf(session, holder)
  const { refusals } = (await session.local('host.snapshot', {})).workspace
  const refused = refusals.filter((each) => each.holder.kind === holder.kind && each.holder.id === id)
  if (rights) tell(outside.map((agent) => `Warning: ${agent} runs \`${id}\` by itself, outside the sandbox.`))
  session.done({ sandboxed: rights !== undefined, ...(rights ?? noRights) }, [
    `${id}: ${summarizeRights(rights)}.`,
    ...refused.map((refusal) => `  Refused: ${inEnglish(describeRight(refusal))}`),
  ])
}

function addRightsVerb(parent: Command, kind: Holder['kind'], session: Session): void {
  const verb = parent
    .command(`sandbox <${kind === 'plugin' ? 'plugin' : 'name'}>`)
    .description(`show or replace the rights of a ${kind === 'plugin' ? 'plugin' : 'local server'}`)
    .option('--on', 'run it in a sandbox, with these rights and no others:')
  addRightsOptions(verb, kind)
    .addOption(new Option('--off', 'give it full rights').conflicts('on'))
    .option('-y, --yes', 'do not ask before widening its rights')
    .action(async (id: string, options: RightsOptions & { on?: boolean; off?: boolean; yes?: boolean }) => {
      const holder = { kind, id }
      const rights = await rightsIn(session, options, options.on, '--on')
      if (options.on || options.off) {
        const before = await standingOf(session, holder)
        if (widensRights(before.rights, rights)) {
          tell([`Now:   ${summarizeRights(before.rights)}.`, `After: ${summarizeRights(rights)}.`])
          await requireConsent(
            options.yes,
            `Widen the rights of \`${before.id}\`?`,
            'Its rights stay as they were.',
          )
        }
        await session.change('sandbox.setRights', { holder, rights: rights ?? null })
        if (rights) await warnOfSandbox(session, holder, rights)
      }
      await showRights(session, holder)
    })
}

export function addSandboxVerbs(
  { program, plugin, mcp }: Record<'program' | 'plugin' | 'mcp', Command>,
  session: Session,
): void {
  addRightsVerb(plugin, 'plugin', session)
  addRightsVerb(mcp, 'server', session)
  program
    .command('sandbox')
    .description('check the sandbox that servers and hooks can run in')
    .command('doctor')
    .description('start a trial sandbox, and say what is missing if that fails')
    .action(async () => {
      session.tolerant = true
      await session.local('sandbox.check', {})
      session.done({ ok: true }, 'The sandbox works.')
    })
}
