// Each oracle below is written from its agent's documentation, and shares no code with the importer.
import { basename, dirname } from 'node:path'
import fc from 'fast-check'
import { stringify } from 'smol-toml'
import { expect, it } from 'vitest'
import { prepareLaunch } from '#main/mcp/launch.ts'
import { registerTools } from '#main/tools/audiences.ts'
import { trustedProject } from '../scopes/projects.ts'
import { createSandbox, startHost } from '../support/host.ts'

const variables: Record<string, string> = { TOKEN: 's3cret', USER: 'bob', DOLLARS: '$USER${TOKEN}' }
const tools = ['read', 'write', 'wipe']

interface Place {
  home: string
  project: string
}

/** What an agent would do with one entry. */
interface Started {
  on: boolean
  line?: string[]
  env?: Record<string, string>
  cwd?: string
  url?: string
  headers?: Record<string, string>
  tools: string[]
  toolTimeoutMs?: number
}

interface Agent {
  id: string
  /** Its own references, to be mixed with those of others. */
  references: string[]
  /** What cannot stand in its texts. */
  without?: RegExp
  expand: (text: string, place: Place) => string
  local?: Record<string, fc.Arbitrary<unknown>>
  remote?: (url: fc.Arbitrary<string>, headers: fc.Arbitrary<object>) => fc.Arbitrary<object>
  either?: Record<string, fc.Arbitrary<unknown>>
  /** Keys that we cannot carry, and so must name. */
  foreign: Record<string, unknown>
  /** What its own keys change about the plain reading. */
  means?: (entry: any, started: Started, place: Place) => Partial<Started>
  /** Writes the file. `off` are to be switched off in the agent's own way. */
  file: (servers: Record<string, any>, off: string[]) => string | object
}

const someTools = fc.subarray(tools)
const allowing = (allowed = tools, denied: string[] = []) => allowed.filter((tool) => !denied.includes(tool))
const flagged = (servers: Record<string, object>, off: string[], flag: object) =>
  Object.fromEntries(
    Object.entries(servers).map(([name, entry]) => [name, { ...entry, ...(off.includes(name) && flag) }]),
  )

function editor(text: string, { home, project }: Place) {
  const known: Record<string, string> = {
    userHome: home,
    workspaceFolder: project,
    pathSeparator: '/',
    '/': '/',
  }
  return text.replace(/\$\{(env:)?([\w/]+)\}/g, (all, env, name) =>
    env ? (variables[name] ?? '') : (known[name] ?? all),
  )
}

function shell(text: string) {
  return text.replace(
    /\$(?:(\w+)|\{(\w+)(?::-([^}]*))?\})/g,
    (all, bare, name, fallback) => variables[bare ?? name] ?? fallback ?? all,
  )
}

const editorReferences = ['${env:TOKEN}', '${env:DOLLARS}', '${userHome}', '${workspaceFolder}', '${/}']
const vscode: Omit<Agent, 'id'> = {
  references: editorReferences,
  expand: editor,
  foreign: { dev: { watch: 'src/**' }, gallery: true },
  means: (_entry, { line }, { home }) => ({ line: line?.map((word) => word.replace(/^~(?=\/|$)/, home)) }),
  file: (servers, off) => ({ servers: flagged(servers, off, { disabled: true }) }),
}

