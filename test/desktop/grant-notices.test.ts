import { expect, it } from 'vitest'
import { grantTarget } from '#shared/activity.ts'
import { under } from '../support/files.ts'
import { fixture } from '../support/fixture.ts'
import { installed } from '../trust/installed.ts'

it('keeps a notice of each kind of grant from the command line, and of none from the window', async () => {
  const { sandbox, shop, host, allow } = await installed()
  const seen = new Set<string>()
  const news = async () => {
    await host.refresh()
    const fresh = host.workspace.status.grantNotices!.filter(({ id }) => !seen.has(id))
    for (const { id } of fresh) seen.add(id)
    return fresh.map((notice) => `${grantTarget(notice)} ${notice.subject}`)
  }
  const after = (...args: string[]) => sandbox.json(...args).then(news)
  await allow('tide')
  expect(await news()).toEqual([])
  expect(await after('plugin', 'untrust', 'tide')).toEqual([])
  expect(await after('plugin', 'trust', 'tide', '--yes')).toEqual(['plugin tide@shop'])
  shop.commit(under('plugins/tide', { 'README.md': 'Newer.\n' }))
  expect(await after('plugin', 'update', 'tide', '--yes')).toEqual(['plugin tide@shop'])
  expect(await after('plugin', 'rollback', 'tide')).toEqual(['plugin tide@shop'])
  expect(await after('project', 'trust', '--yes')).toEqual([`folder ${sandbox.project}`])

  const atlas = fixture(sandbox, 'atlas')
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  await sandbox.json('tool', 'call', 'atlas__echo')
  atlas.behave({ tools: ['echo', 'more'] })
  expect(await after('tool', 'review', 'atlas', '--yes')).toEqual(['server atlas'])
  expect(await after('mcp', 'mode', 'atlas', '--hold-changes')).toEqual([])
  expect(await after('mcp', 'mode', 'atlas', '--no-hold-changes')).toEqual(['server atlas'])
  expect(host.workspace.status.grantNotices).toHaveLength(6)
})

it('takes switching on for a grant only if something was off, and keeps one notice of a repeated one', async () => {
  const { sandbox, host, allow } = await installed()
  const noticesAfter = async (...states: string[]) => {
    for (const state of states) await sandbox.json('plugin', 'switch', 'tide', 'hooks', state, '--yes')
    await host.refresh()
    return host.workspace.status.grantNotices!.map(({ detail }) => detail)
  }
  await allow('tide', [{ kind: 'skills', name: 'greet' }])
  expect(await noticesAfter('on')).toEqual([])
  expect(await noticesAfter('off', 'on', 'off', 'on')).toEqual(['Switched on: hook'])
})
