// What the sandbox adds to a server's call, and to a hook.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { joinGateway } from '../test/support/gateway.ts'
import { hookLinesIn, viewNamed } from '../test/support/hooks.ts'
import { hooks } from '../test/support/plugins.ts'
import { processesNaming } from '../test/support/prober.ts'
import { everything } from '../test/support/reference-servers.ts'
import { Sandbox, until } from '../test/support/sandbox.ts'
import { type Figure, median, timed, timedAsync } from './figure.ts'

const calls = 3000
const hookRounds = 60

async function measureCalls(sandbox: Sandbox): Promise<Figure[]> {
  const helpers = (): number =>
    sandbox.processes().filter((pid) => processesNaming('sandbox-helper').includes(pid)).length
  const open = await joinGateway(sandbox, { server: 'open' })
  await open.call('echo', { message: 'hello' })
  const unused = helpers()
  await sandbox.json('mcp', 'sandbox', 'confined', '--on')
  const confined = await joinGateway(sandbox, { server: 'confined' })
  const samples = { open: [] as number[], confined: [] as number[] }
  for (let call = 0; call < calls; call++) {
    for (const [name, client] of [
      ['open', open],
      ['confined', confined],
    ] as const) {
      const { result, milliseconds } = await timedAsync(() => client.call('echo', { message: 'hello' }))
      if (result !== 'Echo: hello') throw new Error(result)
      samples[name].push(milliseconds)
    }
  }
  return [
    { name: 'Processes that hold the library while nothing is sandboxed', value: unused, atMost: 0 },
    { name: 'The same once a server is', value: helpers(), atLeast: 1 },
    { name: 'Median sandboxed call (ms)', value: median(samples.confined), baseline: median(samples.open) },
    {
      name: "The same, times an unsandboxed one's",
      value: median(samples.confined) / median(samples.open),
      atMost: 1.15,
    },
  ]
}

async function measureHook(sandbox: Sandbox): Promise<Figure[]> {
  const files = {
    'check.sh': '#!/bin/sh\ncat >/dev/null\n',
    'hooks/hooks.json': hooks({ Stop: '${CLAUDE_PLUGIN_ROOT}/check.sh' }),
  }
  await sandbox.json(
    'plugin',
    'install',
    sandbox.write('tide', { ...files, 'plugin.json': { name: 'tide' } }),
  )
  await sandbox.json('plugin', 'enable', 'tide')
  await sandbox.json('project', 'trust', '--yes')
  await sandbox.json('plugin', 'trust', 'tide', '--yes', '--sandbox', '--read', 'project')
  const view = viewNamed(sandbox, 'tide')
  const [through = ''] = hookLinesIn(sandbox, view)
  const run = (line: string): number => {
    const { result, milliseconds } = timed(() =>
      spawnSync('/bin/sh', ['-c', line], {
        cwd: sandbox.project,
        env: sandbox.env,
        input: '{}',
        encoding: 'utf8',
      }),
    )
    if (result.status !== 0) throw new Error(`${line} failed: ${result.stderr}`)
    return milliseconds
  }
  const plans = sandbox.write(join(sandbox.gatehouse, 'hooks'), {})
  const added = async (rounds: number): Promise<number> => {
    await until(() => run(through) && readdirSync(plans).length > 0)
    const lines = [`"${process.execPath}" -e 0`, join(view, 'check.sh'), through]
    const samples = Array.from({ length: rounds }, () => lines.map(run))
    const [node = 0, direct = 0, sandboxed = 0] = lines.map((_line, at) =>
      median(samples.map((each) => each[at]!)),
    )
    return (sandboxed - direct) / node
  }
  const reading = await added(hookRounds)
  await sandbox.json('plugin', 'sandbox', 'tide', '--on', '--write', 'project', '--yes')
  const writing = await added(hookRounds)
  await sandbox.json('stop')
  return [
    { name: 'Time that a sandboxed hook adds, in Node starts', value: reading, atMost: 2.5 },
    { name: 'The same if it may write to the project', value: writing },
    { name: 'The same with no host', value: await added(10) },
  ]
}

export async function benchSandbox(): Promise<Figure[]> {
  const sandbox = new Sandbox()
  try {
    sandbox.configure({ mcp_servers: { open: everything, confined: everything } })
    await sandbox.serve()
    return [...(await measureCalls(sandbox)), ...(await measureHook(sandbox))]
  } finally {
    await sandbox.dispose()
  }
}
