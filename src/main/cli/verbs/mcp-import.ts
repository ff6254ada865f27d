import { text as readAll } from 'node:stream/consumers'
import { type Command, Option } from 'commander'
import { describeProblem, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { EntryReport, ImportPreview } from '#shared/servers.ts'
import { freeName } from '../../config/names.ts'
import { readText } from '../../storage/files.ts'
import type { Session } from '../session.ts'
import { isInteractive, prompt, table, tell } from '../terminal.ts'

export interface ImportOptions {
  as?: string
  dryRun?: boolean
}

type Preview = Omit<ImportPreview, 'agent' | 'movable'>

export function asOption(): Option {
  return new Option('--as <name>', 'the name that one server gets here')
}

export function previewOption(): Option {
  return new Option(
    '--dry-run',
    'say of each field whether it is kept, translated or left out, and import nothing',
  )
}

export function showPreviews(session: Session, previews: readonly Preview[], { as }: ImportOptions): void {
  checkOneNamed(previews, as)
  const named = previews.map((preview) => (as ? { ...preview, suggestedName: as, clash: false } : preview))
  const lines = named.flatMap(({ id, suggestedName, target, clash, imported, problem, fields, notes }) => {
    if (problem) return [`\`${id}\` cannot be imported. ${describeProblem(problem)}`]
    const naming = clash
      ? `, whose name is taken (--as ${suggestedName})`
      : suggestedName === id
        ? ''
        : ` as \`${suggestedName}\``
    return [
      `\`${id}\`${naming}${imported ? ', imported already' : ''}: ${target}`,
      ...describe({ fields, notes }),
    ]
  })
  session.done(
    named.map(({ fields, notes, problem, ...about }) => ({
      ...about,
      fields: fields.map(({ key, fate, note }) => ({ key, fate, note: note?.reason })),
      notes: notes.map(({ reason }) => reason),
      problem: problem && describeProblem(problem),
    })),
    lines.length > 0 ? lines : 'There is nothing to import.',
  )
}

/**
 * Gives each server the name that it is to get, as its `suggestedName`. One whose name is taken gets another at a
 * terminal. Elsewhere it is left, or refused if it was `named`. With `again`, one that we have already counts too.
 */
export async function settleNames<Server extends Preview>(
  previews: readonly Server[],
  { as, named, again }: ImportOptions & { named: boolean; again?: boolean },
): Promise<{ chosen: Server[]; left: string[] }> {
  checkOneNamed(previews, as)
  const chosen: Server[] = []
  const left: string[] = []
  for (const preview of previews) {
    const { id, name, suggestedName, clash, imported } = preview
    if (as) chosen.push({ ...preview, suggestedName: as })
    else if (imported && !named && !again)
      left.push(`Left \`${id}\`: it is imported already, as \`${suggestedName}\`.`)
    else if (!clash || preview.problem) chosen.push(preview)
    else if (isInteractive()) {
      const answer = (
        await prompt(`The name \`${name}\` is taken. Import it as [${suggestedName}; - leaves it]: `)
      ).trim()
      if (answer !== '-') chosen.push({ ...preview, suggestedName: answer || suggestedName })
    } else if (named)
      throw new GatehouseError(
        'conflict',
        msg('There is already a server named `{name}`.', { name }),
        msg('Give it another name with `--as {suggestedName}`.', { suggestedName }),
      )
    else
      left.push(
        `Left \`${id}\`: there is already a server of that name. Name it, and add --as ${suggestedName}.`,
      )
  }
  return { chosen, left }
}

/** What did not come along as it was goes to stderr, so that it is also seen beside JSON. */
export function reportImport(
  session: Session,
  servers: readonly (Pick<Preview, 'suggestedName'> & Partial<EntryReport>)[],
  verb: 'Imported' | 'Moved',
  left: readonly string[],
): void {
  const lines = servers.map(({ suggestedName }) => `${verb} \`${suggestedName}\`.`)
  session.done(
    servers.map(({ suggestedName }) => ({ name: suggestedName })),
    [...(lines.length > 0 ? lines : ['There is nothing to import.']), ...left],
  )
  for (const { suggestedName, fields = [], notes = [] } of servers) {
    const told = describe({ fields: fields.filter(({ fate, note }) => fate !== 'kept' || note), notes })
    if (told.length > 0) tell([`In \`${suggestedName}\`:`, ...told])
  }
}

function describe({ fields, notes }: Omit<EntryReport, 'target'>): string[] {
  const rows = table(fields.map(({ key, fate, note }) => [key, fate.replace('-', ' '), note?.reason]))
  return [...rows, ...notes.map(({ reason }) => reason)].map((line) => `  ${line}`)
}

function checkOneNamed(previews: readonly Preview[], as: string | undefined): void {
  if (as !== undefined && previews.length !== 1)
    throw new GatehouseError('usage', '`--as` names one server.', 'Say which one to import.')
}

async function importListed(session: Session, names: string[], options: ImportOptions): Promise<void> {
  const named = names.length > 0
  const previews = await session.local('servers.previewImport', { servers: named ? names : undefined })
  if (options.dryRun) return showPreviews(session, previews, options)
  const readable = previews.filter(({ problem }) => named || !problem)
  const { chosen, left } = await settleNames(readable, { ...options, named, again: true })
  for (const { id, suggestedName } of chosen)
    await session.change('servers.import', { server: id, name: suggestedName })
  reportImport(session, chosen, 'Imported', left)
  for (const { id, problem } of previews) if (problem) session.partlyFailed(id, problem)
}

async function importText(
  session: Session,
  from: string,
  names: string[],
  options: ImportOptions,
): Promise<void> {
  const text = from === '-' ? await readAll(process.stdin) : await readText(from)
  if (text === undefined)
    throw new GatehouseError('not-found', msg('There is no file {file}.', { file: from }))
  const found = await session.local('servers.parse', { text })
  const missing = names.find((name) => !found.some((server) => server.name === name))
  if (missing !== undefined)
    throw new GatehouseError(
      'not-found',
      msg('{name} has no server `{wanted}` to import.', { name: from, wanted: missing }),
      msg('It has {names}.', { names: found.map(({ name }) => name).join(', ') }),
    )
  const { servers } = await session.local('host.snapshot', {})
  const isTaken = (name: string): boolean =>
    servers.some((each) => each.name === name && each.source.kind !== 'agent')
  const drafts = found.filter(({ name }) => names.length === 0 || names.includes(name))
  const previews = drafts.map(({ name, target, fields, notes }) => {
    const clash = isTaken(name)
    return {
      id: name,
      name,
      suggestedName: freeName(name, isTaken),
      clash,
      imported: false,
      target,
      fields,
      notes,
    }
  })
  if (options.dryRun) return showPreviews(session, previews, options)
  const { chosen, left } = await settleNames(previews, { ...options, named: names.length > 0 })
  await session.change('servers.add', {
    drafts: chosen.flatMap(({ id, suggestedName }) =>
      drafts.filter(({ name }) => name === id).map((draft) => ({ ...draft, name: suggestedName })),
    ),
  })
  reportImport(session, chosen, 'Imported', left)
}

export function addImportVerb(mcp: Command, session: Session): void {
  mcp
    .command('import [names...]')
    .description("copy servers from Claude Code's or Cursor's files; without names, all of them")
    .option('--from <file>', "read a README's JSON, TOML or command line instead; - is standard input")
    .addOption(asOption())
    .addOption(previewOption())
    .action((names: string[], options: ImportOptions & { from?: string }) =>
      options.from === undefined
        ? importListed(session, names, options)
        : importText(session, options.from, names, options),
    )
}
