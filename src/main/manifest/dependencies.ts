import { z } from 'zod'
import { check } from '../storage/documents.ts'
import { checkEntryCount } from './layout.ts'
import type { Declarations } from './manifest.ts'

/** Another plugin that this one needs. Without a marketplace, it is from the same one. */
export interface Dependency {
  name: string
  marketplace?: string
}

const name = z.string().regex(/^\w[\w.-]*$/, 'cannot name a plugin')
/** `name`, `name@marketplace`, and either with a range of versions, which is not checked. */
const written = /^(\w[\w.-]*)(?:@(\w[\w.-]*))?(?:@[\^~].*)?$/
const schema = z.object({
  dependencies: z.array(
    z.union(
      [z.string().regex(written), z.object({ name, marketplace: name.optional() })],
      'should name a plugin',
    ),
  ),
})

export function parseDependencies({ dependencies = [] }: Declarations, file: string): Dependency[] {
  checkEntryCount([dependencies].flat().length, file)
  return check(schema, { dependencies }, file).dependencies.map((each) => {
    if (typeof each !== 'string') return each
    const [, plugin = each, marketplace] = written.exec(each) ?? []
    return { name: plugin, marketplace }
  })
}
