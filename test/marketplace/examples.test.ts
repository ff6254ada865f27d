import { existsSync } from 'node:fs'
import { cp, mkdtemp, realpath, rm, utimes, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { execa } from 'execa'
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest'
import { z } from 'zod'
import { readPlugin } from '#main/manifest/read-plugin.ts'
import { readCatalog } from '#main/marketplace/catalog.ts'

let home: string
let data: string

// The spaces catch a command that forgets to quote a path.
beforeAll(async () => {
  home = await realpath(await mkdtemp(join(tmpdir(), 'gatehouse examples ')))
  await cp(join(import.meta.dirname, '../../resources/marketplace'), home, { recursive: true })
})
beforeEach(async () => {
  data = join(await mkdtemp(join(home, 'data ')), 'not made yet')
})
afterAll(() => rm(home, { recursive: true }))

const rootOf = (plugin: string) => join(home, 'plugins', plugin)

function expand(text: string, plugin: string): string {
  return text.replaceAll('${CLAUDE_PLUGIN_ROOT}', rootOf(plugin)).replaceAll('${CLAUDE_PLUGIN_DATA}', data)
}

async function runHook(plugin: string, payload: object) {
  const { parts } = await readPlugin(rootOf(plugin))
  const command = parts.find(({ component }) => component.kind === 'hooks')?.component.runs ?? ''
  return execa(expand(command, plugin), { shell: true, input: JSON.stringify(payload), reject: false })
}

async function notebookServer() {
  const { parts } = await readPlugin(rootOf('notebook'))
  const text = z.string().transform((written) => expand(written, 'notebook'))
  return z
    .object({ command: text, args: z.array(text), env: z.record(z.string(), text) })
    .parse(parts.find(({ component }) => component.kind === 'mcpServers')?.definition)
}

async function connect(): Promise<Client> {
  const client = new Client({ name: 'test', version: '1.0.0' })
  onTestFinished(() => client.close())
  await client.connect(new StdioClientTransport(await notebookServer()))
  return client
}

async function call(client: Client, name: string, input: Record<string, unknown> = {}): Promise<string> {
  const { content, isError } = await client.callTool({ name, arguments: input })
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('')
  if (isError) throw new Error(text)
  return text
}

async function save(client: Client, text: string): Promise<string> {
  return /Saved as (\w+)/.exec(await call(client, 'add_note', { text }))?.[1] ?? ''
}

describe('the example marketplace', () => {
  it('lists plugins of its own folder, described as their manifests describe them', async () => {
    const { name, entries, problem } = await readCatalog(home)
    expect({ name, problem }).toEqual({ name: 'gatehouse-examples', problem: undefined })
    expect(entries.map((entry) => entry.name)).toEqual(['notebook', 'secret-guard', 'git-craft'])
    for (const { name, details, plan } of entries) {
      const { manifest } = await readPlugin(rootOf(name))
      expect(plan).toMatchObject({ value: { place: { kind: 'vendored', path: `plugins/${name}` } } })
      expect(manifest).toMatchObject({ name, version: details.version, description: details.description })
    }
  })

  it.each([
    ['notebook', ['skills', 'hooks', 'mcpServers', 'scripts']],
    ['secret-guard', ['hooks', 'scripts']],
    ['git-craft', ['skills', 'commands', 'agents']],
  ])('shows the parts of %s with no warning, risk or variable to ask about', async (plugin, kinds) => {
    const { parts, warnings } = await readPlugin(rootOf(plugin))
    expect(new Set(parts.map(({ component }) => component.kind))).toEqual(new Set(kinds))
    expect([
      ...warnings,
      ...parts.flatMap(({ component }) => [...component.risks, ...component.variables]),
    ]).toEqual([])
  })
})

describe('notebook', () => {
  it('offers its four tools and answers a ping', async () => {
    const client = await connect()
    const { tools } = await client.listTools()
    expect(tools.map(({ name }) => name)).toEqual(['add_note', 'search_notes', 'list_notes', 'delete_note'])
    expect(await client.ping()).toEqual({})
  })

  it('keeps a note for a later session, until it is deleted', async () => {
    const first = await connect()
    const id = await save(first, 'billing: the tests need TZ=UTC')
    await first.close()

    const later = await connect()
    expect(await call(later, 'list_notes')).toContain('billing: the tests need TZ=UTC')
    await call(later, 'delete_note', { id })
    expect(await call(later, 'list_notes')).toBe('The notebook is empty.')
  })

  it('finds first the note that holds most of the words', async () => {
    const client = await connect()
    for (const text of ['Billing deploys on Fridays', 'billing uses Postgres', 'Lunch is at noon'])
      await save(client, text)
    expect(await call(client, 'search_notes', { query: 'billing DEPLOY', limit: 1 })).toMatch(
      /Fridays\n\n1 more;/,
    )
    expect(await call(client, 'search_notes', { query: 'zebra' })).toBe('No note matches.')
  })

  it('loses no note when two sessions write at once', async () => {
    const clients = await Promise.all([connect(), connect()])
    await Promise.all(clients.flatMap((client) => Array.from({ length: 10 }, () => save(client, 'a fact'))))
    expect((await call(clients[0], 'list_notes')).match(/a fact/g)).toHaveLength(20)
  })

  it('says what is wrong with a call, and deletes nothing outside its folder', async () => {
    const client = await connect()
    const outside = join(data, '../outside.md')
    await writeFile(outside, 'mine')
    await expect(call(client, 'delete_note', { id: '../outside' })).rejects.toThrow('No note has the id')
    await expect(call(client, 'add_note', { text: ' ' })).rejects.toThrow('Give `text`')
    await expect(call(client, 'list_notes', { limit: -1 })).rejects.toThrow('Give `limit`')
    await expect(call(client, 'burn_notes')).rejects.toMatchObject({ code: -32602 })
    expect(existsSync(outside)).toBe(true)
  })

  it('answers what it cannot serve with an error, and exits when stdin closes', async () => {
    const { command, args, env } = await notebookServer()
    const input = ['{', 'null', '{"method":"notifications/initialized"}', '{"id":0,"method":"prompts/list"}']
    const { stdout } = await execa(command, args, { env, input: input.join('\n'), lines: true })
    expect(stdout.map((line): unknown => JSON.parse(line))).toMatchObject([
      { id: null, error: { code: -32700 } },
      { id: null, error: { code: -32600 } },
      { id: 0, error: { code: -32601 } },
    ])
  })

  it('does not start without a full path for its notes', async () => {
    const { command, args } = await notebookServer()
    const started = execa(command, args, { env: { NOTEBOOK_DIR: '${CLAUDE_PLUGIN_DATA}' }, input: '' })
    await expect(started).rejects.toThrow('Set NOTEBOOK_DIR')
  })

  it('opens a session with the first lines of the five newest notes, or with nothing', async () => {
    expect(await runHook('notebook', {})).toMatchObject({ exitCode: 0, stdout: '' })

    const client = await connect()
    for (const day of [1, 2, 3, 4, 5, 6]) {
      const saved = new Date(2026, 0, day)
      await utimes(join(data, `${await save(client, `day ${day}\ndetail`)}.md`), saved, saved)
    }
    const { stdout } = await runHook('notebook', {})
    expect(stdout.match(/day \d|detail/g)).toEqual(['day 6', 'day 5', 'day 4', 'day 3', 'day 2'])
  })
})

describe('secret-guard', () => {
  it.each([
    { tool_input: { file_path: '/project/.env' } },
    { tool_input: { file_path: 'C:\\project\\.env.production' } },
    { tool_input: { pattern: 'TOKEN', glob: '.env*' } },
    { toolInput: { target_file: 'certs/server.pem' } },
    { toolInput: { command: 'cd app && cat "keys/id_ed25519"|head' } },
  ])('blocks %j and says why', async (payload) => {
    const { exitCode, stderr } = await runHook('secret-guard', payload)
    expect(exitCode).toBe(2)
    expect(stderr).toContain('may hold secrets')
  })

  it.each([
    { tool_input: { file_path: '/project/.env.example' } },
    { tool_input: { file_path: 'README.md', new_string: '.env' } },
    { toolInput: { command: 'cat .ssh/id_ed25519.pub; grep process.env src/env.ts' } },
    {},
  ])('lets %j through', async (payload) => {
    expect(await runHook('secret-guard', payload)).toMatchObject({ exitCode: 0, stdout: '', stderr: '' })
  })
})
