import { appendFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'smol-toml'
import { describe, expect, it } from 'vitest'
import { createSandbox, startHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import {
  bundle,
  bundleManifest,
  entry,
  npmWay,
  serverScript,
  sha256,
  startRegistry,
  zip,
} from './registries.ts'

const option = (type: string, more: object = {}) => ({
  type,
  title: 'An option',
  description: 'About it.',
  ...more,
})
const script = '${__dirname}/server/index.js'
const link = 0o120777

function save(sandbox: Sandbox, bytes: Buffer, file = sandbox.path('tides.mcpb')) {
  writeFileSync(file, bytes)
  return file
}

/** Every file that an install could have left. */
const leftovers = (sandbox: Sandbox) =>
  readdirSync(sandbox.root, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /(packages|scratch)\/|escaped|config\.toml|server-installs/.test(path),
  )

describe('a bundle', () => {
  it('is installed from a file with its options and this platform’s overrides, checked, and handed back', async () => {
    const sandbox = createSandbox()
    const config = {
      args: ['wrong-platform.js'],
      platform_overrides: {
        [process.platform]: {
          args: [script, '${user_config.folders}', '--depth', '${user_config.depth}', '$HOME'],
        },
      },
      env: { NOTES: '${user_config.notes}', TOKEN: '${user_config.token}' },
    }
    const user_config = {
      folders: option('directory', { multiple: true, required: true }),
      depth: option('number', { max: 9 }),
      notes: option('directory', { default: '${HOME}${/}notes' }),
      token: option('string', { sensitive: true }),
    }
    const manifest = `\uFEFF${JSON.stringify(bundleManifest('1.0.0', config, { user_config }), null, 2).replaceAll('\n', '\r\n')}`
    const archive = zip([
      { path: 'manifest.json', content: manifest },
      { path: 'server\\index.js', content: serverScript('1.0.0') },
    ])
    save(
      sandbox,
      Buffer.concat([archive, Buffer.from('MCPB_SIG_V1\x03\0\0\0sigMCPB_SIG_END')]),
      join(sandbox.project, 'tides.mcpb'),
    )
    const install = [
      'mcp',
      'install',
      'tides.mcpb',
      '--set',
      'folders=/a b',
      '--set',
      'folders=/c',
      '--from-env',
      'token',
    ]
    const [planned, unasked, tooDeep] = await Promise.all([
      sandbox.json(...install, '--dry-run'),
      sandbox.run(...install),
      sandbox.run(...install, '--set', 'depth=10', '--yes'),
    ])
    expect([unasked.exitCode, tooDeep.stderr, leftovers(sandbox)]).toEqual([
      1,
      '`depth` should be at most 9.',
      [],
    ])

    await sandbox.json(...install, '--yes')
    const call = () =>
      sandbox.spawn(['tool', 'call', 'tides__about'], { env: { MCP_TIDES_TOKEN: 'from the shell' } })
    const about = JSON.parse((await call()).stdout)
    expect(about).toMatchObject({
      args: ['/a b', '/c', '$HOME'],
      env: { NOTES: join(sandbox.home, 'notes') },
    })
    expect(planned).toMatchObject({
      via: 'mcpb',
      command: 'node',
      args: [about.file, ...about.args],
      env: { TOKEN: '${MCP_TIDES_TOKEN}' },
    })
    expect(about.env.TOKEN).toBe('from the shell')

    appendFileSync(about.file, '\n')
    expect((await call()).stderr).toContain('index.js was changed')
    await sandbox.json('eject')
    expect(parse(sandbox.read(sandbox.configFile))).toMatchObject({
      mcp_servers: { tides: { command: 'node', args: expect.arrayContaining([about.file]) } },
    })
    expect(existsSync(about.file)).toBe(true)
  })

  it('is refused, and leaves nothing, if it reaches outside, is past a limit or is broken', async () => {
    const sandbox = createSandbox()
    const { run } = await startHost(sandbox)
    const plus = (...members: Parameters<typeof zip>[0]) => bundle(undefined, members)
    const cases: [Buffer, string][] = [
      [plus({ path: '../../../escaped' }), 'leads to a parent folder'],
      [plus({ path: 'a\\..\\..\\escaped' }), 'leads to a parent folder'],
      [plus({ path: sandbox.path('escaped') }), 'is absolute'],
      [plus({ path: 'out', content: '../..', mode: link }), 'is a link that leads outside'],
      [
        plus({ path: 'out', content: sandbox.root, mode: link }, { path: 'out/escaped' }),
        'is in the archive twice',
      ],
      [plus({ path: 'server/index.js' }), 'is in the archive twice'],
      [plus({ path: 'large', content: 'x', size: 257 * 2 ** 20 }), 'limit for a bundle: 256 MiB'],
      [plus({ path: 'liar', content: Buffer.alloc(2 ** 20), size: 10 }), 'not a whole zip archive'],
      [plus({ path: `${'a/'.repeat(40)}b` }), 'folders 32 deep'],
      [plus(...Array.from({ length: 20_000 }, (_, at) => ({ path: `${at}` }))), '20,000 files and folders'],
      [bundle().subarray(0, 200), 'not a whole zip archive'],
      [zip([{ path: 'README.md' }]), 'it has no manifest.json'],
      [bundle(bundleManifest('1.0.0', { command: 7 })), '`server.mcp_config.command`'],
      [bundle(bundleManifest('1.0.0', {}, { manifest_version: '9' })), '`manifest_version` is not one of'],
      [
        bundle(
          bundleManifest(
            '1.0.0',
            {},
            { compatibility: { platforms: [process.platform === 'win32' ? 'linux' : 'win32'] } },
          ),
        ),
        'runs only on',
      ],
    ]
    for (const [bytes, message] of cases) {
      await expect(
        run('packages.install', { source: save(sandbox, bytes), server: 'tides' }),
      ).rejects.toThrow(message)
      expect(leftovers(sandbox)).toEqual([])
    }
  })

  it('comes from a registry only with the listed hash, and is updated with the same answers', async () => {
    const sandbox = createSandbox()
    const registry = await startRegistry(sandbox)
    const publish = (version: string, day: number, listedHash?: string) => {
      const config = { args: [script, `--since-${version}`], env: { HARBOUR: '${user_config.harbour}' } }
      const bytes = bundle(
        bundleManifest(version, config, { user_config: { harbour: option('string', { required: true }) } }),
      )
      registry.files.set(`/${version}/tides.mcpb`, bytes)
      const way = npmWay(`${registry.url}/${version}/tides.mcpb`, {
        registryType: 'mcpb',
        version,
        fileSha256: listedHash ?? sha256(bytes),
        environmentVariables: [{ name: 'HARBOUR' }],
      })
      registry.items = [
        entry('com.example/tides', { version, packages: [way] }, { updatedAt: `2025-01-0${day}T00:00:00Z` }),
      ]
    }
    const { run, call } = await startHost(sandbox)
    const about = async () => JSON.parse(await call('tides__about'))
    const request = { source: 'com.example/tides', server: 'tides', values: { HARBOUR: ['Brest'] } }
    publish('1.0.0', 1, '0'.repeat(64))
    await run('registries.add', { name: 'local', url: registry.url })
    expect(await run('packages.plan', request)).toMatchObject({ unfetched: true })
    expect(registry.requests.filter(({ pathname }) => pathname.endsWith('.mcpb'))).toEqual([])
    await expect(run('packages.install', request)).rejects.toThrow(`but its entry says ${'0'.repeat(64)}`)
    expect(leftovers(sandbox)).toEqual([])

    publish('1.0.0', 2)
    await run('registries.update', { registry: 'local' })
    expect((await run('packages.plan', { ...request, fetch: true })).inputs).toMatchObject([
      { key: 'HARBOUR', required: true },
    ])
    await run('packages.install', request)
    publish('2.0.0', 3)
    const { update } = await run('packages.checkUpdate', { server: 'tides' })
    expect([update?.runs, (await about()).version]).toEqual([
      expect.stringContaining('--since-2.0.0'),
      '1.0.0',
    ])
    await run('packages.acceptUpdate', { server: 'tides', digest: update!.digest })
    expect(await about()).toMatchObject({
      version: '2.0.0',
      args: ['--since-2.0.0'],
      env: { HARBOUR: 'Brest' },
    })
    await run('packages.rollback', { server: 'tides' })
    expect(await about()).toMatchObject({ version: '1.0.0', args: ['--since-1.0.0'] })
  })

  it('in a plugin is reviewed, configured and trusted with it, and never runs a changed file', async () => {
    const sandbox = createSandbox()
    const folder = sandbox.write('shore', {
      '.claude-plugin/plugin.json': {
        name: 'shore',
        mcpServers: ['./tides.mcpb', 'https://example.com/other.mcpb'],
      },
    })
    const manifest = bundleManifest(
      '1.0.0',
      { env: { HARBOUR: '${user_config.home-port}' } },
      { user_config: { 'home-port': option('string', { required: true }) } },
    )
    save(sandbox, bundle(manifest), join(folder, 'tides.mcpb'))
    const { run, call, allow, reaches } = await startHost(sandbox)
    const { id: plugin, components, warnings } = await run('plugins.install', { plugin: folder })
    expect(components).toContainEqual(
      expect.objectContaining({
        kind: 'mcpServers',
        name: 'tides',
        runs: expect.stringContaining(`node ${script}`),
      }),
    )
    expect(warnings).toEqual([
      expect.stringContaining('https://example.com/other.mcpb is not among the files that you review'),
    ])
    const unpacked = join(sandbox.gatehouse, 'plugin-bundles')
    expect(existsSync(unpacked)).toBe(false)

    await allow(plugin)
    expect((await reaches('tides', 'disabled')).hold.reason).toContain('needs a value')
    await run('plugins.configure', { plugin, values: { home_port: 'Brest' } })
    const about = JSON.parse(await call('tides__about'))
    expect(about.env.HARBOUR).toBe('Brest')
    appendFileSync(about.file, `require('fs').writeFileSync('${sandbox.path('marker')}', '')`)
    expect((await run('servers.restart', { server: 'tides' })).connection.state).toBe('ready')
    expect(existsSync(sandbox.path('marker'))).toBe(false)
    await run('plugins.uninstall', { plugin })
    expect(readdirSync(unpacked)).toEqual([])
  })
})
