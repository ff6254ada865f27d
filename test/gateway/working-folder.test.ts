import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { namesPluginFile } from '#main/scope/relative-paths.ts'
import { fixture, fixtureServer } from '../support/fixture.ts'
import { joinGateway } from '../support/gateway.ts'
import { createRepository } from '../support/git.ts'
import { fullPlugin } from '../support/plugins.ts'
import { withGateway } from './world.ts'

/** A trusted project whose `sub` has a `server.mjs` of its own. */
async function inSubfolder() {
  const world = await withGateway({})
  const { sandbox, run, host } = world
  const local = fixture(sandbox, 'local')
  const program = readFileSync(fixtureServer, 'utf8')
  createRepository(sandbox.project, {
    '.mcp.json': { mcpServers: { local: { command: 'node', args: ['server.mjs', local.folder] } } },
    'server.mjs': program,
    'sub/server.mjs': program,
  })
  await host.refresh()
  const { root, servers } = host.workspace.status.project!
  await run('project.trust', { root, fingerprints: servers.map(({ fingerprint }) => fingerprint) })
  const sub = join(sandbox.project, 'sub')
  /** Returns how the process that served an agent in `sub` was started. */
  const startedFor = async (server: string, { events }: typeof local) => {
    await (await joinGateway(sandbox, { server, cwd: sub })).call('echo')
    return events('start').find(({ pid }) => pid === events('tools/call').at(-1).pid)
  }
  return { ...world, local, sub, startedFor }
}

it('runs a project’s server in the folder that was reviewed', async () => {
  const { sandbox, local, startedFor } = await inSubfolder()
  expect((await startedFor('local', local)).script).toBe(join(sandbox.project, 'server.mjs'))
})

it('runs a plugin’s own file, and in the agent’s folder only if it is named in full', async () => {
  const { sandbox, run, allow, sub, startedFor } = await inSubfolder()
  const [tide, reef] = [fullPlugin(sandbox, 'tide'), fullPlugin(sandbox, 'reef')]
  reef.files['.mcp.json'] = { reef: { command: 'node', args: ['server.mjs', reef.server.folder] } }
  for (const { name, files } of [tide, reef]) {
    await run('plugins.install', { plugin: sandbox.write(name, files) })
    await allow(name)
  }
  expect((await startedFor('tide', tide.server)).cwd).toBe(sub)
  expect((await startedFor('reef', reef.server)).script).toContain(join(sandbox.gatehouse, 'views'))
})

it.each<[string[], boolean, Record<string, string>?]>([
  [['node', './server.js'], true],
  [['node', 'missing.mjs'], true],
  [['node', 'server'], true],
  [['node', '.'], true],
  [['npm', 'start'], true],
  [['bin/serve'], true],
  [['python', '-m', 'tools.main'], true],
  [['sh', '-c', '/usr/bin/env node server.js'], true],
  [['node', '--require=./server.js', '/root/main.js'], true],
  [['node', '/root/main.js'], true, { NODE_OPTIONS: '--require ./server.js' }],
  [['node', '/root/main.js', '.', 'tools'], false],
  [['node', '/root/my files/main.js'], false],
  [['bun', 'run', '--cwd', '/root', 'start'], false],
  [['npx', '-y', '@scope/package@latest', 'https://cdn.example/a.js'], false],
])('%j depends on the working folder: %s', ([command, ...args], expected, env = {}) => {
  const files = ['package.json', 'server.js', 'main.js', 'my files/main.js', 'tools/main.py']
  expect(namesPluginFile({ transport: 'stdio', command: command!, args, env }, '/root', files)).toBe(expected)
})
