import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { z } from 'zod'

/** `GATEHOUSE_CORPUS` names another place. */
const corpora = process.env.GATEHOUSE_CORPUS ?? join(import.meta.dirname, '../../shared/corpus')

export const nameSchema = z.object({ server: z.string(), name: z.string() })
export const toolSchema = nameSchema.extend({
  description: z.string(),
  inputSchema: z.record(z.string(), z.unknown()),
})

export async function readCorpus<T>(
  name: string,
  schema: z.ZodType<T>,
  corpus = 'tool-search',
): Promise<T[]> {
  const file = resolve(corpora, corpus, name)
  if (!existsSync(file))
    throw new Error(`${file} is missing. The ${corpus} corpus is kept beside the repository, not in it.`)
  return (await readFile(file, 'utf8'))
    .trim()
    .split('\n')
    .map((line) => schema.parse(JSON.parse(line)))
}
