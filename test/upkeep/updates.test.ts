import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { Mirror } from '#main/marketplace/mirror.ts'
import { startNpmRegistry } from '../packages/registries.ts'
import { type Files, under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks, marketplace, skillPlugin } from '../support/plugins.ts'

const skill = (header: string, body = 'Takes a note.') => ({
  'skills/note/SKILL.md': `---\n${header}\n---\n${body}\n`,
})
const server = (env: object) => ({
  '.mcp.json': { mcpServers: { db: { command: 'node', args: ['server.js'], env } } },
})
const before: Files = {
  ...skill('description: Notes.'),
  ...server({}),
  'server.js': '1\n',
  'data.json': {},
  'steps.txt': 'true\n',
  'commands/old.md': 'An old command.\n',
  'hooks/hooks.json': hooks({ Stop: 'sh "${CLAUDE_PLUGIN_ROOT}/steps.txt"' }),
}

describe('what an update changes', () => {
  const cases: Record<string, [level: string, changes: Files]> = {
    'new-hook': [
      'rights',
      { 'hooks/hooks.json': hooks({ Stop: 'sh "${CLAUDE_PLUGIN_ROOT}/steps.txt"', SessionStart: 'id' }) },
    ],
    'new-command': ['rights', { 'commands/new.md': 'A new command.\n' }],
    'server-variable': ['rights', server({ NODE_OPTIONS: '--inspect' })],
    'pre-approval': ['rights', skill('description: Notes.\nallowed-tools: Bash')],
    'inline-shell': ['rights', skill('description: Notes.', 'Today is !`date`.')],
    script: ['code', { 'server.js': '2\n' }],
    'new-script': ['code', { 'more.py': 'pass\n' }],
    data: ['code', { 'data.json': { mode: 'other' } }],
    'text-that-is-run': ['code', { 'steps.txt': 'false\n' }],
    'new-option': ['code', { 'plugin.json': { name: 'new-option', userConfig: { key: {} } } }],
    'removed-hook': ['code', { 'hooks/hooks.json': null }],
    mode: ['code', {}],
    wording: [
      'text',
      { ...skill('description: Good notes.', 'Takes a long note.'), 'README.md': 'Hello.\n' },
    ],
    version: ['text', { 'plugin.json': { name: 'version', version: '2.0.0', description: 'Better.' } }],
    'removed-command': ['text', { 'commands/old.md': null }],
  }

  it('is told apart as rights, code or text, after one fetch of the marketplace', async () => {
    const sandbox = createSandbox()
    const names = Object.keys(cases)
    const shop = createRepository(
      sandbox.path('shop'),
      marketplace('shop', Object.fromEntries(names.map((name) => [name, skillPlugin(name, before)]))),
    )
    const { run, host } = await startHost(sandbox, { role: 'one-shot' })
    const inputs = names.map((plugin) => ({ plugin }))
    await run('marketplaces.add', { source: shop.url })
    await run('batch.run', { command: 'plugins.install', inputs })
    chmodSync(join(shop.folder, 'plugins/mode/commands/old.md'), 0o755)
    shop.commit(
      Object.assign({}, ...Object.entries(cases).map(([name, [, files]]) => under(`plugins/${name}`, files))),
    )

    const fetch = vi.spyOn(Mirror.prototype, 'fetch')
    await run('batch.run', { command: 'plugins.checkUpdate', inputs })
    expect(fetch).toHaveBeenCalledOnce()
    fetch.mockRestore()
    expect(
      Object.fromEntries(host.workspace.plugins.map(({ status }) => [status.name, status.update?.level])),
    ).toEqual(Object.fromEntries(Object.entries(cases).map(([name, [level]]) => [name, level])))
  })
})

describe('`gatehouse updates`', () => {
  it('checks plugins and servers, shows text too, and accepts each only by its digest', async () => {
    const sandbox = createSandbox()
    const npm = await startNpmRegistry(sandbox)
    npm.publish('tides', '1.0.0')
    sandbox.configure({ mcp_servers: { tides: { command: 'npx', args: ['-y', 'tides'] } } })
    const folders = ['gone', 'kelp', 'reef'].map((name) => sandbox.write(name, skillPlugin(name)))
    const { run } = await startHost(sandbox, { role: 'one-shot' })
    await run('packages.pin', { server: 'tides' })
    await sandbox.json('plugin', 'install', ...folders)
    await sandbox.json('plugin', 'trust', 'kelp', '--yes')

    const marker = sandbox.path('script-ran')
    npm.publish('tides', '2.0.0', { manifest: { scripts: { postinstall: `touch ${marker}` } } })
    sandbox.write('kelp', { 'skills/note/SKILL.md': 'Takes a careful note.\n' })
    sandbox.write('reef', { 'helper.py': 'print(1)\n' })
    sandbox.write('.', { gone: null })
    const checked = await sandbox.run('updates', 'check')
    expect(checked).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^gone@direct: /) })
    expect(checked.stdout).toMatch(
      /^== New rights or commands ==\n\ntides[^]*== Changed code ==\n\nreef[^]*== Text only ==\n\nkelp[^]*\+Takes a careful note/,
    )

    const shown = await sandbox.json('updates')
    const digests: string[] = shown.map(({ digest }: any) => digest)
    for (const digest of digests) expect(checked.stdout).toContain(digest)
    sandbox.write('reef', { 'helper.py': 'print(2)\n' })
    await run('plugins.checkUpdate', { plugin: 'reef' })
    expect(await sandbox.run('updates', 'accept', digests[0]!)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('add --yes'),
    })

    const accepted = await sandbox.run('--json', 'updates', 'accept', ...digests, '--yes')
    expect(accepted).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`${digests[1]}: No waiting update`),
    })
    expect(JSON.parse(accepted.stdout)).toMatchObject([{ id: 'kelp@direct' }, { id: 'tides', to: '2.0.0' }])
    expect(await sandbox.json('plugin', 'show', 'kelp')).toMatchObject({ digest: digests[2], trusted: true })
    expect(await sandbox.json('updates')).toMatchObject([{ id: 'reef@direct' }])
    expect(existsSync(marker)).toBe(false)
  })
})
