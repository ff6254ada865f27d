import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { setupJsonSchema } from '#main/host/setup/format.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import { skillPlugin } from '../support/plugins.ts'
import { repository } from '../support/sandbox.ts'
import { emptyHome } from './homes.ts'
import { applyAll, setupFile, stateOf } from './team.ts'

describe('the file', () => {
  const digest = `sha256:${'0'.repeat(64)}`
  const withPlugin = (entry: object) => ({ version: 1, plugins: { 'a@direct': { digest, ...entry } } })
  const withPackage = (more: object) => ({
    version: 1,
    servers: { a: { package: { name: 'kit', version: '1.0.0', ...more } } },
  })

  it('is refused with the line and the cause if it is broken or newer, and nothing changes', async () => {
    const { sandbox, run } = await emptyHome()
    symlinkSync(sandbox.write('outside', skillPlugin('a')), sandbox.path('project/link'))
    const before = stateOf(sandbox)
    const faults: [content: object | string, said: RegExp][] = [
      ['{\n  "version": 1,\n  "plugins": {]\n}', /line 3, column 15/],
      ['\n[]', /line 2: expected object/],
      [{ future: true, version: 2 }, /line 3: .*needs a newer Gatehouse/],
      [{ version: 1, plugns: {} }, /line 3: .*plugns/],
      [withPlugin({}), /line 4: .*source` is missing/],
      [withPlugin({ source: './a', digest: 'abc' }), /line 5: .*64 hex digits/],
      [withPlugin({ source: './a', off: ['hoks'] }), /line 8: .*KIND/],
      [withPlugin({ source: 'owner/repo' }), /line 4: .*needs its `commit`/],
      [withPlugin({ source: 'ext::sh -c true' }), /line 6: .*not an https, ssh, git or file URL/],
      ...['../outside', './link', '${PROJECT}/../outside', 'file://${PROJECT}/../outside'].map(
        (source): [object, RegExp] => [withPlugin({ source }), /line 6: .*leads outside the project/],
      ),
      [withPlugin({ source: '.', path: '../outside' }), /line 7: .*parent folder/],
      [withPlugin({ source: './a', rights: { read: ['../x'] } }), /line 7: .*not an absolute path/],
      [{ version: 1, servers: { good: { command: 'a' }, a__b: { command: 'a' } } }, /line 7: /],
      [{ version: 1, servers: { a: { args: [] } } }, /line 4: .*needs a command or a URL/],
      [{ version: 1, toolPolicy: { clyde: {} } }, /line 4: .*no agent `clyde`/],
      [{ version: 1, toolPolicy: { all: { echo: 'deny' } } }, /line 5: .*can match no tool/],
      [
        '{ "version": 1, "toolPolicy": { "all": {\n"a__*": "deny",\n"a__*": "allow" } } }',
        /line 3: .*given twice/,
      ],
      ['{ "version": 1, "servers": {\n"__proto__": { "command": "a" } } }', /line 2: .*cannot be a key/],
      [withPackage({ integrety: 'sha512-' }), /line 8: .*integrety/],
      [withPackage({ version: '^1.0.0' }), /line 7: .*one exact version/],
      [withPackage({ name: 'kit ' }), /line 6: .*name of an npm package/],
      [
        { version: 1, servers: { a: { url: 'http://127.0.0.1:9', oauth: { clientID: 'a' } } } },
        /line 7: .*clientID/,
      ],
      [{ version: 1, profiles: { a: ['tool:echo'] } }, /line 4: .*can match no tool/],
      [{ version: 1, use: [{ profile: 'typo' }] }, /line 4: .*no profile `typo`/],
    ]
    for (const [content, said] of faults) {
      sandbox.write('project', {
        'gatehouse.json': typeof content === 'string' ? content : JSON.stringify(content, null, 2),
      })
      await expect(run('setup.review', {})).rejects.toThrow(said)
      await expect(run('setup.apply', { fingerprints: [] })).rejects.toThrow(said)
    }
    expect(stateOf(sandbox)).toEqual(before)

    sandbox.write('project', { 'gatehouse.json': '{ "version": 2 }' })
    await expect(run('setup.save', {})).rejects.toThrow('needs a newer Gatehouse')
    expect(sandbox.read(setupFile(sandbox))).toBe('{ "version": 2 }')
    sandbox.write('project', { 'gatehouse.json': null })
    symlinkSync(join(sandbox.write('outside', { 'theirs.json': '' }), 'theirs.json'), setupFile(sandbox))
    await expect(run('setup.save', {})).rejects.toThrow('is a link that leads outside')
  })

  it('is not saved with a literal secret in it', async () => {
    const { sandbox, run } = await emptyHome()
    const save = async (settings: object) => {
      await run('servers.add', { drafts: [{ name: 'leaky', settings }], replace: true })
      return run('setup.save', {})
    }
    for (const settings of [
      { command: 'a', env: { API_KEY: 'hunter2hunter2' } },
      { command: 'a', env: { API_KEY: '${API_KEY:-hunter2hunter2}' } },
      { command: 'a', args: ['postgres://me:hunter2@localhost/db'] },
      { url: 'https://example.com/mcp', headers: { Authorization: 'Bearer hunter2hunter2' } },
      { command: 'a', listen_url: 'http://127.0.0.1:9', headers: { Authorization: 'Bearer hunter2hunter2' } },
      { url: 'https://example.com/mcp?api_key=hunter2hunter2' },
    ])
      await expect(save(settings)).rejects.toThrow(
        /^The server `leaky` has a value that looks like a secret, so nothing was saved\.$/,
      )
    expect(existsSync(setupFile(sandbox))).toBe(false)
    await save({
      url: 'https://example.com/mcp',
      headers: { Authorization: 'Bearer ${TOKEN}', 'X-Key': '${A}:${B}' },
    })
    expect(sandbox.read(setupFile(sandbox))).toContain('Bearer ${TOKEN}')
  })

  it('is never saved in a form that would be refused', async () => {
    const { sandbox, run } = await emptyHome()
    sandbox.configure({ mcp_servers: { 'My Search': { command: 'a' }, db: { command: 'db' } } })
    const { warnings } = await run('setup.save', {})
    expect(warnings.map(inEnglish)).toEqual([expect.stringContaining('`My Search` is left out.')])
    expect(await run('setup.check', {})).toMatchObject({ differences: [] })

    sandbox.write(sandbox.gatehouse, { 'profiles.json': { version: 1, uses: [{ profile: 'lost' }] } })
    await expect(run('setup.save', {})).rejects.toThrow('no profile `lost`')
  })

  it('keeps its comments, its line ends and its order through a save', async () => {
    const { sandbox, run } = await emptyHome()
    const saved = (...lines: string[]) => `\uFEFF${lines.join('\r\n')}\r\n`
    const written = saved(
      '// Ours.',
      '{',
      '\t"servers": { // All of them.',
      '\t\t/* The web. */',
      '\t\t"web": { "command": "web", "args": [',
      '\t\t\t"--fast", // For now.',
      '\t\t] },',
      '\t\t// To be dropped.',
      '\t\t"old": { "command": "old" },',
      '\t},',
      '\t"version": 1,',
      '}',
    )
    sandbox.write('project', { 'gatehouse.json': written })
    await applyAll({ run })
    expect(await run('setup.save', {})).toMatchObject({ changed: false })
    expect(sandbox.read(setupFile(sandbox))).toBe(written)

    await run('servers.remove', { server: 'old' })
    await run('servers.add', { drafts: [{ name: 'db', settings: { command: 'db' } }] })
    const { warnings } = await run('setup.save', {})
    expect(warnings.map(inEnglish)).toEqual(['Server `old` was taken out, since you do not have it.'])
    expect(sandbox.read(setupFile(sandbox))).toBe(
      saved(
        '// Ours.',
        '{',
        '\t"version": 1,',
        '\t"servers": { // All of them.',
        '\t\t"db": {',
        '\t\t\t"command": "db"',
        '\t\t},',
        '\t\t/* The web. */',
        '\t\t"web": {',
        '\t\t\t"command": "web",',
        '\t\t\t"args": [',
        '\t\t\t\t"--fast" // For now.',
        '\t\t\t]',
        '\t\t}',
        '\t\t// To be dropped.',
        '\t}',
        '}',
      ),
    )
  })

  it('has the schema that the manual gives', () => {
    const shipped = JSON.parse(readFileSync(join(repository, 'docs/gatehouse.schema.json'), 'utf8'))
    expect(shipped, 'Run `gatehouse setup schema >docs/gatehouse.schema.json`.').toEqual(setupJsonSchema())
  })
})
