// Runs every benchmark, or those named, and fails if a figure misses its bound.
import { toProblem } from '#shared/errors.ts'
import { type Figure, report } from './figure.ts'

const benchmarks: Record<string, () => Promise<Figure[]>> = {
  search: async () => (await import('./tool-search.ts')).benchToolSearch(),
  'search-tuning': async () => (await import('./search-tuning.ts')).benchSearchTuning(),
  servers: async () => (await import('./servers.ts')).benchServers(),
  listing: async () => (await import('./listing.ts')).benchListing(),
  gateway: async () => (await import('./gateway.ts')).benchGateway(),
  hooks: async () => (await import('./hooks.ts')).benchHooks(),
  sandbox: async () => (await import('./sandbox.ts')).benchSandbox(),
  growth: async () => (await import('./growth.ts')).benchGrowth(),
  setup: async () => (await import('./setup.ts')).benchSetup(),
  hostile: async () => (await import('./hostile.ts')).benchHostile(),
  desktop: async () => (await import('./desktop.ts')).benchDesktop(),
  corpus: async () => (await import('./registry-corpus.ts')).benchRegistryCorpus(),
  packages: async () => (await import('./packages.ts')).benchPackages(),
  renderer: async () => (await import('./renderer.ts')).benchRenderer(),
}

const wanted = process.argv.slice(2)
for (const name of wanted.length > 0 ? wanted : Object.keys(benchmarks)) {
  console.log(name)
  try {
    const run = benchmarks[name]
    if (!run)
      throw new Error(`There is no such benchmark. Choose from ${Object.keys(benchmarks).join(', ')}.`)
    if ((await run()).map(report).includes(false)) process.exitCode = 1
  } catch (error) {
    console.error(`  ${toProblem(error).message}`)
    process.exitCode = 1
  }
}
