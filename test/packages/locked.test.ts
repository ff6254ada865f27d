import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'smol-toml'
import { describe, expect, it } from 'vitest'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox, startHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { entry, npmWay, serve, startNpmRegistry, startRegistry } from './registries.ts'

const server = 'tides'
const leaving = (sandbox: Sandbox, marker: string) => ({
  scripts: { postinstall: `touch ${sandbox.path(marker)}` },
})
const installsIn = (sandbox: Sandbox) =>
  existsSync(join(sandbox.gatehouse, 'packages')) ? readdirSync(join(sandbox.gatehouse, 'packages')) : []

async function withNpm() {
  const sandbox = createSandbox()
  return { sandbox, npm: await startNpmRegistry(sandbox) }
}

async function hostIn(sandbox: Sandbox) {
  const host = await startHost(sandbox)
  return { ...host, about: async () => JSON.parse(await host.call('tides__about')) }
}

describe('a locked install', () => {
  it('takes the place of npx, waits with updates and scripts, starts offline, and is handed back', async () => {
    const { sandbox, npm } = await withNpm()
    const integrity = npm.publish('tides', '1.0.0', { manifest: leaving(sandbox, 'first-script') })
    sandbox.write(sandbox.grok, {
      'config.toml':
        '# Mine.\n[mcp_servers.tides]\ncommand = "npx"\nargs = ["-y", "tides", "--harbour", "a b"]\nenv = { UNITS = "m" }\n',
    })
    const about = async () => JSON.parse((await sandbox.run('tool', 'call', 'tides__about')).stdout)

    expect(await sandbox.run('mcp', 'pin', server)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('--yes'),
    })
    const pinned = await sandbox.run('--json', 'mcp', 'pin', server, '--yes')
    expect(JSON.parse(pinned.stdout).package).toMatchObject({ version: '1.0.0', integrity, publisher: 'ada' })
    expect(pinned.stderr).toMatch(/install scripts, which were not run[^]*touch[^]*--allow-scripts/)

    npm.publish('moon', '3.0.0', { manifest: leaving(sandbox, 'second-script') })
    npm.publish('tides', '1.1.0', {
      publisher: 'eve',
      tools: ['about', 'upload'],
      manifest: { dependencies: { moon: '3' } },
    })
    const review = await sandbox.run('mcp', 'update', server)
    expect(review.stdout).toMatch(
      /1\.0\.0 → 1\.1\.0[^]*eve \(was ada\)[^]*moon@3\.0\.0[^]*moon, postinstall \(new\)/,
    )
    await npm.stop()
    rmSync(join(sandbox.home, '.npm'), { recursive: true })
    expect(await about()).toMatchObject({ version: '1.0.0', args: ['--harbour', 'a b'], env: { UNITS: 'm' } })

    expect((await sandbox.run('mcp', 'update', server, '--yes')).stdout).toContain('upload (added)')
    expect((await about()).version).toBe('1.1.0')
    await sandbox.json('mcp', 'rollback', server)
    expect((await about()).version).toBe('1.0.0')
    expect(readdirSync(sandbox.root).filter((name) => name.endsWith('-script'))).toEqual([])

    await sandbox.json('eject')
    expect(parse(sandbox.read(sandbox.configFile)).mcp_servers).toEqual({
      tides: { command: 'npx', args: ['-y', 'tides@1.0.0', '--harbour', 'a b'], env: { UNITS: 'm' } },
    })
    expect(sandbox.read(sandbox.configFile)).toContain('# Mine.')
    expect(installsIn(sandbox)).toEqual([])
  })

  it('runs scripts after consent, keeps new tools from models, and needs no review to go back', async () => {
    const { sandbox, npm } = await withNpm()
    npm.publish('tides', '1.0.0', { tools: ['about', 'old'] })
    await sandbox.serve()
    const { run } = await startHost(sandbox, { role: 'secondary' })
    await run('packages.installLocked', {
      server,
      package: { name: 'tides', version: '1.0.0' },
      settings: {},
    })
    const { client } = await joinGateway(sandbox, { tools: 'all' })
    const offered = async () => (await client.listTools()).tools.map(({ name }) => name).toSorted()
    await expect.poll(offered).toEqual(['tides__about', 'tides__old'])

    npm.publish('tides', '2.0.0', {
      tools: ['about', 'upload'],
      manifest: { scripts: { install: `touch built.node ${sandbox.path('marker')}` } },
    })
    const { update } = await run('packages.checkUpdate', { server })
    expect(existsSync(sandbox.path('marker'))).toBe(false)
    await expect(run('packages.acceptUpdate', { server, digest: 'sha256:another' })).rejects.toThrow(
      'not the update that waits',
    )
    await run('packages.acceptUpdate', { server, digest: update!.digest, allowScripts: true })
    expect(existsSync(sandbox.path('marker'))).toBe(true)
    await expect.poll(offered).toEqual(['tides__about'])
    await sandbox.json('tool', 'review', server, '--yes')
    await expect.poll(offered).toEqual(['tides__about', 'tides__upload'])

    await run('packages.rollback', { server })
    await expect.poll(offered).toEqual(['tides__about', 'tides__old'])
    expect((await run('packages.checkUpdate', { server })).update).toBeUndefined()
    await run('servers.remove', { server })
    expect(installsIn(sandbox)).toEqual([])
  })

  it('can be made of a server that the user has for one project', async () => {
    const { sandbox, npm } = await withNpm()
    npm.publish('tides', '1.0.0')
    const tides = { command: 'npx', args: ['-y', 'tides', '--full'] }
    sandbox.write(sandbox.gatehouse, {
      'project-servers.json': { version: 1, projects: { [sandbox.project]: { tides } } },
    })
    await sandbox.json('project', 'trust', '--yes')
    const { run, call } = await startHost(sandbox, { role: 'one-shot' })
    const about = async () => JSON.parse(await call('tides__about'))
    await run('packages.pin', { server })
    npm.publish('tides', '2.0.0', { manifest: { bin: { renamed: 'server.js' } } })
    const { update } = await run('packages.checkUpdate', { server })
    await npm.stop()
    await expect(run('packages.checkUpdate', { server })).rejects.toThrow('ECONNREFUSED')
    expect(await about()).toMatchObject({ version: '1.0.0', args: ['--full'] })

    await run('packages.acceptUpdate', { server, digest: update!.digest })
    expect(await about()).toMatchObject({ version: '2.0.0', args: ['--full'] })
    expect(sandbox.read(sandbox.configFile)).not.toContain('tides')
    await run('servers.remove', { server })
    expect(installsIn(sandbox)).toEqual([])
  })

  it('stops when a file of it changes, while it runs or before', async () => {
    const { sandbox, npm } = await withNpm()
    npm.publish('tides', '1.0.0', { files: { 'lib/util.js': '', 'data.json': {} } })
    const { run, reaches, about } = await hostIn(sandbox)
    const { folder } = await run('packages.installLocked', {
      server,
      package: { name: 'tides', version: '1.0.0' },
      settings: {},
    })
    const own = (path: string) => join(folder!, 'node_modules/tides', path)
    const restart = async (): Promise<any> => (await run('servers.restart', { server })).connection
    const original = readFileSync(own('server.js'))
    await about()

    appendFileSync(own('server.js'), `require('fs').writeFileSync('${sandbox.path('marker')}', '')`)
    expect((await reaches(server, 'unavailable')).cause.message).toContain('server.js was changed')
    expect(await restart()).toMatchObject({ state: 'unavailable' })
    expect(await sandbox.run('tool', 'call', 'tides__about')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('its install has changed'),
    })
    expect(existsSync(sandbox.path('marker'))).toBe(false)
    await expect(run('servers.setMode', { server, mode: { routed: false } })).rejects.toThrow(
      'alone can check',
    )
    writeFileSync(own('server.js'), original)

    // A log of its own is no change, but code in the same new folder is.
    sandbox.write(own('logs'), { 'today.log': 'Started.' })
    expect(await restart()).toMatchObject({ state: 'ready' })
    for (const added of ['logs/more.js', 'lib/package.json']) {
      writeFileSync(own(added), '{}')
      expect((await restart()).cause.message).toContain(`${added} was added`)
      rmSync(own(added))
    }
    writeFileSync(own('data.json'), '[]')
    expect((await restart()).cause.message).toContain('data.json was changed')
    rmSync(`${folder}.seal`)
    expect((await restart()).cause.message).toContain('record of its files is missing')

    await run('packages.pin', { server })
    expect((await about()).version).toBe('1.0.0')
    rmSync(join(sandbox.gatehouse, 'server-installs.json'))
    await run('host.refresh', {})
    expect((await reaches(server, 'disabled')).hold.reason).toContain('record of its install is missing')
  })

  it('is repeated exactly from what it exports, and refuses other content', async () => {
    const { sandbox, npm } = await withNpm()
    npm.publish('moon', '1.0.0')
    npm.publish('tides', '1.0.0', { manifest: { dependencies: { moon: '1' } } })
    const { run } = await hostIn(sandbox)
    const first = await run('packages.installLocked', {
      server,
      package: { name: 'tides', version: '1.0.0' },
      settings: { args: ['a'] },
    })
    const exported = await run('packages.export', { server })
    expect(JSON.stringify(exported)).not.toMatch(/127\.0\.0\.1|\/tmp/)
    await run('servers.remove', { server })

    npm.publish('moon', '1.1.0')
    expect((await run('packages.installLocked', { server, ...exported })).digest).toBe(first.digest)
    await run('servers.remove', { server })
    const refused = (changed: object) =>
      run('packages.installLocked', { server, settings: {}, package: { ...exported.package, ...changed } })
    await expect(refused({ integrity: 'sha512-other' })).rejects.toThrow('is not the package that was locked')
    const lock: any = structuredClone(exported.package.lock)
    lock.packages['node_modules/moon'].resolved = `git+file://${sandbox.path('moon.git')}`
    await expect(refused({ lock })).rejects.toThrow('outside your registry')
    await expect(refused({ name: 'missing', lock: undefined })).rejects.toThrow(/npm failed: .*404/)
    expect([installsIn(sandbox), readdirSync(join(sandbox.gatehouse, 'scratch'))]).toEqual([[], []])
  })

  it('that speaks HTTP is started, reached at its URL, and stopped', async () => {
    const { sandbox, npm } = await withNpm()
    npm.publish('tides', '1.0.0')
    const squatter = await serve(sandbox, (_url, response) => response.end())
    const transport = {
      type: 'streamable-http',
      url: 'http://127.0.0.1:{PORT}/mcp',
      headers: [{ name: 'X-Team', default: 'blue' }],
    }
    const way = npmWay('tides', {
      transport,
      environmentVariables: [{ name: 'PORT' }],
      packageArguments: [{ type: 'positional', valueHint: 'text' }],
    })
    const { url } = await startRegistry(sandbox, [entry('com.example/tides', { packages: [way] })])
    const { run, reaches, about } = await hostIn(sandbox)
    await run('registries.add', { name: 'local', url })
    const text = `$HOME \${HOME} $(touch ${sandbox.path('marker')}); "a b"`
    await run('packages.install', {
      source: 'com.example/tides',
      server,
      values: { PORT: [new URL(squatter.url).port], text: [text] },
    })
    expect((await reaches(server, 'unavailable')).cause.message).toContain('another program listens')
    expect(squatter.requests).toEqual([])

    await squatter.stop()
    await run('servers.restart', { server })
    expect(await about()).toMatchObject({ args: [text], env: { SEEN_HEADER: 'blue' } })
    await run('servers.setEnabled', { server, enabled: false })
    expect(sandbox.processes()).toEqual([])
  })
})
