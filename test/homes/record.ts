// Uses the built command as a person would, and keeps the home that it leaves: npm run record-home -- NAME
// A recording is never changed afterwards, since every later build has to open it.
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { reachHost } from '#main/host/control/client.ts'
import { findHomes } from '#main/storage/homes.ts'
import { unwrap } from '#shared/errors.ts'
import { entry, npmWay, startNpmRegistry, startRegistry } from '../packages/registries.ts'
import { under } from '../support/files.ts'
import { fixtureServer } from '../support/fixture.ts'
import { MockAuthority } from '../support/oauth-mock.ts'
import { startProtectedServer } from '../support/oauth-resource.ts'
import { hooks, marketplace, skillPlugin } from '../support/plugins.ts'
import { Sandbox } from '../support/sandbox.ts'
import { takeSnapshot } from './snapshot.ts'

const [name] = process.argv.slice(2)
if (!name) throw new Error('Name the recording after the version that writes it.')

const sandbox = new Sandbox()
const authority = await new MockAuthority().start()
const ledger = await startProtectedServer(authority)
const gatehouse = (command: string, ...more: string[]) => sandbox.json(...command.split(' '), ...more)
const server = (folder: string) => [process.execPath, fixtureServer, sandbox.path('marks', folder)]
const tide = (version: string) =>
  skillPlugin('tide', {
    'plugin.json': { name: 'tide', version, userConfig: { region: { title: 'Region' } } },
    'hooks/hooks.json': hooks({ SessionStart: 'echo begun', Stop: 'echo ended' }),
  })

async function plugins() {
  const shop = sandbox.write('shop', marketplace('shop', { tide: tide('1.0.0'), reef: skillPlugin('reef') }))
  await gatehouse('marketplace add', shop)
  for (const verb of [
    'install tide',
    'install reef',
    'enable tide',
    'trust tide --yes --except hooks:Stop',
    'configure tide region north',
  ])
    await gatehouse(`plugin ${verb}`)
  for (const [version, flags] of [
    ['2.0.0', ['--yes']],
    ['3.0.0', []],
  ] as const) {
    sandbox.write('shop', under('plugins/tide', tide(version)))
    await gatehouse('plugin update tide', ...flags)
  }
}

async function servers() {
  await gatehouse('mcp add atlas --', ...server('atlas'))
  await gatehouse('mcp mode atlas --routed --hold-changes --shared')
  await gatehouse('mcp add ledger', ledger.url)
  await sandbox.serve()
  await gatehouse('tool call atlas__echo')
  const { bridge } = (await reachHost(await findHomes(sandbox.env)))!
  const onQuestion = async (question: any) => (await fetch(question.url), { action: 'accept' as const })
  unwrap(await bridge.start('servers.signIn', { server: 'ledger' }, { onQuestion }).outcome)
  unwrap(await bridge.start('settings.update', { settings: { theme: 'dark' } }).outcome)
  await gatehouse('tool disable ledger__transfer')
  await gatehouse('mcp disable ledger')
  await gatehouse('stop')
}

async function packages() {
  const npm = await startNpmRegistry(sandbox)
  const registry = await startRegistry(sandbox, [entry('com.example/moon', { packages: [npmWay('moon')] })])
  npm.publish('moon', '1.0.0')
  await gatehouse('registry add harbour', registry.url)
  await gatehouse('mcp install com.example/moon --yes')
  npm.publish('moon', '2.0.0')
  await gatehouse('mcp update moon')
  rmSync(join(sandbox.home, '.npm'), { recursive: true })
}

async function teamFile() {
  sandbox.write(sandbox.project, {
    'gatehouse.json': { version: 1, profiles: { review: ['server:atlas', 'plugin:tide@shop'] } },
  })
  await gatehouse('setup apply --yes')
  await gatehouse('profile use review --agent cursor')
}

try {
  await plugins()
  await servers()
  await packages()
  await teamFile()
  await gatehouse('project trust --yes')
  await gatehouse('plugin sandbox tide --on --read project --host api.example.com')
  await gatehouse('mcp add chart --', ...server('chart'))
  await gatehouse('mcp sandbox chart --on --write project')
  await gatehouse('mcp disable chart')
  await gatehouse('tool policy atlas__drop_* deny')
  for (const agent of ['grok', 'codex', 'cursor']) await gatehouse('agent connect', agent)
  sandbox.write(sandbox.home, {
    '.claude.json': { mcpServers: { notes: { command: 'notes', disabled: true } } },
  })
  await gatehouse('agent import claude --move')
  await gatehouse('agent connect claude --tools each')
  writeFileSync(
    join(import.meta.dirname, `${name}.json`),
    `${JSON.stringify(takeSnapshot(sandbox), null, 2)}\n`,
    { flag: 'wx' },
  )
} finally {
  await Promise.all([authority.close(), ledger.close(), sandbox.dispose()])
}
