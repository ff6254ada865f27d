import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join, relative } from 'node:path'
import { findPluginState } from '#main/host/workflows/plugin-lookup.ts'
import { placeOf } from '#main/trust/views.ts'
import { type Files, under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import { withHookCommands } from '../support/hooks.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'

/** A host with the plugin `tide` installed from the git marketplace `shop`, neither enabled nor trusted. */
export async function installed(more: Files = {}) {
  const sandbox = createSandbox()
  const tide = fullPlugin(sandbox, 'tide')
  const shop = createRepository(
    sandbox.path('shop'),
    marketplace('shop', { tide: { ...tide.files, ...more } }),
  )
  const host = await startHost(sandbox)
  await host.run('marketplaces.add', { source: shop.url })
  const { root } = await host.run('plugins.install', { plugin: 'tide@shop' })
  const view = async () =>
    placeOf(host.host.homes, (await findPluginState(host.host.workspace, 'tide')).plugin).root
  /** A text from the view, with each hook's own command in place of `gatehouse hook`. */
  const resolved = async (text: string) => withHookCommands(text, (await host.plugin('tide')).components)
  const hooksInView = async () => resolved(sandbox.read(join(await view(), 'hooks/hooks.json')))
  return { sandbox, tide, shop, root, view, resolved, hooksInView, ...host }
}

export type Installed = Awaited<ReturnType<typeof installed>>

/** Publishes these changes to the plugin, and stages them. */
export async function stageUpdate({ shop, run }: Installed, changes: Files) {
  shop.commit(under('plugins/tide', changes))
  return (await run('plugins.checkUpdate', { plugin: 'tide' })).update!
}

export async function updateTo(world: Installed, changes: Files) {
  const { digest } = await stageUpdate(world, changes)
  return world.run('plugins.acceptUpdate', { plugin: 'tide', digest })
}

/** Every file and link in a view, with the text that an agent would read there. */
export function filesIn(view: string): Record<string, string> {
  const entries = readdirSync(view, { recursive: true, withFileTypes: true }).filter(
    (entry) => !entry.isDirectory(),
  )
  return Object.fromEntries(
    entries.map(({ parentPath, name }) => {
      const file = join(parentPath, name)
      return [
        relative(view, file),
        statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : '',
      ]
    }),
  )
}
