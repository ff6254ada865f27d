import type { Command } from 'commander'
import { attempt, describeProblem, GatehouseError, unwrap } from '#shared/errors.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { updateChanged } from '../../host/workflows/switch-revision.ts'
import { checkOneDigest, type Report, reportEach } from '../many.ts'
import { describePendingUpdate, nextStep, pluginJson } from '../plugin-text.ts'
import type { Session } from '../session.ts'
import { confirm, isInteractive, readSecret, tell } from '../terminal.ts'
import { describeTrust, requireConsent } from './plugin-trust.ts'

interface UpdateOptions {
  yes?: boolean
  skip?: boolean
  digest?: string
}

async function update(
  session: Session,
  plugin: string,
  { yes, digest }: UpdateOptions,
  named: boolean,
): Promise<PluginStatus> {
  const before = await session.local('plugins.show', { plugin })
  // Consent that is given in advance is for the version that was last shown, whatever has been published since.
  const takesStaged = yes === true && before.update !== undefined
  const evenIfSkipped = digest !== undefined || (named && yes)
  const status = takesStaged ? before : await session.change('plugins.checkUpdate', { plugin, evenIfSkipped })
  const { id, update: pending } = status
  if (digest !== undefined && digest !== (pending?.digest ?? status.digest)) throw updateChanged(status.name)
  if (!pending) {
    session.say(
      status.skipped
        ? `The newest version of \`${id}\` is the one that you skipped. See it with \`gatehouse plugin update ${id} --digest ${status.skipped}\`.`
        : `\`${id}\` is up to date.`,
    )
    return status
  }
  const shown = { plugin: id, digest: pending.digest }
  const diffs: string[] = []
  for (const { path } of pending.files) diffs.push(await session.local('plugins.diff', { ...shown, path }))
  session.say(describePendingUpdate(status, pending, diffs))
  if (!yes && !(await confirm('Accept this update?'))) {
    session.say(
      `It is staged, and the version you have stays in use. Accept it with \`gatehouse plugin update ${id} --yes --digest ${pending.digest}\`.`,
    )
    return status
  }
  const updated = await session.change('plugins.acceptUpdate', shown)
  session.say(`Updated \`${updated.id}\`. ${nextStep(updated)}`)
  if (takesStaged) await mentionNewer(session, updated.id, pending.digest)
  return updated
}

async function mentionNewer(session: Session, plugin: string, digest: string): Promise<void> {
  const newer = await attempt(() => session.change('plugins.hasNewer', { plugin, digest }))
  if (!newer.ok) session.say(`Could not look for a newer version. ${describeProblem(newer.problem)}`)
  else if (newer.value)
    session.say(`A newer version exists. See it with \`gatehouse plugin update ${plugin}\`.`)
}

interface AdoptOptions {
  yes?: boolean
  digest?: string
}

/** Where nobody can consent, a plugin that is running is only copied, and `plugin trust` then hands it over. */
async function adopt(session: Session, wanted: string, { yes, digest }: AdoptOptions): Promise<void> {
  if (digest !== undefined && !yes)
    throw new GatehouseError('usage', 'A digest is for a consent, so add --yes.')
  const { plugin, agent, needsReview, notes } = await session.local('adoption.preview', { plugin: wanted })
  const isReviewed = yes === true || (needsReview && isInteractive())
  session.say([
    ...(isReviewed ? describeTrust(plugin, plugin.except, plugin.rights) : []),
    ...notes.map(inEnglish),
  ])
  if (isReviewed) await requireConsent(yes, `Trust and adopt \`${plugin.id}\`?`, 'Nothing was adopted.')
  const consent = isReviewed ? (digest ?? plugin.digest) : undefined
  const status = await session.change('plugins.adopt', { plugin: plugin.id, digest: consent })
  const next =
    status.outlook.length > 0
      ? `${agent} runs its own copy until you review this one with \`gatehouse plugin trust ${status.id}\`.`
      : nextStep(status)
  session.done(
    pluginJson(status),
    `Adopted \`${status.id}\`${status.version ? ` at ${status.version}` : ''}. ${next}`,
  )
}

