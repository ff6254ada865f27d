// Keeps one host busy with trouble, and fails if anything has piled up: npm run soak [-- minutes]. Linux only.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { MockAuthority } from '../test/support/oauth-mock.ts'
import { startProtectedServer } from '../test/support/oauth-resource.ts'
import { builtCli, type Sandbox } from '../test/support/sandbox.ts'
import { inSandbox } from './bench-host.ts'
import { type Figure, median, report } from './figure.ts'
import { prepareTrouble } from './soak-trouble.ts'

const durationMs = Number(process.argv[2] ?? 10) * 60_000
const warmUpShare = 0.2
/** A process outlives its last caller by a minute. */
const settlingMs = 70_000

/** Tokens keep expiring, and a single look may catch a refresh with a file open. */
async function openDescriptors(pid: number): Promise<number> {
  const counts: number[] = []
  for (; counts.length < 9; await sleep(100)) counts.push(readdirSync(`/proc/${pid}/fd`).length)
  return median(counts)
}

async function soak(sandbox: Sandbox): Promise<Figure[]> {
  const authority = await new MockAuthority().start()
  const ledger = await startProtectedServer(authority)
  sandbox.onDispose(() => Promise.all([authority.close(), ledger.close()]))
  authority.lifetimeSeconds = 4

  const probe = ['--expose-gc', '--import', join(import.meta.dirname, 'soak-probe.mjs')]
  const host = execa(process.execPath, [...probe, builtCli, 'serve'], {
    cwd: sandbox.project,
    env: sandbox.env,
    extendEnv: false,
    ipc: true,
    stderr: 'inherit',
  })
  sandbox.onDispose(() => (host.kill(), host))
  await new Promise((resolve) => host.stdout.once('data', resolve))
  const round = await prepareTrouble(sandbox, ledger.url)

  let rounds = 0
  /** Every round ends in the same state, so samples can be compared. */
  async function sampleAfter(share: number) {
    for (const end = Date.now() + share * durationMs; Date.now() < end; rounds++) await round(rounds)
    await sleep(settlingMs)
    await host.sendMessage('heap')
    const heap = Number(await host.getOneMessage()) / 2 ** 20
    return {
      heap,
      descriptors: await openDescriptors(host.pid!),
      processes: sandbox.processes().length,
    }
  }
  const [warm, end] = [await sampleAfter(warmUpShare), await sampleAfter(1 - warmUpShare)]
  await sandbox.json('stop')
  await host
  return [
    { name: 'Rounds of trouble', value: rounds, atLeast: 10 },
    { name: 'Tokens refreshed', value: authority.refreshes, atLeast: 10 },
    { name: 'Processes, beside those after warm-up', value: end.processes, atMost: warm.processes },
    { name: 'Processes left after stopping', value: sandbox.processes().length, atMost: 0 },
    { name: 'Descriptors, beside those after warm-up', value: end.descriptors, atMost: warm.descriptors },
    { name: 'Heap, beside that after warm-up (MiB)', value: end.heap, baseline: warm.heap },
    { name: 'The same, as a ratio', value: end.heap / warm.heap, atMost: 1.1 },
  ]
}

if ((await inSandbox(soak)).map(report).includes(false)) process.exitCode = 1