const agents: Agent[] = [
  {
    id: 'grok',
    references: [],
    // Grok expands a text twice and Gatehouse once, so they differ where the first pass leaves a `$`.
    without: /^\$+$|DOLLARS/,
    expand: shell,
    either: { tool_timeout_sec: fc.constantFrom(5, 120) },
    foreign: {},
    means: (entry) => ({ toolTimeoutMs: entry.tool_timeout_sec && entry.tool_timeout_sec * 1000 }),
    file: (servers, off) => stringify({ disabled_mcp_servers: off, mcp_servers: servers }),
  },
  {
    id: 'claude',
    references: [],
    expand: (text) =>
      text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (all, name, fallback) => variables[name] ?? fallback ?? all),
    either: { timeout: fc.constantFrom(5000, 90_000) },
    foreign: { headersHelper: 'print-token', alwaysLoad: true },
    means: (entry) => ({ cwd: undefined, toolTimeoutMs: entry.timeout }),
    file: (servers, off) => ({ mcpServers: flagged(servers, off, { disabled: true }) }),
  },
  {
    id: 'claude-desktop',
    references: editorReferences,
    expand: (text) => text,
    foreign: { autoApprove: ['read'] },
    means: () => ({ cwd: undefined }),
    file: (servers, off) => ({ mcpServers: flagged(servers, off, { disabled: true }) }),
  },
  {
    id: 'cursor',
    references: editorReferences,
    expand: editor,
    foreign: { envFile: '.env' },
    file: (servers, off) => ({ mcpServers: flagged(servers, off, { disabled: true }) }),
  },
  { id: 'vscode', ...vscode },
  { id: 'vscode-insiders', ...vscode },
  {
    id: 'gemini',
    references: [],
    expand: shell,
    remote: (url, headers) =>
      fc.oneof(
        fc.record({ url, headers }),
        fc.record({ httpUrl: url, url: fc.constant('http://127.0.0.1:1/sse'), headers }),
      ),
    either: { includeTools: someTools, excludeTools: someTools, timeout: fc.constantFrom(5000, 600_000) },
    foreign: { trust: true, authProviderType: 'google_credentials' },
    means: (entry) => ({
      tools: allowing(entry.includeTools, entry.excludeTools),
      toolTimeoutMs: entry.timeout,
    }),
    file: (mcpServers, excluded) => ({ mcpServers, mcp: { excluded } }),
  },
  {
    id: 'codex',
    references: editorReferences,
    expand: (text) => text,
    local: { env_vars: fc.subarray(['TOKEN', 'DOLLARS']) },
    remote: (url, headers) =>
      fc.record(
        {
          url,
          http_headers: headers,
          env_http_headers: fc.constant({ 'X-Who': 'USER' }),
          bearer_token_env_var: fc.constant('TOKEN'),
        },
        { requiredKeys: ['url'] },
      ),
    either: {
      enabled_tools: someTools,
      disabled_tools: someTools,
      tool_timeout_sec: fc.constantFrom(5, 120),
    },
    foreign: { required: true },
    means: (entry, { env }) => ({
      env: env && {
        ...Object.fromEntries((entry.env_vars ?? []).map((name: string) => [name, variables[name]])),
        ...env,
      },
      headers: entry.url && {
        ...entry.http_headers,
        ...(entry.env_http_headers && { 'X-Who': 'bob' }),
        ...(entry.bearer_token_env_var && { Authorization: 'Bearer s3cret' }),
      },
      tools: allowing(entry.enabled_tools, entry.disabled_tools),
      toolTimeoutMs: entry.tool_timeout_sec && entry.tool_timeout_sec * 1000,
    }),
    file: (servers, off) => stringify({ mcp_servers: flagged(servers, off, { enabled: false }) }),
  },
]

function entries({ references, without, local, remote, either, foreign }: Agent) {
  const pieces = [
    'pa',
    '$',
    '$$',
    'w0rd',
    '$USER',
    '${TOKEN}',
    '${DOLLARS}',
    '${UNSET}',
    '${UNSET:-or}',
    ' ',
    '"',
    "'",
    '\\',
    '%USER%',
    '~/',
    'é',
    ...references,
  ]
  const text = fc
    .array(fc.constantFrom(...pieces.filter((piece) => !without?.test(piece))), { maxLength: 5 })
    .map((parts) => parts.join(''))
  const pairs = (...names: string[]) =>
    fc.dictionary(fc.constantFrom(...names), text, { noNullPrototype: true })
  const url = fc
    .constantFrom('', '?key=$USER', '?key=${TOKEN}')
    .map((query) => `http://127.0.0.1:1/mcp${query}`)
  const headers = pairs('X-Key', 'X-Team')
  const started = fc.oneof(
    fc.record(
      {
        command: fc.constant('/my tools/server'),
        args: fc.array(text, { maxLength: 4 }),
        env: pairs('A', 'API_KEY'),
        cwd: fc.constant('/srv'),
        ...local,
      },
      { requiredKeys: ['command'] },
    ),
    remote?.(url, headers) ?? fc.record({ type: fc.constant('http'), url, headers }),
  )
  const constants = Object.entries(foreign).map(([key, value]) => [key, fc.constant(value)])
  const extras = fc.record({ ...either, ...Object.fromEntries(constants) }, { requiredKeys: [] })
  return fc.record({
    entry: fc.tuple(started, extras).map(([main, more]): any => ({ ...main, ...more })),
    on: fc.nat(4).map(Boolean),
  })
}

