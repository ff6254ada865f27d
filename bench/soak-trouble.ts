import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { reachHost } from '#main/host/control/client.ts'
import { findHomes } from '#main/storage/homes.ts'
import type { CommandName, Input } from '#shared/contract.ts'
import { unwrap } from '#shared/errors.ts'
import type { Question } from '#shared/tools.ts'
import type { Files } from '../test/support/files.ts'
import { fixture } from '../test/support/fixture.ts'
import { joinGateway, ways } from '../test/support/gateway.ts'
import { hookLinesIn, startHook, viewNamed } from '../test/support/hooks.ts'
import { fullPlugin, hooks } from '../test/support/plugins.ts'
import { proberPlugin, startWebsite, whatWorked } from '../test/support/prober.ts'
import { type Sandbox, until } from '../test/support/sandbox.ts'

/** Sets up a running host, and returns one round of crashes, config edits, trust toggles, hooks and passing agents. */
export async function prepareTrouble(
  sandbox: Sandbox,
  protectedUrl: string,
): Promise<(round: number) => Promise<void>> {
  const { bridge } = (await reachHost(await findHomes(sandbox.env)))!
  const consent = async (question: Question) => {
    if (question.mode === 'url') await (await fetch(question.url)).text()
    return { action: 'accept' } as const
  }
  const run = async <Name extends CommandName>(name: Name, input: Input<Name>) =>
    unwrap(await bridge.start(name, input, { onQuestion: consent }).outcome)
  const stateOf = async (id: string) =>
    (await run('host.snapshot', {})).servers.find((server) => server.id === id)?.connection.state

  const frail = fixture(sandbox, 'frail', { tools: ['echo', 'crash'], grandchild: true })
  const edited = fixture(sandbox, 'edited', { tools: ['env'] })
  const configure = (round: number, more: object = {}) =>
    sandbox.configure({
      mcp_servers: {
        ledger: { url: protectedUrl },
        frail: frail.entry,
        edited: { ...edited.entry, env: { ROUND: `${round}`, CALLER: '${CALLER:-nobody}' } },
        ...more,
      },
    })
  configure(-1)
  const install = async (name: string, files: Files) => {
    const { digest } = await run('plugins.install', { plugin: sandbox.write(name, files) })
    await run('plugins.setEnabled', { plugin: name, enabled: true })
    return { plugin: name, digest, except: [] }
  }
  const hookOf = (plugin: string) => hookLinesIn(sandbox, viewNamed(sandbox, plugin))[0]!
  const { files, marker } = fullPlugin(sandbox, 'tide')
  const tide = await install('tide', files)
  const [listed, unlisted] = [await startWebsite(sandbox), await startWebsite(sandbox)]
  const attempts = {
    listed: ['fetch', listed.url],
    unlisted: ['fetch', unlisted.url],
    file: ['read', sandbox.configFile],
  }
  const check = `test -e '${sandbox.configFile}' || echo confined`
  const reef = await install('reef', proberPlugin('reef', { 'hooks/hooks.json': hooks({ Stop: check }) }))
  const rights = { read: [], write: [], hosts: [listed.host], steer: false }

  const folders = ['north', 'south', 'west'].map((name) => sandbox.write(name, {}))
  for (const folder of folders) await sandbox.json('--project', folder, 'project', 'trust', '--yes')
  await run('profiles.create', { profile: 'narrow' })
  await run('profiles.edit', { profile: 'narrow', add: ['server:edited'] })
  for (const agent of ['claude', 'codex']) await run('agents.connect', { agent })
  await run('servers.signIn', { server: 'ledger' })

  /** No earlier agent had this variable, so each gets a process of its own, which has to end after it. */
  async function visitWithOwnScope(round: number): Promise<void> {
    const scope = { cwd: folders[round % folders.length], env: { CALLER: `caller-${round}` } }
    const { call, names, leave } = await joinGateway(sandbox, { ...scope, profile: 'narrow', tools: 'all' })
    assert.equal(await call('edited__env', { name: 'CALLER' }), scope.env.CALLER)
    assert.deepEqual(await names(), ['edited__env'])
    await leave()
  }

  return async (round) => {
    const { client, call, leave } = await joinGateway(sandbox, { ...ways[round % ways.length], tools: 'all' })
    assert.equal((await client.callTool({ name: 'ledger__balance' })).isError, undefined)

    assert.match(await call('frail__crash'), /exited/)
    await until(async () => (await stateOf('frail')) === 'ready')
    // It would otherwise be given up on, as a crash loop should be.
    await run('servers.restart', { server: 'frail' })

    configure(round, { [`passing-${round}`]: edited.entry })
    await until(async () => (await stateOf(`passing-${round}`)) === 'ready')
    assert.equal(await call('edited__env', { name: 'ROUND' }), `${round}`)
    configure(round)
    await until(async () => (await stateOf(`passing-${round}`)) === undefined)

    await visitWithOwnScope(round)

    await run('plugins.trust', tide)
    assert.equal(await call('tide__echo'), 'echo: ')
    await startHook(sandbox, hookOf('tide'))
    rmSync(marker)
    await run('plugins.revoke', { plugin: 'tide' })

    await run('plugins.trust', { ...reef, rights })
    assert.deepEqual(whatWorked(await call('reef__attempt', attempts)), ['listed'])
    assert.equal((await startHook(sandbox, hookOf('reef'), { input: '{}' })).stdout, 'confined\n')
    await run('plugins.revoke', { plugin: 'reef' })
    await leave()
  }
}
