import { join } from 'node:path'
import { expect } from '@playwright/test'
import { hookLinesIn, startHook, viewNamed } from '../support/hooks.ts'
import { hooks } from '../support/plugins.ts'
import { dataFolder, proberPlugin, startWebsite, whatWorked } from '../support/prober.ts'
import type { Sandbox } from '../support/sandbox.ts'

/** Has an installed `gatehouse` run a plugin's server and hook, first in the sandbox and then with full rights. */
export async function expectSandboxedPlugin(
  sandbox: Sandbox,
  gatehouse: (...args: string[]) => Promise<{ stdout: string }>,
) {
  const [listed, other] = [await startWebsite(sandbox), await startWebsite(sandbox)]
  const diary = join(sandbox.write(sandbox.home, { 'diary.txt': 'private' }), 'diary.txt')
  const attempts = { listed: ['fetch', listed.url], other: ['fetch', other.url], diary: ['read', diary] }
  const files = proberPlugin('reef', {
    'attempts.json': attempts,
    'hooks/hooks.json': hooks({ Stop: 'node "${CLAUDE_PLUGIN_ROOT}/prober.mjs" hook' }),
  })
  const worked = async () => {
    const { stdout } = await gatehouse('tool', 'call', 'reef__attempt', JSON.stringify(attempts))
    const [line] = hookLinesIn(sandbox, viewNamed(sandbox, 'reef'))
    expect(await startHook(sandbox, line!, { input: '{}' })).toMatchObject({ exitCode: 0 })
    return [stdout, sandbox.read(join(dataFolder(sandbox, 'reef'), 'results.json'))].map(whatWorked)
  }

  await gatehouse('plugin', 'install', sandbox.write('reef', files))
  await gatehouse('plugin', 'enable', 'reef')
  await gatehouse('agent', 'connect', 'claude')
  await gatehouse('plugin', 'trust', 'reef', '--yes', '--sandbox', '--host', listed.host)
  expect(await worked()).toEqual([['listed'], ['listed']])
  await gatehouse('plugin', 'sandbox', 'reef', '--off', '--yes')
  expect(await worked()).toEqual([Object.keys(attempts), Object.keys(attempts)])
}