function reportVersion(done: string, status: PluginStatus): Report {
  return {
    json: pluginJson(status),
    text: `${done} \`${status.id}\`${status.version ? ` at ${status.version}` : ''}. ${nextStep(status)}`,
  }
}

export function addInstallVerbs(plugin: Command, session: Session): void {
  plugin
    .command('install <plugin...>')
    .description('install from a marketplace, a git URL or a folder; nothing runs yet')
    .option('--digest <digest>', 'refuse unless the files have this digest, from `plugin inspect`')
    .action(async (wanted: string[], { digest }: { digest?: string }) => {
      checkOneDigest(digest, wanted)
      const outcomes = await session.changeAll(
        'plugins.install',
        wanted.map((name) => ({ plugin: name, digest })),
      )
      await reportEach(session, wanted, outcomes, (status) => reportVersion('Installed', status))
    })

  plugin
    .command('rollback <plugin>')
    .description('return to the version before the last update')
    .action(async (wanted: string) => {
      const { trusted, previous } = await session.local('plugins.show', { plugin: wanted })
      const status = await session.change('plugins.rollback', { plugin: wanted, digest: previous?.digest })
      if (trusted && !status.trusted) tell('Warning: that version is not trusted, so the plugin has stopped.')
      const { json, text } = reportVersion('Rolled back', status)
      session.done(json, text)
    })

  plugin
    .command('adopt <plugin>')
    .description("move a plugin that Grok or Claude Code installed into Gatehouse's store")
    .option('-y, --yes', 'trust it as its review shows, so that it is handed over at once')
    .option('--digest <digest>', 'with --yes, refuse unless the files have this digest, from `plugin show`')
    .action((wanted: string, options: AdoptOptions) => adopt(session, wanted, options))

  plugin
    .command('uninstall <plugin...>')
    .description('remove plugins, with their grants, switches and options')
    .action(async (wanted: string[]) => {
      const outcomes = await session.changeAll(
        'plugins.uninstall',
        wanted.map((name) => ({ plugin: name })),
      )
      await reportEach(session, wanted, outcomes, (_done, name) => ({
        json: { name, removed: true },
        text: `Uninstalled \`${name}\`.`,
      }))
    })

  plugin
    .command('update [plugin]')
    .description('stage the newest version, and show what would change')
    .option('-y, --yes', 'accept it; where a version is staged already, that one')
    .option('--digest <digest>', 'refuse any version but the one that was shown with this digest')
    .option('--skip', 'discard the staged version, and do not offer it again')
    .action(async (wanted: string | undefined, options: UpdateOptions) => {
      const { skip, digest } = options
      checkOneDigest(digest, wanted === undefined ? [] : [wanted])
      const { plugins } = (await session.local('host.snapshot', {})).workspace
      const ours = plugins
        .filter(({ scope, outlook }) => scope === 'install' && outlook.length === 0)
        .map(({ id }) => id)
      const results: PluginStatus[] = []
      for (const id of wanted === undefined ? ours : [wanted]) {
        const outcome = await attempt(() =>
          skip
            ? session.change('plugins.skipUpdate', { plugin: id })
            : update(session, id, options, wanted !== undefined),
        )
        if (outcome.ok || wanted !== undefined) results.push(unwrap(outcome))
        else session.partlyFailed(id, outcome.problem)
      }
      const summary =
        wanted === undefined && ours.length === 0
          ? 'No plugin is installed.'
          : skip
            ? 'Nothing is staged now.'
            : []
      session.done(results.map(pluginJson), summary)
    })

  plugin
    .command('configure <plugin> <option> [value]')
    .description('set a value that a plugin asks for; without one, it is read from standard input')
    .option('--clear', 'forget the value')
    .action(
      async (wanted: string, key: string, given: string | undefined, { clear }: { clear?: boolean }) => {
        const value = clear ? null : (given ?? (await readSecret(key)))
        const status = await session.change('plugins.configure', { plugin: wanted, values: { [key]: value } })
        session.done(pluginJson(status), `\`${key}\` is ${clear ? 'cleared' : 'set'}.`)
      },
    )
}
