// What stays of a server when another takes its place, or fails to.
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { noRights } from '#shared/rights.ts'
import { createSandbox, startHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { bundle, bundleManifest, entry, npmWay, startNpmRegistry, startRegistry } from './registries.ts'

const server = 'tides'

function stateOf(sandbox: Sandbox) {
  const stored = (file: string) => JSON.parse(sandbox.read(join(sandbox.gatehouse, file)) || '{}')
  return {
    installs: stored('server-installs.json').installs ?? {},
    routes: stored('routed-servers.json').servers ?? {},
    sandboxes: stored('server-modes.json').sandboxes ?? {},
    folders: readdirSync(join(sandbox.gatehouse, 'packages')).toSorted(),
    scratch: readdirSync(join(sandbox.gatehouse, 'scratch')),
  }
}

/** Runs a command while Grok's config is half edited, from its first step on. */
async function failsToSave(sandbox: Sandbox, command: (call: { progress: () => void }) => Promise<unknown>) {
  const config = sandbox.read(sandbox.configFile)
  const progress = () => writeFileSync(sandbox.configFile, `${config}\n[half`)
  await expect(command({ progress })).rejects.toThrow('config.toml')
  writeFileSync(sandbox.configFile, config)
}

function bundleFile(sandbox: Sandbox, version: string) {
  writeFileSync(sandbox.path('tides.mcpb'), bundle(bundleManifest(version)))
  return sandbox.path('tides.mcpb')
}

describe('an install that fails', () => {
  it('leaves no new server, and a replaced one with its version, files and rights', async () => {
    const sandbox = createSandbox()
    const { run, call } = await startHost(sandbox, { role: 'one-shot' })
    await run('packages.install', { source: bundleFile(sandbox, '1.0.0'), server })
    const before = stateOf(sandbox)
    const next = { source: bundleFile(sandbox, '2.0.0'), rights: noRights, replace: true }

    for (const name of [server, 'other']) {
      await failsToSave(sandbox, (how) => run('packages.install', { ...next, server: name }, how))
      expect(stateOf(sandbox)).toEqual(before)
    }
    await run('host.refresh', {})
    expect(JSON.parse(await call('tides__about')).version).toBe('1.0.0')

    const { package: replaced } = await run('packages.install', { ...next, server })
    expect(replaced?.version).toBe('2.0.0')
    expect(Object.keys(stateOf(sandbox).sandboxes)).toEqual(['server:tides'])
    expect((await run('packages.rollback', { server })).version).toBe('1.0.0')
  })

  it('keeps an update waiting, and keeps the files that a failed script was to replace', async () => {
    const sandbox = createSandbox()
    const npm = await startNpmRegistry(sandbox)
    const manifest = { scripts: { install: `test ! -e ${sandbox.path('broken')}` } }
    npm.publish('tides', '1.0.0', { manifest })
    const { run, call } = await startHost(sandbox, { role: 'one-shot' })
    const locked = { server, package: { name: 'tides', version: '1.0.0' }, settings: {} }
    await run('packages.installLocked', { ...locked, allowScripts: true })
    npm.publish('tides', '2.0.0', { manifest })
    const { digest } = (await run('packages.checkUpdate', { server })).update!
    const before = stateOf(sandbox)

    await failsToSave(sandbox, (how) =>
      run('packages.acceptUpdate', { server, digest, allowScripts: true }, how),
    )
    expect(stateOf(sandbox)).toEqual(before)

    writeFileSync(sandbox.path('broken'), '')
    await expect(run('packages.pin', { server })).rejects.toThrow('npm failed')
    expect(stateOf(sandbox)).toEqual(before)
    expect(JSON.parse(await call('tides__about')).version).toBe('1.0.0')
    rmSync(sandbox.path('broken'))
    expect((await run('packages.acceptUpdate', { server, digest })).version).toBe('2.0.0')
  }, 120_000)
})

describe('replacing a server', () => {
  it('needs --force, keeps its sandbox, and says where the new one fits into none', async () => {
    const sandbox = createSandbox()
    sandbox.env.PATH = `${sandbox.write('bin', { uvx: '#!/bin/sh\n' })}:${sandbox.env.PATH}`
    const transport = { type: 'sse', url: 'http://127.0.0.1:{port}/sse' }
    const packages = [npmWay('tides', { registryType: 'pypi', transport })]
    const { url } = await startRegistry(sandbox, [entry('com.example/tides', { packages })])
    const { run } = await startHost(sandbox, { role: 'one-shot' })
    await run('registries.add', { name: 'local', url })
    await run('packages.install', { source: bundleFile(sandbox, '1.0.0'), server, rights: noRights })
    const install = (...args: string[]) => sandbox.run('mcp', 'install', ...args, '--yes')

    expect(await install('com.example/tides')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/already a server named `tides`[^]*--as.*--force/),
    })
    expect((await install(bundleFile(sandbox, '2.0.0'), '--force')).stdout).toMatch(/Sandboxed[^]*at 2\.0\.0/)
    expect(Object.keys(stateOf(sandbox).sandboxes)).toEqual(['server:tides'])

    expect((await install('com.example/tides', '--force', '--set', 'port=1')).stdout).toContain(
      'cannot be sandboxed',
    )
    expect(stateOf(sandbox)).toMatchObject({ folders: [] })
    expect(stateOf(sandbox).sandboxes).toEqual({})
  })

  it('takes only the bundle that was inspected', async () => {
    const sandbox = createSandbox()
    const { run } = await startHost(sandbox, { role: 'one-shot' })
    const source = bundleFile(sandbox, '1.0.0')
    const { digest } = await run('packages.plan', { source })
    bundleFile(sandbox, '2.0.0')
    await expect(run('packages.install', { source, server, digest })).rejects.toThrow('has changed since')
    expect((await run('packages.plan', { source })).definition.package?.version).toBe('2.0.0')
  })
})
