import { Argument, type Command, InvalidArgumentError } from 'commander'
import { type Exception, kindNouns, kinds, parseSwitch, spellSwitch, takenAlong } from '#shared/components.ts'
import { attempt, GatehouseError, type Outcome } from '#shared/errors.ts'
import { msg, reasonOf, type Wording } from '#shared/i18n/translatable.ts'
import type { ComponentStatus, PluginStatus } from '#shared/plugins.ts'
import type { Rights } from '#shared/rights.ts'
import { findSwitch } from '../../trust/exceptions.ts'
import { checkOneDigest, type Report, reportEach } from '../many.ts'
import { describeComponent, describePlugin, nextStep, pluginJson } from '../plugin-text.ts'
import { addRightsOptions, rightsIn, type RightsOptions, warnOfSandbox } from '../rights-text.ts'
import type { Session } from '../session.ts'
import { confirm, isInteractive, oneLine, tell } from '../terminal.ts'

function switchArgument(written: string): Exception {
  const wanted = parseSwitch(written)
  if (!kinds.includes(wanted.kind)) throw new InvalidArgumentError(`KIND is one of ${kinds.join(', ')}.`)
  return wanted
}

function spell(exception: Exception): string {
  return oneLine(spellSwitch(exception))
}

function componentsNamed({ name, components }: PluginStatus, wanted: Exception): ComponentStatus[] {
  const { kind, id } = findSwitch(name, components, wanted)
  return components.filter((component) => component.kind === kind && (id ?? component.id) === component.id)
}

/** What trusting with these exceptions would let run, and which of the switches that are off it would turn on. */
export function describeTrust(
  plugin: PluginStatus,
  except: readonly Exception[],
  rights: Rights | undefined,
): string[] {
  const off = new Set(except.flatMap((each) => componentsNamed(plugin, each)).map(({ id }) => id))
  const scriptsOff = except.some(({ kind }) => kind === 'scripts')
  const backOn = plugin.except.filter(
    (standing) =>
      !except.some(({ kind, name }) => kind === standing.kind && name === undefined) &&
      (standing.name === undefined || componentsNamed(plugin, standing).some(({ id }) => !off.has(id))),
  )
  return [
    ...describePlugin({ ...plugin, rights }, (component) =>
      off.has(component.id) || (rights && component.unconfinable) || takenAlong(component, off, scriptsOff)
        ? 'stays off'
        : 'would run',
    ),
    '',
    ...(backOn.length > 0
      ? [`This switches back on: ${backOn.map(spell).join(', ')}. Name each with --except to keep it off.`]
      : []),
    ...(plugin.rights && !rights
      ? ['This takes it out of its sandbox. Add --sandbox to keep it in one.']
      : []),
    rights
      ? 'Its servers and hooks run in a sandbox, which binds neither what a skill tells the agent to run nor a remote server.'
      : 'Trusted code runs with your rights. Gatehouse has not judged whether it is safe.',
  ]
}

async function setSwitch(
  session: Session,
  wanted: string,
  target: Exception,
  on: boolean,
  yes?: boolean,
): Promise<void> {
  const shown = await session.local('plugins.show', { plugin: wanted })
  const isReached = (component: ComponentStatus): boolean =>
    target.name === undefined ? component.offWithKind === true : !component.on
  const turnedOn = on ? componentsNamed(shown, target).filter(isReached) : []
  const scriptsReturn = on && target.kind === 'scripts' && shown.except.some(({ kind }) => kind === 'scripts')
  if (turnedOn.length > 0 || scriptsReturn) {
    const widened = scriptsReturn
      ? shown.components.filter((each) => each.needsScripts && (each.on || each.kind === 'scripts'))
      : turnedOn
    session.say(widened.flatMap((component) => describeComponent('', component)))
    await requireConsent(yes, `Switch on \`${spell(target)}\`?`, 'Nothing was switched on.')
  }
  const change = { ...findSwitch(shown.name, shown.components, target), on }
  const status = await session.change('plugins.switch', { plugin: shown.id, digest: shown.digest, ...change })
  for (const agent of on ? [] : status.bypassedBy)
    tell(`Warning: ${agent} loads \`${status.id}\` by itself, and does not heed this switch.`)
  session.done(pluginJson(status), [
    `\`${spell(target)}\` of \`${status.id}\` is ${on ? 'on' : 'off'}.`,
    ...(on ? componentsNamed(status, target) : []).flatMap((component) => {
      const cause = switchInTheWay(status, component)
      return cause
        ? `The ${kindNouns[component.kind]} ${oneLine(component.name)} stays off until you switch on \`${spell(cause)}\`.`
        : []
    }),
  ])
}

function switchInTheWay(
  { components, except }: PluginStatus,
  component: ComponentStatus,
): Exception | undefined {
  if (!component.on) return component
  if (component.needsScripts && except.some(({ kind }) => kind === 'scripts')) return { kind: 'scripts' }
  return component.within === undefined
    ? undefined
    : components.find(({ id, on }) => id === component.within && !on)
}

