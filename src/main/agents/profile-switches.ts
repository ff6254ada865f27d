import { relative } from 'node:path'
import { attempt, unwrap } from '#shared/errors.ts'
import { type Label, msg } from '#shared/i18n/translatable.ts'
import type { Table } from '../storage/documents.ts'
import { canonicalOrResolved, invalidFile, isFolder } from '../storage/files.ts'
import { isSameData } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import type { DeliveredPlugin, ProjectSwitches } from './adapter.ts'
import { readConfig } from './config-file.ts'
import { applyEdit } from './edits.ts'
import type { AgentRecord } from './records.ts'

type Switch = NonNullable<AgentRecord['switched']>[number]

/** Makes the agent's switches in each project follow that project's profile, and takes out those no longer due. */
export async function switchInProjects(
  homes: Homes,
  record: AgentRecord,
  switches: ProjectSwitches,
  plugins: readonly DeliveredPlugin[],
): Promise<void> {
  const before = record.switched ?? []
  const wanted = plugins.flatMap((plugin) =>
    Object.entries(plugin.profiled?.projects ?? {}).map(([project, on]) => ({
      project,
      key: switches.keyOf(plugin),
      on,
    })),
  )
  const after: Switch[] = []
  const outcomes = []
  for (const project of new Set([...before, ...wanted].map((each) => each.project))) {
    const [had = [], due = []] = [before, wanted].map((all) => all.filter((each) => each.project === project))
    const holdsOthers = plugins.some(
      ({ permit }) => project in (permit.plugin.install?.adopted?.reach?.projects ?? {}),
    )
    const outcome = await attempt(() => switchInProject(homes, switches, { project, had, due, holdsOthers }))
    after.push(...(outcome.ok ? outcome.value : had))
    outcomes.push(outcome)
  }
  if (!isSameData(before, after)) record.changed = 'Its plugins have changed.' satisfies Label
  record.switched = after.length > 0 ? after : undefined
  outcomes.forEach(unwrap)
}

/** Returns the switches that are ours afterwards. `holdsOthers` is set where an adopted plugin has one there too. */
async function switchInProject(
  homes: Homes,
  switches: ProjectSwitches,
  { project, had, due, holdsOthers }: { project: string; had: Switch[]; due: Switch[]; holdsOthers: boolean },
): Promise<Switch[]> {
  if (!(await isFolder(project))) return []
  const file = switches.file(project)
  // The project's files may be anyone's, and a link among them would have us edit a file elsewhere.
  if (relative(file, await canonicalOrResolved(file)) !== '')
    throw invalidFile(file, msg('it is behind a link'))
  const seen = await readConfig(file)
  const ours = due.filter(({ key, on }) => {
    const now = switches.read(seen, key)
    // A profile only narrows, so what the user has switched off there stays theirs.
    return now === undefined || (now === true && !on) || had.some((old) => old.key === key && old.on === now)
  })
  const change = (document: Table): void => {
    for (const { key, on } of had)
      if (switches.read(document, key) === on && !ours.some((each) => each.key === key))
        switches.write(document, key, undefined)
    for (const { key, on } of ours) switches.write(document, key, on)
  }
  await applyEdit(homes, { file, change, last: ours.length === 0 && !holdsOthers })
  return ours
}
