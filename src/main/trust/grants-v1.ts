import { z } from 'zod'
import { type Exception, exceptionSchema, type SwitchChange } from '#shared/components.ts'
import { attempt } from '#shared/errors.ts'
import { mapValues } from '../config/variables.ts'
import { nameTrait, type Part } from '../manifest/part.ts'
import { readPlugin, type ReadOptions } from '../manifest/read-plugin.ts'
import { registry, revisionsOf, rootOf } from '../marketplace/registry.ts'
import { workingClutter } from '../plugins/plugin-files.ts'
import { check, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { onlyOff } from './exceptions.ts'
import { setRevoked } from './revocations.ts'
import { installSwitchKey, switchStore } from './switch-store.ts'
import { allOn, decide, type Switches } from './switches.ts'

const except = z.array(exceptionSchema)
const schema = z.object({
  grants: z.record(z.string(), z.looseObject({ except })).default({}),
  ownWork: z.record(z.string(), z.object({ denied: z.boolean(), except })).default({}),
})

/**
 * Version 1 of grants.json kept the switches inside each grant, by name and position, and the denials of the
 * user's own work beside them. This moves both to where they are kept now.
 */
export async function migrateGrantsFromV1(homes: Homes, content: Table): Promise<Table> {
  const { grants, ownWork } = check(schema, content, 'grants.json')
  const switches = new Map<string, Switches>()
  const ofOthers = new Map(Object.entries(grants))

  for (const install of (await registry(homes).read()).installs) {
    const key = installSwitchKey(install)
    // The version in use comes last, so that it is the one last decided on.
    for (const revision of revisionsOf(install).toReversed()) {
      const root = rootOf(homes, revision)
      const grant = grants[root]
      ofOthers.delete(root)
      if (!grant) continue
      const parts = await partsOf(root, { declared: revision.declared })
      const withheld = (parts ?? []).filter(wasNeverDelivered).map(({ component }) => component)
      switches.set(key, withExceptions(switches.get(key) ?? allOn, parts, [...grant.except, ...withheld]))
    }
  }
  for (const [root, grant] of ofOthers) {
    const decided = withExceptions(allOn, await partsOf(root, {}), grant.except)
    switches.set(root, { ...decided, removed: [...decided.removed, ...(await unreviewedServers(root))] })
  }
  for (const [root, work] of Object.entries(ownWork)) {
    switches.set(root, withExceptions(allOn, await partsOf(root, { skipped: workingClutter }), work.except))
    if (work.denied) await setRevoked(homes, root, true)
  }

  const kept = [...switches].filter(
    ([, each]) => each.kindsOff.length + each.decided.length + each.removed.length > 0,
  )
  await switchStore(homes).update(({ plugins }) => Object.assign(plugins, Object.fromEntries(kept)))
  return {
    grants: mapValues(grants, ({ except: _moved, ...grant }) => grant),
    switched: kept.map(([key]) => key),
  }
}

async function partsOf(root: string, options: ReadOptions): Promise<Part[] | undefined> {
  const read = await attempt(() => readPlugin(root, options))
  return read.ok ? read.value.parts : undefined
}

/** These were neither reviewed nor put in a view, so a grant of that time must not start them. */
function wasNeverDelivered({ component: { kind, name } }: Part): boolean {
  return (
    kind === 'monitors' || kind === 'settings' || kind === 'apps' || (kind === 'hooks' && name === 'module')
  )
}

/** Nor must it start a server that only Claude Code's way of reading the plugin brings to light. */
async function unreviewedServers(root: string): Promise<Switches['removed']> {
  const reviewed = new Set((await partsOf(root, {}))?.map(({ component }) => component.id))
  return ((await partsOf(root, { loadedByClaude: true })) ?? [])
    .filter(({ component }) => component.kind === 'mcpServers' && !reviewed.has(component.id))
    .map(({ component: { kind, id } }) => ({ kind, id, traits: [], on: false }))
}

/** Where the plugin cannot be read, a name cannot be looked up, and its whole kind is switched off. */
function withExceptions(
  before: Switches,
  parts: Part[] | undefined,
  exceptions: readonly Exception[],
): Switches {
  const off: Omit<SwitchChange, 'on'>[] = []
  const absent: Switches['removed'] = []
  for (const { kind, name } of exceptions) {
    const part = parts?.find(({ component }) => component.kind === kind && component.name === name)
    if (name === undefined || !parts || part) off.push({ kind, id: part?.component.id })
    else absent.push({ kind, id: `${kind}:${name}`, traits: [nameTrait(name)], on: false })
  }
  const components = (parts ?? []).map(({ component }) => component)
  return decide({ ...before, removed: [...before.removed, ...absent] }, parts ?? [], onlyOff(components, off))
}