export async function requireConsent(
  yes: boolean | undefined,
  question: string,
  refusal: Wording = 'Nothing was trusted.',
): Promise<void> {
  if (yes || (await confirm(question))) return
  throw new GatehouseError(
    'refused',
    refusal,
    isInteractive() ? undefined : 'There is no terminal to ask on, so add --yes to confirm.',
  )
}

function reportEnabled(status: PluginStatus, enabled: boolean): Report {
  if (status.enabled !== enabled)
    throw new GatehouseError(
      'refused',
      msg('`{id}` stays as it was. {reason}.', { id: status.id, reason: reasonOf(status.gates.enabled) }),
      'Change it there.',
    )
  return {
    json: pluginJson(status),
    text: enabled ? `\`${status.id}\` is enabled. ${nextStep(status)}` : `\`${status.id}\` is disabled.`,
  }
}

interface TrustOptions extends RightsOptions {
  yes?: boolean
  except?: Exception[]
  digest?: string
  sandbox?: boolean
}

/** Shows all the reviews, and asks once. A plugin that cannot be reviewed is left out of the question. */
async function trustAll(session: Session, wanted: string[], options: TrustOptions): Promise<void> {
  const { yes, except = [], digest } = options
  checkOneDigest(digest, wanted)
  const rights = await rightsIn(session, options, options.sandbox, '--sandbox')
  const reviews: Outcome<PluginStatus>[] = []
  for (const plugin of wanted) {
    const review = await attempt(async () => {
      const status = await session.local('plugins.show', { plugin })
      session.say([...(reviews.some(({ ok }) => ok) ? [''] : []), ...describeTrust(status, except, rights)])
      return status
    })
    reviews.push(review)
  }
  const reviewed = reviews.flatMap((review) => (review.ok ? review.value : []))
  if (reviewed.length > 0)
    await requireConsent(yes, `Trust ${reviewed.map(({ id }) => `\`${id}\``).join(', ')}?`)
  const granted = await session.changeAll(
    'plugins.trust',
    reviewed.map((shown) => ({
      plugin: shown.id,
      digest: digest ?? shown.digest,
      except,
      rights: rights ?? null,
    })),
  )
  const outcomes = reviews.map((review) => (review.ok && granted.shift()) || review)
  await reportEach(session, wanted, outcomes, async (status) => {
    if (!status.trusted)
      throw new GatehouseError(
        'refused',
        msg('`{id}` is not trusted. {reason}', { id: status.id, reason: reasonOf(status.gates.trust) }),
      )
    if (rights) await warnOfSandbox(session, { kind: 'plugin', id: status.id }, rights)
    return { json: pluginJson(status), text: `\`${status.id}\` is trusted. ${nextStep(status)}` }
  })
}

export function addTrustVerbs(plugin: Command, session: Session): void {
  for (const enabled of [true, false]) {
    plugin
      .command(`${enabled ? 'enable' : 'disable'} <plugin...>`)
      .description(
        enabled ? 'switch plugins on; each runs only once it is trusted too' : 'switch plugins off',
      )
      .action(async (wanted: string[]) => {
        const outcomes = await session.changeAll(
          'plugins.setEnabled',
          wanted.map((name) => ({ plugin: name, enabled })),
        )
        await reportEach(session, wanted, outcomes, (status) => reportEnabled(status, enabled))
      })
  }

  const trust = plugin
    .command('trust <plugin...>')
    .option('--sandbox', 'run it in a sandbox, with these rights:')
  addRightsOptions(trust, 'plugin')
    .description('review what plugins would run, and trust exactly those files')
    .option('-y, --yes', 'do not ask')
    .option(
      '--except <KIND[:NAME]>',
      `keep something switched off; repeatable. KIND: ${kinds.join(', ')}`,
      (written, previous?: Exception[]) => [...(previous ?? []), switchArgument(written)],
    )
    .option('--digest <digest>', 'refuse unless the files have this digest, from `plugin show`')
    .action((wanted: string[], options: TrustOptions) => trustAll(session, wanted, options))

  plugin
    .command('switch')
    .description('switch one component, or one kind, and leave the others')
    .argument('<plugin>')
    .argument('<KIND[:NAME]>', `KIND: ${kinds.join(', ')}`, switchArgument)
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .option('-y, --yes', 'do not ask before switching on')
    .action((wanted: string, target: Exception, state: string, { yes }: { yes?: boolean }) =>
      setSwitch(session, wanted, target, state === 'on', yes),
    )

  plugin
    .command('untrust <plugin...>')
    .description("revoke trust, which stops the plugins' servers")
    .action(async (wanted: string[]) => {
      session.tolerant = true
      const outcomes = await session.changeAll(
        'plugins.revoke',
        wanted.map((name) => ({ plugin: name })),
      )
      await reportEach(session, wanted, outcomes, (status) => ({
        json: pluginJson(status),
        text: `\`${status.id}\` is no longer trusted.`,
      }))
    })
}
