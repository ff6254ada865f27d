import { expect, it } from 'vitest'
import { installWithClaude } from '../support/agent-installs.ts'
import { under } from '../support/files.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { hooks } from '../support/plugins.ts'

const commandsOf = ({ components }: any) => components.flatMap(({ runs }: any) => runs ?? [])

it('lists all that Claude Code runs of a plugin that it installed', async () => {
  const sandbox = createSandbox()
  installWithClaude(sandbox, {
    'plugin.json': { name: 'tide' },
    '.claude-plugin/plugin.json': {
      name: 'tide',
      hooks: './more-hooks.json',
      mcpServers: './more-servers.json',
    },
    'more-hooks.json': hooks({ Stop: 'declared-hook' }),
    'more-servers.json': {
      mcpServers: {
        far: { url: 'https://far.invalid/', headersHelper: 'get-headers' },
        near: { command: 'declared-rival' },
      },
    },
    'hooks/hooks.json': hooks({ Stop: 'default-hook' }),
    '.mcp.json': { mcpServers: { near: { command: 'default-server' } } },
  })
  const status = await (await startHost(sandbox, { role: 'one-shot' })).plugin('tide')
  expect(commandsOf(status)).toEqual([
    'declared-hook',
    'default-hook',
    'https://far.invalid/\nheadersHelper: get-headers',
    'declared-rival',
  ])
  expect(status.components.find(({ name }) => name === 'near')?.risks).toEqual([
    expect.stringContaining('default-server'),
  ])
})

it("reviews a folder marketplace's plugin where Claude Code runs it, with what its entry declares", async () => {
  const sandbox = createSandbox()
  const files = {
    '.claude-plugin/plugin.json': { name: 'tide' },
    'hooks/hooks.json': hooks({ Stop: 'as-installed' }),
  }
  installWithClaude(sandbox, files)
  const entry = { name: 'tide', source: './sea/tide', hooks: hooks({ SessionStart: 'from-entry' }).hooks }
  const path = sandbox.write('shop', {
    ...under('sea/tide', files),
    '.claude-plugin/marketplace.json': { name: 'shop', plugins: [entry] },
  })
  sandbox.write('home/.claude/plugins', {
    'known_marketplaces.json': { shop: { source: { source: 'directory', path }, installLocation: path } },
  })
  const { allow, plugin } = await startHost(sandbox)
  expect(commandsOf(await allow('tide'))).toEqual(['as-installed', 'from-entry'])

  sandbox.write('shop/sea/tide', { 'hooks/hooks.json': hooks({ Stop: 'edited' }) })
  await expect.poll(async () => commandsOf(await plugin('tide'))).toEqual(['edited', 'from-entry'])
  expect(await plugin('tide')).toMatchObject({ trusted: false, changes: [{ path: 'hooks/hooks.json' }] })
})

it('warns that an agent which loads a plugin by itself ignores a switch', async () => {
  const sandbox = createSandbox()
  installWithClaude(sandbox, {
    'hooks/hooks.json': hooks({ Stop: ['first', 'second'] }),
    'themes/dusk.json': {},
  })
  const { allow, setSwitch } = await startHost(sandbox, { role: 'one-shot' })
  expect(await allow('tide')).toMatchObject({ bypassedBy: [], warnings: [] })
  expect((await setSwitch('tide', { kind: 'themes' }, false)).bypassedBy).toEqual(['Claude Code'])
  expect((await setSwitch('tide', { kind: 'hooks', name: 'Stop#2' }, false)).warnings).toEqual([
    expect.stringMatching(/^Grok Build .* also runs what is switched off/),
    expect.stringMatching(/^Claude Code .* also runs what is switched off/),
  ])
})
