import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { inSandbox } from './bench-host.ts'
import { type Figure, median } from './figure.ts'
import { type Place, places } from './hostile-shapes.ts'

const rounds = 3
const giveUpMs = 20_000
const probe = pathToFileURL(join(import.meta.dirname, 'cpu-probe.mjs')).href

/** The processor time of the built command, without that of its servers. Infinite if it does not finish. */
function cost({ put }: Place, text: string): Promise<number> {
  return inSandbox(async (sandbox) => {
    const env = { NODE_OPTIONS: `--import=${probe}`, CPU_PROBE_FILE: sandbox.path('cpu') }
    const command = sandbox.spawn(put(sandbox, text), { env })
    const timer = setTimeout(() => command.kill('SIGKILL'), giveUpMs)
    const { exitCode, isTerminated, stderr } = await command
    clearTimeout(timer)
    if (isTerminated) return Infinity
    if (exitCode !== 0) throw new Error(`The command failed: ${stderr.slice(0, 500)}`)
    return Number(sandbox.read('cpu'))
  })
}

export async function benchHostile(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const place of places) {
    for (const [shape, text] of Object.entries(place.hostile)) {
      const ratios: number[] = []
      while (ratios.length < rounds && !ratios.includes(Infinity))
        ratios.push((await cost(place, text)) / (await cost(place, place.harmless)))
      figures.push({ name: `${place.name}: ${shape}, over harmless text`, value: median(ratios), atMost: 5 })
    }
  }
  return figures
}
