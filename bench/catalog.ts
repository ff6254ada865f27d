import { entry as serverEntry, npmWay } from '../test/packages/registries.ts'
import { marketplace } from '../test/support/plugins.ts'
import type { Sandbox } from '../test/support/sandbox.ts'

const topics = [
  'deploy',
  'review',
  'database',
  'search',
  'notes',
  'design',
  'billing',
  'testing',
  'metrics',
  'docs',
  'mail',
]

/** Writes a marketplace of that many entries, and returns its folder. */
export function writeCatalog(sandbox: Sandbox, length: number): string {
  return sandbox.write('large', marketplace('large', {}, Array.from({ length }, entry)))
}

/** That many items of a registry's list, each with a remote and a package. */
export function registryEntries(length: number): object[] {
  return Array.from({ length }, (_, index) => {
    const topic = topicsOf(index)
    const name = `${topic(1)}-${index}`
    const key = { description: `Your key for ${topic(1)}.`, isRequired: true, isSecret: true }
    const headers = [{ name: 'Authorization', value: 'Bearer {key}', ...key }]
    return serverEntry(`io.github.maker-${index % 9000}/${name}`, {
      description: `Brings ${topic(1)} and ${topic(11)} into your agent, with tools for ${topic(121)}.`,
      repository: { url: `https://git.invalid/servers/${name}`, source: 'github' },
      remotes: [{ type: 'streamable-http', url: `https://${name}.invalid/mcp`, headers }],
      packages: [npmWay(name, { environmentVariables: [{ name: 'API_KEY', ...key }] })],
    })
  })
}

function topicsOf(index: number): (stride: number) => string | undefined {
  return (stride) => topics[Math.floor(index / stride) % topics.length]
}

function entry(_: unknown, index: number): object {
  const topic = topicsOf(index)
  return {
    name: `${topic(1)}-${index}`,
    description: `Brings ${topic(1)} and ${topic(11)} into your agent, with skills for ${topic(121)} and a server that keeps them in step.`,
    category: topic(7),
    keywords: [topic(3), topic(5)],
    source: { source: 'url', url: `https://git.invalid/plugins/${index}.git` },
  }
}
