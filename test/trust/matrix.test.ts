import { existsSync, readdirSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { writeLauncher } from '#main/config/launcher.ts'
import { findPluginState } from '#main/host/workflows/plugin-lookup.ts'
import { placeOf } from '#main/trust/views.ts'
import { kinds } from '#shared/components.ts'
import { hookLinesIn, startHook } from '../support/hooks.ts'
import { createSandbox, startHost, type TestHost } from '../support/host.ts'
import { fullPlugin, hooks, marketplace, rarerKinds } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { installed } from './installed.ts'

/** Puts a plugin where one source finds it. Each gives the host's options, and where the plugin starts out. */
const sources: Record<
  string,
  (sandbox: Sandbox, files: any) => { enabled: boolean; trusted: boolean; options?: object; install?: string }
> = {
  'the command line': (sandbox, files) => ({
    enabled: true,
    trusted: true,
    options: { pluginDirs: [sandbox.write('work/tide', files)] },
  }),
  "the project's .grok": (sandbox, files) => (
    sandbox.write('project/.grok/plugins/tide', files),
    { enabled: false, trusted: false }
  ),
  "the project's .claude": (sandbox, files) => (
    sandbox.write('project/.claude/plugins/tide', files),
    { enabled: false, trusted: false }
  ),
  "the user's .grok": (sandbox, files) => (
    sandbox.write('home/.grok/plugins/tide', files),
    { enabled: false, trusted: true }
  ),
  "the user's .claude": (sandbox, files) => (
    sandbox.write('home/.claude/plugins/tide', files),
    { enabled: false, trusted: true }
  ),
  'a marketplace install': (sandbox, files) => {
    sandbox.configure({
      marketplace: {
        sources: [{ name: 'shop', path: sandbox.write('shop', marketplace('shop', { tide: files })) }],
      },
    })
    return { enabled: false, trusted: false, install: 'tide@shop' }
  },
  'a config path under home': (sandbox, files) => {
    sandbox.configure({ plugins: { paths: [sandbox.write('home/work/tide', files)] } })
    return { enabled: true, trusted: true }
  },
  'a config path outside home': (sandbox, files) => {
    sandbox.configure({ plugins: { paths: [sandbox.write('home-elsewhere/tide', files)] } })
    return { enabled: true, trusted: false }
  },
}

/** Does what an agent would do with the folder it is given: runs its hooks. */
async function runHooks(sandbox: Sandbox, { host }: TestHost) {
  const { plugin } = await findPluginState(host.workspace, 'tide')
  const { root } = placeOf(host.homes, plugin)
  await writeLauncher(host.homes)
  for (const line of hookLinesIn(sandbox, root))
    expect(await startHook(sandbox, line, { env: { CLAUDE_PLUGIN_ROOT: root } })).toMatchObject({
      exitCode: 0,
    })
}

describe.each(Object.keys(sources))('a plugin from %s', (source) => {
  it('starts with the enablement and trust of its source', async () => {
    const sandbox = createSandbox()
    const { options, install, ...expected } = sources[source]!(sandbox, fullPlugin(sandbox, 'tide').files)
    const host = await startHost(sandbox, { role: 'one-shot', ...options })
    if (install) await host.run('plugins.install', { plugin: install })
    expect(await host.plugin('tide')).toMatchObject({
      ...expected,
      trustBasis: expected.trusted ? 'source' : 'grant',
    })
  })

  it('runs only while it is both enabled and trusted', async () => {
    const sandbox = createSandbox()
    const tide = fullPlugin(sandbox, 'tide')
    const { options, install } = sources[source]!(sandbox, { ...tide.files, ...rarerKinds })
    const host = await startHost(sandbox, { role: 'one-shot', ...options })
    if (install) await host.run('plugins.install', { plugin: install })

    for (const [enabled, trusted] of [
      [false, false],
      [true, false],
      [false, true],
      [true, true],
    ] as const) {
      const { digest } = await host.plugin('tide')
      await (trusted
        ? host.run('plugins.trust', { plugin: 'tide', digest, except: [] })
        : host.run('plugins.revoke', { plugin: 'tide' }))
      const status = await host.run('plugins.setEnabled', { plugin: 'tide', enabled })
      expect(status).toMatchObject({ enabled, trusted })

      const runs = enabled && trusted
      for (const kind of kinds) {
        const access = runs
          ? 'allowed'
          : ['skills', 'commands', 'agents', 'outputStyles'].includes(kind)
            ? 'metadata'
            : 'blocked'
        expect([
          kind,
          ...new Set(status.components.filter((each) => each.kind === kind).map((each) => each.access)),
        ]).toEqual([kind, access])
      }
      const called = await host.call('tide__echo').then(
        () => true,
        () => false,
      )
      expect({ called, server: tide.server.starts() > 0 }).toEqual({ called: runs, server: runs })
      if (status.trustBasis === 'source') {
        // The user's own work has no view. Grok loads it in place, whatever we say of its trust.
        expect(status.outlook.map(({ loads }) => loads)).toEqual(options ? [] : [enabled])
      } else {
        await runHooks(sandbox, host)
        expect(existsSync(tide.marker)).toBe(runs)
      }
    }
    await host.run('plugins.revoke', { plugin: 'tide' })
    expect(tide.server.alive()).toEqual([])
  })
})

describe('switches within a grant', () => {
  const listing = (view: string) => readdirSync(view, { recursive: true }).map(String)

  it('keep one hook out of the view, and leave the other', async () => {
    const { allow, hooksInView } = await installed({
      'hooks/hooks.json': hooks({ Stop: ['echo first', 'echo second'] }),
    })
    await allow('tide', [{ kind: 'hooks', name: 'Stop#2' }])
    expect(JSON.parse(await hooksInView())).toEqual(hooks({ Stop: 'echo first' }))
  })

  it.each([
    ['skills', 'greet', 'skills/greet/SKILL.md'],
    ['commands', 'report', 'commands/report.md'],
    ['agents', 'checker', 'agents/checker.md'],
    ['lspServers', 'tongue', '.lsp.json'],
  ] as const)('take one of the %s out of the view', async (kind, name, file) => {
    const { allow, setSwitch, view } = await installed()
    await allow('tide')
    expect(listing(await view())).toContain(file)
    await setSwitch('tide', { kind, name }, false)
    expect(listing(await view())).not.toContain(file)
  })

  it('stop a server that is switched off', async () => {
    const { tide, allow, setSwitch, reaches } = await installed()
    await allow('tide')
    await reaches('tide', 'ready')
    await setSwitch('tide', { kind: 'mcpServers', name: 'tide' }, false)
    expect(tide.server.alive()).toEqual([])
  })

  it('take along with the scripts everything that executes, but not a code example', async () => {
    const { tide, allow, view } = await installed({
      'commands/status.md': 'Now: !`git status`\n',
      'skills/example/SKILL.md': 'Run:\n```sh\ngit status\n```\n',
    })
    const { components } = await allow('tide', [{ kind: 'scripts' }])
    expect(components.filter(({ access }) => access === 'allowed').map(({ name }) => name)).toEqual([
      'example',
      'greet',
      'report',
      'checker',
    ])
    expect(
      listing(await view()).filter((path) => /\.(sh|mjs)$|hooks\.json|\.mcp|\.lsp|status/.test(path)),
    ).toEqual([])
    expect(tide.server.starts()).toBe(0)
  })

  it('refuse a name that matches nothing', async () => {
    const { allow, plugin } = await installed()
    await expect(allow('tide', [{ kind: 'hooks', name: 'SessionStrat' }])).rejects.toMatchObject({
      hint: 'It has SessionStart.',
    })
    expect((await plugin('tide')).trusted).toBe(false)
  })
})
