import { text as readAll } from 'node:stream/consumers'
import type { Command } from 'commander'
import { stripComments } from 'jsonc-parser'
import { attempt, GatehouseError, messageOf } from '#shared/errors.ts'
import { markNumbers, stringifyExact } from '#shared/exact-json.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { Content, JsonObject, Tool } from '#shared/tools.ts'
import { isTable, parseJson } from '../../storage/documents.ts'
import { reportEach } from '../many.ts'
import { count } from '../options.ts'
import type { Session } from '../session.ts'
import { confirm, oneLine, table, tell } from '../terminal.ts'
import { serverJson } from './mcp-state.ts'

const summaryLength = 90

async function discover(session: Session): Promise<Tool[]> {
  const { tools, servers } = await session.live('tools.discover', {})
  tell(
    servers
      .map((status) => serverJson(status))
      .flatMap(({ name, error }) => (error ? `Warning: no tools from \`${name}\`. ${error}` : [])),
  )
  return tools
}

function describe(tools: readonly Tool[], whenEmpty: string): string | string[] {
  const audience = ({ enabled, held, modelVisible, rule }: Tool): string => {
    if (!enabled) return 'disabled'
    if (rule?.decision === 'deny') return 'denied'
    return (held ? 'held' : modelVisible ? 'model' : 'app only') + (rule?.decision === 'ask' ? ', asks' : '')
  }
  if (tools.length === 0) return whenEmpty
  return table([
    ['ID', 'AUDIENCE', 'DESCRIPTION'],
    ...tools.map((tool) => [tool.id, audience(tool), oneLine(tool.description, summaryLength)]),
  ])
}

async function parseInput(written: string): Promise<JsonObject> {
  const text = written === '-' ? await readAll(process.stdin) : written
  const parsed = await attempt(() => parseJson(text, 'The input'))
  // Read twice, so that a mistake is reported at its place in the text as it was written.
  if (parsed.ok && isTable(parsed.value))
    return parseJson(markNumbers(stripComments(text)), 'The input') as JsonObject
  throw new GatehouseError(
    'usage',
    parsed.ok ? 'The input is not a JSON object.' : messageOf(parsed.problem),
    msg("Write it like '{example}'.", { example: '{"name": "value"}' }),
  )
}

function describeContent(content: Content): string {
  if (content.type === 'text') return content.text
  if (content.type === 'resource_link') return `[link: ${content.uri}]`
  if (content.type === 'resource') return content.resource.text ?? `[resource: ${content.resource.uri}]`
  return `[${content.type}: ${content.mimeType}; use --json for the data]`
}

export function addToolVerbs(tool: Command, session: Session): void {
  tool
    .command('list')
    .description('list the tools of every server')
    .action(async () => {
      const tools = await discover(session)
      session.done(tools, describe(tools, 'No tools. See `gatehouse mcp doctor`.'))
    })

  tool
    .command('search <query...>')
    .description('search the tools that a model can call')
    .option('-n, --limit <count>', 'how many results', count, 10)
    .action(async (words: string[], { limit }: { limit: number }) => {
      const tools = new Map((await discover(session)).map((each) => [each.id, each]))
      const hits = await session.live('tools.search', { query: words.join(' '), limit, audience: 'model' })
      const found = hits.flatMap(({ id, score }) =>
        [tools.get(id) ?? []].flat().map((each) => ({ ...each, score })),
      )
      session.done(found, describe(found, 'No tool matches.'))
    })

  for (const enabled of [true, false]) {
    tool
      .command(`${enabled ? 'enable' : 'disable'} <id...>`)
      .description(enabled ? 'let tools be called again' : 'let nothing call these tools')
      .action(async (wanted: string[]) => {
        const outcomes = await session.changeAll(
          'tools.setEnabled',
          wanted.map((name) => ({ tool: name, enabled })),
          'live',
        )
        await reportEach(session, wanted, outcomes, ({ id }) => ({
          json: { id, enabled },
          text: `\`${id}\` is ${enabled ? 'enabled' : 'disabled'}.`,
        }))
      })
  }

  tool
    .command('review <server>')
    .description(
      "show how a server's tools and instructions differ from those last accepted, and accept them",
    )
    .option('-y, --yes', 'accept without asking')
    .action(async (server: string, { yes }: { yes?: boolean }) => {
      const changes = await session.live('servers.toolChanges', { server })
      if (changes.length === 0) return session.done({ changes, accepted: false }, 'No tool has changed.')
      session.say(
        changes.flatMap(({ name, ofServer, change, diff }) => [
          `${ofServer ? "The server's instructions" : name} (${change})`,
          diff,
        ]),
      )
      const accepted = yes === true || (await confirm('Accept these changes?'))
      if (accepted)
        await session.live('servers.acceptTools', {
          server,
          fingerprints: changes.map((each) => each.fingerprint),
        })
      session.done({ changes, accepted }, accepted ? 'Accepted.' : 'Not accepted. To accept, add --yes.')
    })

  tool
    .command('call <id-or-name> [json]')
    .description('call a tool; with - the input is read from standard input')
    .action(async (wanted: string, json: string | undefined) => {
      const result = await session.live('tools.call', { tool: wanted, input: await parseInput(json ?? '{}') })
      const { content, structuredContent, isError } = result
      const bare = content.length === 0 && structuredContent !== undefined
      session.done(result, bare ? stringifyExact(structuredContent, 2) : content.map(describeContent))
      if (!isError) return
      tell(`\`${wanted}\` reported an error.`)
      process.exitCode = 1
    })
}
