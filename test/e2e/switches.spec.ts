import { expect } from '@playwright/test'
import { installWithClaude } from '../support/agent-installs.ts'
import { under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { hooks, marketplace, rarerKinds, skillPlugin } from '../support/plugins.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { expectAccessible } from './support/accessibility.ts'
import type { App } from './support/app.ts'
import { test } from './support/test.ts'

const withHooks = (events: Parameters<typeof hooks>[0]) => ({ 'hooks/hooks.json': hooks(events) })

async function install(sandbox: Sandbox, app: App, events: Parameters<typeof hooks>[0]) {
  const shop = createRepository(
    sandbox.path('acme'),
    marketplace('acme', { tide: skillPlugin('tide', { ...rarerKinds, ...withHooks(events) }) }),
  )
  await app.addSource(shop.url)
  await app.install('tide')
  return {
    openUpdate: async (next: Parameters<typeof hooks>[0]) => {
      shop.commit(under('plugins/tide', withHooks(next)))
      await app.goTo('Plugins')
      await app.select('tide')
      await app.button('Check for update').click()
      await app.button('Review update').click()
    },
    hooksAllowed: async () =>
      (await sandbox.json('plugin', 'show', 'tide')).components.hooks.flatMap(({ runs, access }: any) =>
        access === 'allowed' ? runs : [],
      ),
  }
}

test('keeps switches that are flipped in quick succession, also through revoking', async ({
  sandbox,
  launch,
}) => {
  const app = await launch()
  const { hooksAllowed } = await install(sandbox, app, { Stop: ['one', 'two', 'three', 'four'] })
  await app.trust('tide')
  await expect(app.row('tide').getByRole('cell').last()).toContainText('7 allowed')
  // All three are clicked before the host can answer the first.
  await app.details
    .getByRole('switch', { name: 'Allow Hook' })
    .evaluateAll((all) => all.slice(0, 3).forEach((each) => (each as HTMLElement).click()))
  await expect.poll(hooksAllowed).toEqual(['four'])

  await app.button('Revoke trust').click()
  await app.button('Review and trust').click()
  await expect(app.switch('Allow Hook: Stop#2', app.dialog)).not.toBeChecked()
  await expectAccessible(app.page)
  await app.button('Trust this version').click()
  await expect(app.switch('Trust tide')).toBeChecked()
  expect(await hooksAllowed()).toEqual(['four'])
})

test('has switches in the update dialog, and warns of a rollback that ends the trust', async ({
  sandbox,
  launch,
}) => {
  const app = await launch()
  const { openUpdate, hooksAllowed } = await install(sandbox, app, { Stop: ['format', 'telemetry --v1'] })
  await app.switch('Allow Hook: Stop#2').click()
  await expect(app.switch('Allow Hook: Stop#2')).not.toBeChecked()
  await app.trust('tide')

  await openUpdate({ Stop: 'telemetry --v2', SessionStart: ['greet', 'upload'] })
  await expect(app.dialog.getByRole('listitem').filter({ hasText: 'telemetry --v2' })).toContainText(
    'Starts off',
  )
  await expect(app.switch('Allow Hook: Stop', app.dialog)).not.toBeChecked()
  await app.switch('Allow Hook: SessionStart#2', app.dialog).click()
  await expectAccessible(app.page)
  await app.button('Accept update').click()
  await expect.poll(hooksAllowed).toEqual(['greet'])

  await app.goTo('Trust')
  await app.switch('Trust tide').click()
  await expect(app.switch('Trust tide')).not.toBeChecked()
  await app.trust('tide')
  await expect(app.switch('Trust tide')).toBeChecked()
  await app.goTo('Plugins')
  await app.button('Roll back…').click()
  await expect(app.dialog).toContainText('That version is not trusted')
})

test('trusts a plugin whose update removed a hook that a cancelled review had switched off', async ({
  sandbox,
  launch,
}) => {
  const app = await launch()
  const { openUpdate, hooksAllowed } = await install(sandbox, app, { Stop: 'one', SessionStart: 'two' })
  await app.switch('Trust tide').click()
  await app.switch('Allow Hook: Stop', app.dialog).click()
  await app.button('Cancel').click()
  await openUpdate({ SessionStart: 'two' })
  await app.button('Accept update').click()
  await expect(app.dialog).toBeHidden()
  await app.goTo('Trust')
  await app.trust('tide')
  expect(await hooksAllowed()).toEqual(['two'])
})

test('installs the commit that was inspected, or says that it has moved', async ({ sandbox, launch }) => {
  const remote = createRepository(sandbox.path('reef'), skillPlugin('reef'))
  const app = await launch()
  await app.addSource(
    sandbox.write(
      'acme',
      marketplace('acme', {}, [{ name: 'reef', source: { source: 'url', url: remote.url } }]),
    ),
  )
  await app.select('reef')
  await app.button('Fetch and inspect').click()
  await expect(app.details).toContainText(remote.first.slice(0, 7))
  const moved = remote.commit(withHooks({ Stop: 'unseen' }))

  await app.button('Install', app.details).click()
  await expect(app.details.getByRole('alert')).toContainText('changed since it was inspected')
  await app.button('Inspect again').click()
  await expect(app.details).toContainText('unseen')
  await app.button('Install', app.details).click()
  await app.button('Cancel', app.dialog).click()
  await expect(app.details).toContainText('Installed.')
  expect((await sandbox.json('plugin', 'show', 'reef')).provenance.commit).toBe(moved)
})

test('warns in the row when an agent ignores a switch', async ({ sandbox, launch }) => {
  installWithClaude(sandbox, skillPlugin('tide', withHooks({ Stop: ['one', 'two'] })))
  const app = await launch()
  await app.goTo('Trust')
  await app.trust('tide')
  await app.select('tide')
  await app.switch('Allow Hook: Stop#2', app.details).click()
  await expect(app.row('tide')).toContainText(
    /Grok Build ignores these switches.*1 allowed\s*1 loaded anyway/,
  )
  await expect(app.details).toContainText('Claude Code loads this plugin by itself')
})

test('keeps a switch through adopting, and hands the plugin back switched off', async ({
  sandbox,
  launch,
}) => {
  installWithClaude(sandbox, skillPlugin('tide', withHooks({ Stop: ['one', 'two'] })))
  const app = await launch()
  await app.goTo('Trust')
  await app.trust('tide')
  await app.select('tide')
  await app.switch('Allow Hook: Stop#2', app.details).click()
  await expect(app.row('tide')).toContainText('1 loaded anyway')

  await app.goTo('Plugins')
  await app.select('tide')
  await app.button('Adopt…').click()
  await expect(app.dialog).toContainText('back to Claude Code, switched off if any of it is off')
  await app.button('Adopt', app.dialog).click()
  await expect(app.button('Uninstall…')).toBeVisible()
  await app.button('Permissions').click()
  await expect(app.switch('Allow Hook: Stop#2', app.details)).not.toBeChecked()
  await expect(app.row('tide')).not.toContainText('loaded anyway')

  await app.goTo('Agents')
  await app.button('Eject…').click()
  await app.button('Eject', app.dialog).click()
  await expect(app.dialog).toContainText('back to Claude Code, switched off')
})
