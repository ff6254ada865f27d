import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import type { Part } from '../manifest/part.ts'
import { readPlugin } from '../manifest/read-plugin.ts'
import { registry, type Revision, rootOf } from '../marketplace/registry.ts'
import { check, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { installSwitchKey, switchStore } from './switch-store.ts'
import { allOn, switchesSchema, unseenAmong, withhold } from './switches.ts'

const schema = z.looseObject({
  grants: z.record(z.string(), z.unknown()).default({}),
  switched: z.array(z.string()).default([]),
  switchesToMove: z.record(z.string(), switchesSchema).default({}),
})

/**
 * Up to version 2 of grants.json, a review showed an install as Grok reads it. Read by its manifest's dialect, the
 * same files may load more, and that starts switched off.
 */
export async function migrateGrantsFromV2(homes: Homes, content: Table): Promise<Table> {
  const { grants, switched, switchesToMove, ...rest } = check(schema, content, 'grants.json')
  const readGranted = (revision: Revision | undefined): Promise<Readings> | Readings =>
    revision && grants[rootOf(homes, revision)] ? readBothWays(homes, revision) : { shown: [], parts: [] }

  for (const install of (await registry(homes).read()).installs) {
    const [current, previous] = [await readGranted(install.current), await readGranted(install.previous)]
    const afterRollback = unseenAmong(previous.parts, [...previous.shown, ...current.parts])
    if (unseenAmong(current.parts, current.shown).length + afterRollback.length === 0) continue

    const key = installSwitchKey(install)
    const before = switchesToMove[key] ?? (await switchStore(homes).read()).plugins[key]
    // Its switches are lost, which keeps all of it off.
    if (!before && switched.includes(key)) continue
    const after = withhold(before ?? allOn, current.parts, current.shown)
    const removed = afterRollback.map(({ component: { kind, id } }) => ({ kind, id, traits: [], on: false }))
    switchesToMove[key] = { ...after, removed: [...after.removed, ...removed] }
    if (!switched.includes(key)) switched.push(key)
  }
  return { ...rest, grants, switched, switchesToMove }
}

interface Readings {
  shown: Part[]
  parts: Part[]
}

async function readBothWays(homes: Homes, revision: Revision): Promise<Readings> {
  const { declared } = revision
  const read = async (loadedByGrok: boolean): Promise<Part[]> => {
    const content = await attempt(() => readPlugin(rootOf(homes, revision), { declared, loadedByGrok }))
    return content.ok ? content.value.parts : []
  }
  return { shown: await read(true), parts: await read(false) }
}
