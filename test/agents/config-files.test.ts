import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseConfig } from '#main/agents/config-file.ts'
import { editJson, parseJsonObject } from '#main/storage/json-edit.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { installed } from '../trust/installed.ts'

const toml =
  '# Mine, with a café.\nmodel = "fast"  # chosen\n\n[mcp_servers.notes]\ncommand = "notes"\nenabled = false\n'
const json = (key: string) =>
  `{\n\t// Mine, with a café.\n\t"theme": "dark",\n\t"${key}": {\n\t\t"notes": { "command": "notes" }, // kept\n\t},\n}\n`
const agents = [
  { agent: 'grok', text: toml },
  { agent: 'codex', text: toml },
  { agent: 'claude', text: '{\n  "numStartups": 3,\n  "big": 12345678901234567890\n}' },
  { agent: 'claude-desktop', text: '{"mcpServers":{}}' },
  { agent: 'cursor', text: json('mcpServers') },
  { agent: 'vscode', text: json('servers') },
  { agent: 'vscode-insiders', text: json('servers') },
  { agent: 'gemini', text: json('mcpServers') },
]
const savedAs = {
  clean: (text: string) => text,
  'CRLF and a BOM': (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'no last newline': (text: string) => text.trimEnd(),
  empty: () => '',
}

async function world() {
  const sandbox = createSandbox()
  const host = await startHost(sandbox)
  const status = (id: string) => host.host.workspace.status.agents.find((agent) => agent.id === id)!
  const save = (agent: string, text: string | object) => {
    const { file } = status(agent)
    sandbox.write(dirname(file), { [file.slice(dirname(file).length + 1)]: text })
    return file
  }
  return { sandbox, status, save, ...host }
}

describe.each(agents)('$agent', ({ agent, text }) => {
  it('gets its file back byte for byte, however it was saved', async () => {
    const { sandbox, run, save } = await world()
    for (const shape of Object.values(savedAs)) {
      const file = save(agent, shape(text))
      expect(await run('agents.preview', { agent, connect: true })).toMatchObject([
        { file, diff: expect.stringMatching(/^\+.*gatehouse/m) },
      ])
      expect(sandbox.read(file)).toBe(shape(text))
      expect(await run('agents.connect', { agent })).toMatchObject({ connected: true })
      expect(parseConfig(sandbox.read(file), file)).toMatchObject(parseConfig(shape(text), file))
      expect(await run('agents.disconnect', { agent })).toMatchObject({ connected: false })
      expect(sandbox.read(file)).toBe(shape(text))
    }
  })
})

it('leaves no file or folder behind where an agent had none, with plugins delivered too', async () => {
  const { sandbox, run, allow } = await installed()
  await allow('tide')
  const listing = () =>
    readdirSync(sandbox.home, { recursive: true, withFileTypes: true })
      .filter(
        (entry) =>
          entry.isFile() && !entry.parentPath.startsWith(sandbox.gatehouse) && !entry.name.endsWith('.lock'),
      )
      .map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), 'utf8')])
  const before = listing()
  for (const { agent } of agents) {
    const { delivered, takesPlugins } = await run('agents.connect', { agent })
    expect(delivered).toEqual(takesPlugins ? ['tide@shop'] : [])
  }
  for (const { agent } of agents) await run('agents.disconnect', { agent })
  expect(listing()).toEqual(before)
  expect(existsSync(join(sandbox.home, '.cursor'))).toBe(false)
})

it('keeps what the user changed while connected, and a backup of the original', async () => {
  const { sandbox, run, save } = await world()
  const file = save('cursor', json('mcpServers'))
  await run('agents.connect', { agent: 'cursor' })
  save('cursor', sandbox.read(file).replace('dark', 'light'))
  await run('agents.disconnect', { agent: 'cursor' })
  expect(sandbox.read(file)).toBe(json('mcpServers').replace('dark', 'light'))
  const backups = join(sandbox.gatehouse, 'backups')
  const [folder] = readdirSync(backups).filter((name) => name.includes('cursor'))
  expect(sandbox.read(join(backups, folder!, 'original.json'))).toBe(json('mcpServers'))
})

it('edits through a link to a file kept with other dotfiles', async () => {
  const { sandbox, run, status } = await world()
  const real = join(sandbox.write('dotfiles', { 'mcp.json': '{}\n' }), 'mcp.json')
  mkdirSync(dirname(status('cursor').file))
  symlinkSync(real, status('cursor').file)
  await run('agents.connect', { agent: 'cursor' })
  expect(sandbox.read(real)).toContain('gatehouse')
})

