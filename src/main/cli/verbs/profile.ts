import { isAbsolute } from 'node:path'
import { type Command, Option } from 'commander'
import type { Snapshot } from '#shared/contract.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import type { ProfilePlace } from '#shared/profile-uses.ts'
import { type Profile, toolPatternsOf, toolsAllowed } from '#shared/profiles.ts'
import { noSuchProfile } from '../../config/profile-store.ts'
import type { Session } from '../session.ts'
import { tell } from '../terminal.ts'

type Listed = Profile & { usedBy: ProfilePlace[] }

function listed({ workspace: { profiles } }: Snapshot): Listed[] {
  return profiles.profiles.map((profile) => ({
    ...profile,
    usedBy: profiles.uses.flatMap(({ profile: name, ...place }) => (name === profile.name ? place : [])),
  }))
}

function describePlace({ agent, project }: ProfilePlace): string {
  return `for ${agent ?? 'everyone'}${project === undefined ? '' : ` in ${project}`}`
}

function describe({ name, items, usedBy }: Listed): string[] {
  return [
    `${name} (${usedBy.map(describePlace).join('; ') || 'not in use'})`,
    ...(items.length > 0 ? items : ['Empty: it lets nothing through.']).map((item) => `  ${item}`),
  ]
}

/** A file that cannot be read counts as a missing profile, named for that file. */
function missingIn({ workspace: { profiles } }: Snapshot): string[] {
  return profiles.uses
    .filter(({ profile }) => !profiles.profiles.some(({ name }) => name === profile))
    .map((use) =>
      isAbsolute(use.profile)
        ? `Nothing is let through for anyone until ${use.profile} can be read.`
        : `Nothing is let through ${describePlace(use)}. ${noSuchProfile(use.profile).message}`,
    )
}

/** Items add up, which surprises someone who adds a pattern to narrow a server that is already in. */
function idlePatterns(profile: Profile, { servers }: Snapshot): string[] {
  const whole = servers.filter((server) => toolsAllowed(profile, server) === 'all')
  return toolPatternsOf(profile).flatMap((pattern) =>
    whole
      .filter(({ id }) => pattern.startsWith(`${id}__`))
      .map(
        ({ id }) =>
          `Note: \`tool:${pattern}\` narrows nothing while the whole of \`${id}\` is in the profile.`,
      ),
  )
}

export function addProfileVerbs(program: Command, session: Session): void {
  const parent = program.command('profile').description('narrow what an agent or a project gets')
  // A profile grants nothing, so no verb asks. A script that passes `--yes` to every change still works.
  const verb = (name: string, description: string): Command =>
    parent.command(name).description(description).addOption(new Option('-y, --yes').hideHelp())
  const snapshot = async (): Promise<Snapshot> => {
    const now = await session.local('host.snapshot', {})
    tell(now.workspace.profileLimits.map(({ text }) => `Warning: ${inEnglish(text)}`))
    return now
  }
  const show = async (name: string): Promise<void> => {
    const now = await snapshot()
    const profile = listed(now).find((each) => each.name === name)
    if (!profile) return
    tell(idlePatterns(profile, now))
    session.done(profile, describe(profile))
  }

  parent
    .command('list')
    .description('list the profiles, and who uses each')
    .action(async () => {
      const now = await snapshot()
      const all = listed(now)
      const lines = [...all.flatMap(describe), ...missingIn(now)]
      session.done(all, lines.length > 0 ? lines : 'No profiles: every agent gets all that is enabled.')
    })

  verb('create', 'make an empty profile')
    .argument('<name>')
    .action(async (profile: string) => {
      await session.change('profiles.create', { profile })
      await show(profile)
    })

  verb('remove', 'delete a profile that is not in use')
    .argument('<name>')
    .action(async (profile: string) => {
      await session.change('profiles.remove', { profile })
      session.done({ name: profile }, `Removed the profile \`${profile}\`.`)
    })

  for (const [edit, description] of [
    ['add', 'put servers, plugins or tools into a profile'],
    ['drop', 'take them out'],
  ] as const)
    verb(edit, description)
      .argument('<name>')
      .argument('<item...>', 'server:NAME, plugin:NAME or tool:PATTERN')
      .action(async (profile: string, items: string[]) => {
        await session.change('profiles.edit', { profile, [edit]: items })
        await show(profile)
      })

  verb('use', 'choose the profile for everyone, one agent or this project')
    .argument('<name>', 'a profile, or `none`')
    .option('--agent <agent>', 'for this agent')
    .option('--here', 'in this project')
    .action(async (name: string, { agent, here }: { agent?: string; here?: boolean }) => {
      const profile = name === 'none' ? null : name
      const project = here ? (await session.hostOptions()).project : undefined
      await session.change('profiles.use', { profile, agent, project })
      await snapshot()
      const place = describePlace({ agent, project: here ? 'this project' : undefined })
      session.done(
        { profile, agent, project },
        profile === null ? `No profile is set ${place}.` : `The profile ${place} is \`${name}\`.`,
      )
    })
}
