import { z } from 'zod'
import { describeEndpoint, parseServerDefinition } from '../config/server-definition.ts'
import { unwrapServers } from '../config/server-sources.ts'
import { check, isTable } from '../storage/documents.ts'
import type { ConfigKind } from './load-table.ts'
import { commandTraits, createPart, nameTrait, type Part } from './part.ts'

/** A config file that lists components by name, which all but the hooks file do. */
interface ConfigFormat {
  entries: (document: unknown, file: string) => [name: string, definition: unknown][]
  describe: (name: string, definition: unknown, file: string) => Description
  /** The file that lists just these entries. */
  write: (entries: [name: string, definition: unknown][]) => unknown
}

interface Description {
  description?: string
  runs?: string
  needsScripts: boolean
}

const table = z.record(z.string(), z.unknown())
const languageServerSchema = z.object({
  command: z.string(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
})
const monitorSchema = z.object({ command: z.string(), description: z.string().optional() })

function serversUnder(key: string): ConfigFormat['entries'] {
  return (document, file) => {
    const servers = check(table, document, file)
    return Object.entries(unwrapServers({ ...servers, mcpServers: servers[key] }))
  }
}

function describeMcpServer(name: string, definition: unknown, file: string): Description {
  const { endpoint, setup } = parseServerDefinition(name, definition, file)
  // A setup answer is spliced into the command, so the choices are part of what is approved.
  const choices = Object.entries(setup?.variables ?? {}).map(
    ([key, { map }]) => `{{${key}}}: ${Object.values(map).join(' | ')}`,
  )
  const helper = isTable(definition) ? definition.headersHelper : undefined
  const helpers = typeof helper === 'string' ? [`headersHelper: ${helper}`] : []
  return {
    description:
      helpers.length > 0 ? 'Claude Code runs its headersHelper for headers. Gatehouse does not' : undefined,
    runs: [describeEndpoint(endpoint), ...choices, ...helpers].join('\n'),
    needsScripts: endpoint.transport === 'stdio' || helpers.length > 0,
  }
}

function describeSetting(name: string, value: unknown): Description {
  if (name === 'agent' && typeof value === 'string')
    return { description: `Puts the agent ${value} in charge of every conversation`, needsScripts: false }
  // Any other setting may name a command, as `subagentStatusLine` does.
  return { runs: JSON.stringify(value), needsScripts: true }
}

export const configFormats: Record<Exclude<ConfigKind, 'hooks'>, ConfigFormat> = {
  mcpServers: {
    entries: serversUnder('mcpServers'),
    describe: describeMcpServer,
    write: (entries) => ({ mcpServers: Object.fromEntries(entries) }),
  },
  lspServers: {
    entries: serversUnder('lspServers'),
    describe: (name, definition, file) => ({
      runs: describeEndpoint({
        transport: 'stdio',
        ...check(languageServerSchema, definition, `${file} (\`${name}\`)`),
      }),
      needsScripts: true,
    }),
    write: Object.fromEntries,
  },
  monitors: {
    entries: (document, file) =>
      check(z.array(z.looseObject({ name: z.string() })), [document].flat(), file).map((monitor) => [
        monitor.name,
        monitor,
      ]),
    describe: (name, definition, file) => {
      const { command, description } = check(monitorSchema, definition, `${file} (\`${name}\`)`)
      return { description, runs: command, needsScripts: true }
    },
    write: (entries) => entries.map(([, monitor]) => monitor),
  },
  settings: {
    entries: (document, file) =>
      Object.entries(check(table, document, file)).filter(([key]) => key !== '$schema'),
    describe: describeSetting,
    write: Object.fromEntries,
  },
  apps: {
    entries: (document, file) => Object.entries(check(z.object({ apps: table }), document, file).apps),
    describe: (_name, definition) => ({
      description: 'A connector that Codex offers to the model',
      runs: JSON.stringify(definition),
      needsScripts: false,
    }),
    write: (entries) => ({ apps: Object.fromEntries(entries) }),
  },
}

export function entryPart(
  kind: keyof typeof configFormats,
  name: string,
  definition: unknown,
  file: string,
): Part {
  const described = configFormats[kind].describe(name, definition, file)
  const traits = [...(described.runs ? commandTraits(described.runs) : []), nameTrait(name)]
  return createPart({ kind, name, file, ...described, definition, traits })
}
