import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { describe, expect, it, vi } from 'vitest'
import * as serverEdits from '../../src/main/config/server-edits.ts'
import { bundle, bundleManifest, serverScript } from '../packages/registries.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { startKeyring } from './keyring.ts'

const unfinished = 'Replacing it has not finished'

/** A server `tides`, whose key is `the-old-key`, and two ways to replace it. */
async function withOldServer() {
  const sandbox = createSandbox()
  const keyring = await startKeyring({ user: sandbox.home, grok: sandbox.grok, gatehouse: sandbox.gatehouse })
  sandbox.env.DBUS_SESSION_BUS_ADDRESS = keyring.address
  const { host, run, call } = await startHost(sandbox, { role: 'one-shot' })
  const { keychain } = host.services
  const setSecret = keychain.set.bind(keychain)

  const install = (key: string) => {
    const source = sandbox.path('tides.mcpb')
    const user_config = { key: { type: 'string', title: 'Key', description: 'Yours.', sensitive: true } }
    const edition = key === 'the-old-key' ? '--first' : '--second'
    const args = ['${__dirname}/server/index.js', '${user_config.key}', edition]
    const manifest = bundleManifest('1.0.0', { args })
    writeFileSync(source, bundle({ ...manifest, name: key, user_config } as typeof manifest))
    return run('packages.install', { source, server: 'tides', replace: true, values: { key: [key] } })
  }
  const draft = (key: string) => {
    const script = join(sandbox.write('plain', { 'index.js': serverScript('1.0.0') }), 'index.js')
    return {
      name: 'tides',
      settings: { command: process.execPath, args: [script], env: { MCP_TIDES_KEY: key } },
    }
  }
  const add = (key: string) => run('servers.add', { drafts: [draft(key)], replace: true, keychain: true })
  await install('the-old-key')

  return {
    sandbox,
    keyring,
    run,
    draft,
    ways: { install, add },
    /** The key that the server has, or why it does not answer. */
    outcome: async () => {
      await host.reload()
      return call('tides__about').then(
        (text) => JSON.parse(text).env.MCP_TIDES_KEY,
        (error) => error.message,
      )
    },
    afterNextSecret: (step: () => unknown) =>
      vi.spyOn(keychain, 'set').mockImplementationOnce(async (...given) => {
        await setSecret(...given)
        await step()
      }),
  }
}

describe.each(['install', 'add'] as const)('replacing a server by %s', { timeout: 120_000 }, (way) => {
  it('never starts the old one with the new secret', async () => {
    const { ways, outcome, afterNextSecret } = await withOldServer()
    let meanwhile = ''
    afterNextSecret(async () => (meanwhile = await outcome()))
    await ways[way]('the-new-key')
    expect(meanwhile).toContain(unfinished)
    expect(await outcome()).toBe('the-new-key')
  })

  it("gives the old one its secret back after a failure, and leaves Grok's config alone", async () => {
    const { sandbox, ways, outcome, afterNextSecret } = await withOldServer()
    const config = `disabled_mcp_servers = [] # none for now\n${sandbox.read(sandbox.configFile)}`
    writeFileSync(sandbox.configFile, config)
    // The launcher is written ahead of the definition.
    const launchers = join(sandbox.gatehouse, 'bin')
    afterNextSecret(() => {
      rmSync(launchers, { recursive: true })
      writeFileSync(launchers, '')
    })
    await expect(ways[way]('the-new-key')).rejects.toThrow(launchers)
    expect(await outcome()).toBe('the-old-key')
    expect(sandbox.read(sandbox.configFile)).toBe(config)
  })

  it('keeps the old one stopped when its secret cannot be put back', async () => {
    const { sandbox, ways, outcome, afterNextSecret } = await withOldServer()
    const routes = join(sandbox.gatehouse, 'routed-servers.json')
    const intact = sandbox.read(routes)
    afterNextSecret(() => writeFileSync(routes, '{half')).mockRejectedValueOnce(new Error('It is gone.'))
    await expect(ways[way]('the-new-key')).rejects.toThrow(/routed-servers.json.* `tides` will not start/)
    writeFileSync(routes, intact)
    expect(await outcome()).toContain(unfinished)

    await ways[way]('the-new-key')
    expect(await outcome()).toBe('the-new-key')
  })

  it('gives nobody the secret that an unfinished replacement has left', async () => {
    const { sandbox, ways, run, draft, outcome, afterNextSecret } = await withOldServer()
    afterNextSecret(() => Promise.reject(new Error('It is gone.'))).mockRejectedValueOnce(new Error('Still.'))
    await expect(ways[way]('the-new-key')).rejects.toThrow('`tides` will not start')
    const { name, settings } = draft('')
    await run('servers.add', { drafts: [{ name, settings: { ...settings, env: {} } }], replace: true })
    expect(await outcome()).toBeUndefined()
    expect(sandbox.read(join(sandbox.gatehouse, 'keychain.json'))).not.toContain('tides')
  })

  it('leaves the old one running when the keychain is locked', async () => {
    const { ways, keyring, outcome } = await withOldServer()
    expect(await outcome()).toBe('the-old-key')
    await keyring.lock()
    await expect(ways[way]('the-new-key')).rejects.toThrow('keychain')
    expect(await outcome()).toBe('the-old-key')
  })

  it('never starts the new one with the old secret after a late failure', async () => {
    const { sandbox, ways, run, draft, outcome } = await withOldServer()
    const { addServers } = serverEdits
    vi.spyOn(serverEdits, 'addServers').mockImplementationOnce(async (...given) => {
      await addServers(...given)
      throw new Error('The disk is full.')
    })
    await expect(ways[way]('the-new-key')).rejects.toThrow('The disk is full. `tides` will not start')
    expect(await outcome()).toContain(unfinished)

    // A later server of that name is another.
    await run('servers.remove', { server: 'tides' })
    sandbox.configure({ mcp_servers: { tides: draft('written-by-hand').settings } })
    expect(await outcome()).toBe('written-by-hand')
  })
})

it('lets a second replacement wait for the first', { timeout: 120_000 }, async () => {
  const { sandbox, ways, outcome, afterNextSecret } = await withOldServer()
  const script = join(sandbox.write('second', { 'index.js': serverScript('1.0.0') }), 'index.js')
  const addition = [
    'mcp',
    'add',
    'tides',
    '--keychain',
    '-e',
    'MCP_TIDES_KEY=the-last-key',
    '--',
    process.execPath,
    script,
  ]
  let second: Promise<unknown> | undefined
  // Without a lock, the second would be done by then, and the first would write its definition last.
  afterNextSecret(() => Promise.race([(second = sandbox.run(...addition)), setTimeout(4000)]))
  await ways.add('the-new-key')
  expect(await second).toMatchObject({ exitCode: 0 })
  expect(await outcome()).toBe('the-last-key')
  expect(sandbox.read(join(sandbox.gatehouse, 'routed-servers.json'))).toContain(script)
})
