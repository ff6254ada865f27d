import { z } from 'zod'
import { entrySchema } from '#main/registry/entry.ts'
import { attempt } from '#shared/errors.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import type { Definition } from '#shared/packages.ts'
import { startRegistry } from '../test/packages/registries.ts'
import { commandsOf, inSandbox, openHost } from './bench-host.ts'
import { readCorpus } from './corpus.ts'
import type { Figure } from './figure.ts'

const placeholder = /(?<!\$)\{[\w.-]+\}|<[\w.-]+>/

/** Serves the real entries on loopback, and plans every way of each. With `GATEHOUSE_BENCH_VERBOSE`, prints them all. */
export function benchRegistryCorpus(): Promise<Figure[]> {
  return inSandbox(async (sandbox) => {
    const items = await readCorpus('servers.jsonl', z.unknown(), 'mcp-registry')
    const { url } = await startRegistry(sandbox, items)
    const host = await openHost(sandbox, 'one-shot')
    sandbox.onDispose(() => host.stop())
    const run = commandsOf(host)
    await run('registries.add', { name: 'corpus', url })
    const { pages } = await run('registries.pages', { query: '' })
    const listed = new Set(pages.map(({ id }) => id))
    const offered = items.map((item) => entrySchema.parse(item))
    const counts = { defined: 0, refused: 0, faulty: 0 }
    const note = (outcome: keyof typeof counts, id: string, detail: string | Definition): void => {
      counts[outcome]++
      if (outcome === 'faulty' || process.env.GATEHOUSE_BENCH_VERBOSE)
        console.log(outcome, id, JSON.stringify(detail))
    }

    for (const { id, ways } of pages) {
      for (const [at, { problem, inputs }] of ways.entries()) {
        if (problem) {
          note('refused', id, inEnglish(problem))
          continue
        }
        // Once with what is required, and once with everything.
        const plans = [inputs.filter((input) => input.required && !input.default), inputs].map((asked) => {
          const values = Object.fromEntries(
            asked.map(({ key, default: fallback, choices, format, secret }) => [
              key,
              [
                secret && !choices && !format
                  ? 's3cret'
                  : (fallback ?? choices?.[0] ?? (format === 'boolean' ? 'true' : '7')),
              ],
            ]),
          )
          return attempt(() => run('packages.plan', { source: id, via: `${at + 1}`, values }))
        })
        const outcomes = await Promise.all(plans)
        const fault = outcomes.find((each) => {
          if (!each.ok) return true
          const { definition, missing, invalid } = each.value
          const text = JSON.stringify(definition)
          return invalid || missing.length > 0 || placeholder.test(text) || text.includes('s3cret')
        })
        const [least] = outcomes
        if (fault) note('faulty', id, JSON.stringify(fault))
        else if (least?.ok) note('defined', id, least.value.definition)
      }
    }
    const wayCount = offered.reduce((sum, { remotes, packages }) => sum + remotes.length + packages.length, 0)
    return [
      {
        name: 'Real entries that are listed',
        value: offered.filter(({ name }) => listed.has(name)).length,
        atLeast: items.length,
      },
      { name: 'Their ways that give a whole definition', value: counts.defined, baseline: wayCount },
      { name: 'Ways with a fault in the entry itself', value: counts.refused },
      { name: 'Ways that give neither', value: wayCount - counts.defined - counts.refused, atMost: 0 },
    ]
  })
}