function oracle(agent: Agent, entry: any, on: boolean, place: Place): Started {
  if (!on) return { on, tools: [] }
  const expand = (text: string) => agent.expand(text, place)
  const expandAll = (map: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(map).map(([name, value]) => [name, expand(value)]))
  const plain: Started = entry.command
    ? {
        on,
        tools,
        line: [entry.command, ...(entry.args ?? [])].map(expand),
        env: expandAll(entry.env),
        cwd: entry.cwd,
      }
    : { on, tools, url: new URL(expand(entry.httpUrl ?? entry.url)).href, headers: expandAll(entry.headers) }
  return { ...plain, ...agent.means?.(entry, plain, place) }
}

it.each(agents)('gives the server that $id would have started, or names what it left out', async (agent) => {
  const sandbox = createSandbox()
  const place = { home: sandbox.home, project: await trustedProject(sandbox, 'harbour') }
  const env = { ...sandbox.env, ...variables }
  const { run, host } = await startHost(sandbox, { role: 'one-shot', project: place.project, env })
  const { file } = host.workspace.status.agents.find(({ id }) => id === agent.id)!

  async function started(name: string, entry: any): Promise<Started> {
    const { launchSpec, spec } = host.scopes.own.find(name)
    if (!launchSpec) return { on: spec.identity.enabled, tools: [] }
    const { target } = await prepareLaunch(name, launchSpec, host.services)
    const offered = tools.map((tool) => ({ name: tool, inputSchema: { type: 'object' as const } }))
    const timeout = launchSpec.toolTimeoutMs('read')
    const common = {
      on: true,
      tools: registerTools(name, offered, spec.toolRules).flatMap((tool) => (tool.enabled ? tool.name : [])),
      toolTimeoutMs: timeout === 6_000_000 ? undefined : timeout,
    }
    if (target.transport === 'http') return { ...common, url: target.url.href, headers: target.headers }
    const named = [...Object.keys(entry.env ?? {}), ...(entry.env_vars ?? [])]
    return {
      ...common,
      line: [target.command, ...target.args],
      env: Object.fromEntries(named.map((each) => [each, target.env[each]!])),
      cwd: target.cwd === place.project ? undefined : target.cwd,
    }
  }

  // Grok's servers are ours already, so importing one only routes it.
  const isOurs = agent.id === 'grok'
  let batch = 0
  const property = fc.asyncProperty(
    fc.array(entries(agent), { minLength: 20, maxLength: 20 }),
    async (cases) => {
      const named = cases.map((each, at) => ({ ...each, name: `s${batch}-${at}` }))
      const servers = Object.fromEntries(named.map(({ name, entry }) => [name, entry]))
      const off = named.flatMap(({ name, on }) => (on ? [] : name))
      batch++
      sandbox.configure({})
      sandbox.write(dirname(file), { [basename(file)]: agent.file(servers, off) })
      await run('agents.import', { agent: agent.id, servers: Object.keys(servers), move: isOurs })
      const previews = await run('servers.previewImport', { agent: agent.id })
      for (const { name, entry, on } of named) {
        expect(await started(name, entry), JSON.stringify(entry)).toEqual(oracle(agent, entry, on, place))
        if (isOurs) continue
        const { fields } = previews.find(({ id }) => id === name)!
        expect(fields.map(({ key }) => key)).toEqual(expect.arrayContaining(Object.keys(entry)))
        for (const { key, fate } of fields) if (key in agent.foreign) expect(fate).toBe('left-out')
      }
    },
  )
  await fc.assert(property, { seed: 14, numRuns: isOurs ? 1 : 3, endOnFailure: true })
})
