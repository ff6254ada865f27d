import { join } from 'node:path'
import { countFetches } from '../test/setup/team.ts'
import { createRepository } from '../test/support/git.ts'
import { marketplace } from '../test/support/plugins.ts'
import { Sandbox } from '../test/support/sandbox.ts'
import { type Figure, median, timedAsync } from './figure.ts'
import { pluginFiles } from './seed-plugins.ts'

const rounds = 3

/** `setup apply --yes` in an empty home with Claude Code connected, for 100 plugins of one marketplace against 10. */
export async function benchSetup(): Promise<Figure[]> {
  const [few, many] = [await applying(10), await applying(100)]
  return [
    { name: 'applying 100 plugins, times as long as 10', value: many.seconds / few.seconds, atMost: 12 },
    {
      name: 'seconds to apply 100 plugins; the baseline is for 10',
      value: many.seconds,
      baseline: few.seconds,
    },
    { name: 'fetches of their marketplace', value: many.fetches, atLeast: 1, atMost: 1 },
    { name: 'lines of progress in a log', value: many.progress, atLeast: 10 },
  ]
}

async function applying(count: number): Promise<{ seconds: number; fetches: number; progress: number }> {
  const author = new Sandbox()
  try {
    const names = Array.from({ length: count }, (_, index) => `plugin-${index}`)
    const plugins = Object.fromEntries(names.map((name) => [name, pluginFiles(name)]))
    await author.json(
      'marketplace',
      'add',
      createRepository(author.path('shop'), marketplace('shop', plugins)).url,
    )
    for (const verb of [['install'], ['enable'], ['trust', '--yes']])
      await author.json('plugin', ...verb, ...names)
    await author.json('setup', 'save')
    const runs = []
    for (let round = 0; round < rounds; round++)
      runs.push(await applyOnce(join(author.project, 'gatehouse.json')))
    return {
      seconds: median(runs.map(({ seconds }) => seconds)),
      fetches: Math.max(...runs.map(({ fetches }) => fetches)),
      progress: Math.min(...runs.map(({ progress }) => progress)),
    }
  } finally {
    await author.dispose()
  }
}

async function applyOnce(file: string): Promise<{ seconds: number; fetches: number; progress: number }> {
  const user = new Sandbox()
  try {
    const fetches = countFetches(user)
    await user.json('agent', 'connect', 'claude')
    const { result, milliseconds } = await timedAsync(() => user.run('setup', 'apply', file, '--yes'))
    if (result.exitCode !== 0) throw new Error(result.stderr)
    await user.json('setup', 'check', file)
    return {
      seconds: milliseconds / 1000,
      fetches: fetches(),
      progress: result.stderr.match(/\(\d+ of \d+\)/g)?.length ?? 0,
    }
  } finally {
    await user.dispose()
  }
}
