import { expect, it } from 'vitest'
import { applyEvents } from '../../src/renderer/host/apply-events.ts'
import { startHost } from '../support/host.ts'
import { skillPlugin } from '../support/plugins.ts'
import { installed } from '../trust/installed.ts'

it('keeps the window’s plugins right through events that carry only those that changed', async () => {
  const { sandbox, host, run, allow, batches } = await installed()
  host.feed.flush()
  let state = { ...host.feed.snapshot(), revisions: {} }
  const sentBy = async (change: () => Promise<unknown>) => {
    batches.length = 0
    await change()
    host.feed.flush()
    state = applyEvents(state, batches.flat())
    expect(state.workspace).toEqual(host.feed.snapshot().workspace)
    const sent = batches
      .flat()
      .flatMap((event) => (event.kind === 'workspace' ? event.workspace.plugins : []))
    return sent.map(({ name }) => name)
  }
  expect(
    await sentBy(() => run('plugins.install', { plugin: sandbox.write('reef', skillPlugin('reef')) })),
  ).toContain('reef')
  expect(await sentBy(() => allow('reef'))).toContain('reef')
  await expect
    .poll(() =>
      sentBy(() =>
        run('settings.update', { settings: { logArguments: !state.workspace.settings.logArguments } }),
      ),
    )
    .toEqual([])
  await sentBy(() => run('plugins.uninstall', { plugin: 'tide' }))
  expect(state.workspace.plugins).toMatchObject([{ name: 'reef', trusted: true }])
})

it('shows a starting window its servers first, and withdraws no view for the plugins that it has yet to read', async () => {
  const { sandbox, host: earlier, allow, view } = await installed()
  await allow('tide')
  const manifest = `${await view()}/.claude-plugin/plugin.json`
  await earlier.stop()
  let draw!: () => void
  const { host, reaches } = await startHost(sandbox, {
    startAfter: new Promise((resolve) => (draw = resolve)),
  })
  sandbox.onDispose(() => draw())
  expect(host.feed.snapshot().workspace).toMatchObject({ pluginsPending: true, plugins: [] })
  expect(sandbox.read(manifest)).toContain('tide')
  draw()
  await reaches('tide', 'ready')
  expect(host.feed.snapshot().workspace).toMatchObject({
    pluginsPending: undefined,
    plugins: [{ trusted: true }],
  })
})