it.each([
  ['{ "mcpServers": ', /mcp\.json/],
  ['{ "mcpServers": [] }', /should list servers by name/],
  ['{ "mcpServers": { "gatehouse": { "command": "other" } } }', /did not write/],
])('refuses to connect over %s, and leaves it', async (text, cause) => {
  const { sandbox, run, save } = await world()
  const file = save('cursor', text)
  await expect(run('agents.connect', { agent: 'cursor' })).rejects.toThrow(cause)
  expect(sandbox.read(file)).toBe(text)
})

it("imports servers in an agent's own dialect, and leaves its file", async () => {
  const { sandbox, run, save, host } = await world()
  const file = save(
    'codex',
    '[mcp_servers.docs]\nurl = "http://127.0.0.1:1/mcp"\nenabled = false\nenv_http_headers = { X-Key = "DOCS_KEY" }\n',
  )
  save('vscode', { servers: { 'my notes': { command: 'notes-server', args: ['${env:NOTES}'] } } })
  const before = sandbox.read(file)
  expect(await run('agents.import', { agent: 'codex', servers: ['docs'] })).toEqual(['docs'])
  const [name] = await run('agents.import', { agent: 'vscode', servers: ['my notes'] })
  expect(host.workspace.config.mcp_servers).toMatchObject({
    docs: { headers: { 'X-Key': '${DOCS_KEY}' } },
    [name!]: { args: ['${NOTES}'] },
  })
  expect(sandbox.read(file)).toBe(before)
})

it('imports each server under a name of its own, in whatever script it was named', async () => {
  const { run, save, status } = await world()
  const servers = ['笔记', '日历', 'my notes', 'my-notes', 'café']
  const entries = servers.map((name) => [name, { command: 'notes', disabled: true }])
  save('vscode', { servers: Object.fromEntries(entries) })
  const names = await run('agents.import', { agent: 'vscode', servers })
  expect(new Set(names).size).toBe(servers.length)
  expect(names.slice(-2)).toEqual(['my-notes', 'cafe'])
  expect(status('vscode').importable.every(({ taken }) => taken)).toBe(true)
})

it.each([
  ['codex', '[mcp_servers.db]\ncommand = "db"\nenabled_tools = ["read"]\n'],
  ['gemini', { mcpServers: { db: { command: 'db', includeTools: ['read'] } } }],
])('imports a server with no more tools than %s allows it', async (agent, text) => {
  const { run, save, host } = await world()
  save(agent, text)
  await run('agents.import', { agent, servers: ['db'] })
  expect(host.workspace.servers).toMatchObject([{ toolRules: { allowed: ['read'] } }])
})

it('writes a command that works with no environment at all, and offers no server that the agent has itself', async () => {
  const sandbox = createSandbox()
  const [atlas, brook] = [fixture(sandbox, 'atlas'), fixture(sandbox, 'brook')]
  sandbox.configure({ mcp_servers: { atlas: atlas.entry, brook: brook.entry } })
  sandbox.write('home/.gemini', { 'settings.json': { mcpServers: { brook: brook.entry } } })
  await sandbox.serve()
  const { file } = await sandbox.json('agent', 'connect', 'gemini', '--tools', 'all')
  const { command, args } = JSON.parse(sandbox.read(file)).mcpServers.gatehouse
  const client = new Client({ name: 'bare', version: '1' })
  sandbox.onDispose(() => client.close())
  await client.connect(
    new StdioClientTransport({
      command: '/usr/bin/env',
      args: ['-i', `HOME=${sandbox.home}`, command, ...args],
    }),
  )
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['atlas__echo'])
})

it('makes any JSON object into any other, and keeps its comments', () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(
      fc.constantFrom('a', 'b', 'c d', '界'),
      fc.oneof({ maxDepth: 3 }, fc.integer(), fc.array(fc.string(), { maxLength: 2 }), tie('object')),
    ),
  }))
  fc.assert(
    fc.property(object, object, fc.constantFrom(0, 2, '\t'), (before: any, after: any, indent) => {
      const edited = editJson(
        `// Mine.\n${JSON.stringify(before, null, indent)}`,
        'file.json',
        (document) => {
          for (const key of Object.keys(document)) delete document[key]
          Object.assign(document, after)
        },
      )
      expect(edited.startsWith('// Mine.\n')).toBe(true)
      expect(parseJsonObject(edited, 'file.json')).toEqual(after)
    }),
    { seed: 3, numRuns: 500 },
  )
})
