import { z } from 'zod'
import { GatehouseError, type Outcome, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { type Declarations, declarationsSchema } from '../manifest/manifest.ts'
import { isAtOrUnder, type RelativePath, relativePath } from '../manifest/relative-path.ts'
import { describeIssues, isTable } from '../storage/documents.ts'
import { type GitLocation, gitLocation } from './git-location.ts'

// A description of the wrong type is no reason to lose a plugin.
const label = z.string().optional().catch(undefined)
const labels = z.array(z.string()).catch([])

const detailsSchema = z.object({
  name: label,
  description: label,
  version: label,
  category: label,
  homepage: label,
  author: z
    .union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])
    .optional()
    .catch(undefined),
  keywords: labels,
  tags: labels,
})

const sourceSchema = z.object({
  source: z.string().optional(),
  type: z.string().optional(),
  url: z.string().optional(),
  repo: z.string().optional(),
  path: z.string().optional(),
  ref: z.string().optional(),
  sha: z.string().optional(),
})

const planSchema = declarationsSchema.extend({
  name: z.string().regex(/^[^\s@/\\\p{C}][^@/\\\p{C}]{0,127}$/u, 'cannot name a plugin'),
  strict: z.boolean().optional(),
  source: z.union([z.string(), sourceSchema], 'should be a path or an object'),
})

/** Where an entry's files are, and what it adds to their manifest. */
export interface Plan {
  place: { kind: 'vendored'; path: RelativePath } | { kind: 'remote'; location: GitLocation }
  declared: Declarations
}

export interface CatalogEntry {
  name: string
  details: Omit<z.infer<typeof detailsSchema>, 'name' | 'tags'>
  plan: Outcome<Plan>
}

export function parseEntry(written: unknown, position: number, pluginRoot: string): CatalogEntry {
  const { name, tags, ...details } = detailsSchema.parse(isTable(written) ? written : {})
  const described = {
    name: name || `entry-${position + 1}`,
    details: { ...details, keywords: [...new Set([...details.keywords, ...tags])] },
  }
  try {
    return { ...described, plan: { ok: true, value: planOf(written, pluginRoot) } }
  } catch (error) {
    return { ...described, plan: { ok: false, problem: toProblem(error) } }
  }
}

function planOf(written: unknown, pluginRoot: string): Plan {
  const { data, error } = planSchema.safeParse(written)
  if (error)
    throw new GatehouseError(
      'invalid-file',
      msg('Its catalog entry is invalid: {issues}.', { issues: describeIssues(error) }),
    )
  const { name: _name, strict: _strict, source, ...declared } = data
  return { place: placeOf(typeof source === 'string' ? { path: source } : source, pluginRoot), declared }
}

function placeOf(source: z.infer<typeof sourceSchema>, pluginRoot: string): Plan['place'] {
  const { url = source.repo, path, ref, sha } = source
  const kind = source.source ?? source.type
  if (kind === undefined || ['url', 'git', 'git-subdir', 'github', 'local', 'directory'].includes(kind)) {
    if (url)
      return { kind: 'remote', location: gitLocation({ url, ref, sha, subdir: relativePath(path ?? '') }) }
    if (path !== undefined) {
      const [prefix, own] = [relativePath(pluginRoot), relativePath(path)]
      // Some catalogs set a root and spell it out in every source as well.
      return { kind: 'vendored', path: isAtOrUnder(own, prefix) ? own : relativePath(`${prefix}/${own}`) }
    }
    throw new GatehouseError('invalid-file', 'Its source has neither a `url` nor a `path`.')
  }
  throw new GatehouseError(
    'refused',
    msg('Its source is of the kind `{kind}`; Gatehouse installs from folders and git only.', { kind }),
  )
}
