import type { Command } from 'commander'
import { describeProblem, GatehouseError } from '#shared/errors.ts'
import type { ProjectStatus } from '#shared/servers.ts'
import type { Session } from '../session.ts'
import { oneLine, quoted } from '../terminal.ts'
import { requireConsent } from './plugin-trust.ts'

async function currentProject(session: Session): Promise<ProjectStatus> {
  const { project } = (await session.local('host.snapshot', {})).workspace
  if (!project) throw new GatehouseError('not-found', 'The project folder cannot be read.')
  return project
}

function describe({ root, trusted, servers, problems = [] }: ProjectStatus): string[] {
  const none = problems.length > 0 ? 'no servers that can be read.' : 'no servers.'
  return [
    `${root} is ${trusted ? '' : 'not '}trusted, and defines ${servers.length > 0 ? 'these servers:' : none}`,
    ...servers.flatMap(({ name, review, file, runs, was, overriddenBy, overrides }) => [
      `  ${oneLine(name)} (${review}), in ${file}`,
      ...quoted(runs),
      ...(was && was !== runs ? ['    It was:', ...quoted(was)] : []),
      ...(overriddenBy
        ? [`    It will not run: the \`${oneLine(name)}\` in ${overriddenBy.file} wins.`]
        : []),
      ...overrides.map(
        (loser) => `    In this project it wins over the \`${oneLine(name)}\` in ${loser.file}.`,
      ),
    ]),
    ...problems.map((problem) => `  ${oneLine(describeProblem(problem))}`),
  ]
}

export function addProjectVerbs(project: Command, session: Session): void {
  project
    .command('show')
    .description('show what the project would run')
    .action(async () => {
      const status = await currentProject(session)
      session.done(status, describe(status))
    })

  project
    .command('trust')
    .description("trust the folder, and approve its servers' commands as they are now")
    .option('-y, --yes', 'do not ask')
    .action(async ({ yes }: { yes?: boolean }) => {
      const reviewed = await currentProject(session)
      const { root, servers } = reviewed
      session.say([
        ...describe(reviewed),
        "Grok shares this decision, and will then also load the folder's own plugins and hooks.",
      ])
      await requireConsent(yes, 'Trust it?')
      await session.change('project.trust', {
        root,
        fingerprints: servers.map(({ fingerprint }) => fingerprint),
      })
      session.done(await currentProject(session), `${root} is trusted.`)
    })

  project
    .command('untrust')
    .description("revoke that, which stops the project's servers")
    .action(async () => {
      await session.change('project.untrust', {})
      const status = await currentProject(session)
      session.done(status, `The servers of ${status.root} no longer run.`)
    })
}
