import { z } from 'zod'
import {
  type Component,
  type Exception,
  exceptionSchema,
  type Kind,
  type SwitchChange,
} from '#shared/components.ts'
import { attempt } from '#shared/errors.ts'
import { mapValues } from '../config/variables.ts'
import { nameTrait, type Part } from '../manifest/part.ts'
import { readPlugin, type ReadOptions } from '../manifest/read-plugin.ts'
import { registry, revisionsOf, rootOf } from '../marketplace/registry.ts'
import { workingClutter } from '../plugins/plugin-files.ts'
import { check, type Table } from '../storage/documents.ts'
import type { Homes } from '../storage/homes.ts'
import { markerOf } from '../storage/markers.ts'
import { onlyOff } from './exceptions.ts'
import { installSwitchKey } from './switch-store.ts'
import { allOn, decide, type Switches } from './switches.ts'

const reviewedKinds: readonly Kind[] = [
  'skills',
  'commands',
  'agents',
  'hooks',
  'mcpServers',
  'lspServers',
  'scripts',
]

const ownBin = /(?:^|[\s"']|PLUGIN_ROOT\}?"?\/|\.\/)bin\//

const except = z.array(exceptionSchema)
const schema = z.object({
  grants: z.record(z.string(), z.looseObject({ except })).default({}),
  ownWork: z.record(z.string(), z.object({ denied: z.boolean(), except })).default({}),
})

/**
 * Version 1 of grants.json kept the switches inside each grant, by name and position, and the denials of the
 * user's own work beside them. Both now have files of their own, which `repairTrustRecords` fills.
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
      const withheld = neverReviewed(parts ?? [])
      switches.set(key, withExceptions(switches.get(key) ?? allOn, parts, [...grant.except, ...withheld]))
    }
  }
  for (const [root, grant] of ofOthers) {
    const decided = withExceptions(allOn, await partsOf(root, {}), grant.except)
    switches.set(root, { ...decided, removed: [...decided.removed, ...(await unreviewedServers(root))] })
  }
  for (const [root, work] of Object.entries(ownWork)) {
    switches.set(root, withExceptions(allOn, await partsOf(root, { skipped: workingClutter }), work.except))
  }

  const kept = [...switches].filter(
    ([, each]) => each.kindsOff.length + each.decided.length + each.removed.length > 0,
  )
  return {
    grants: mapValues(grants, ({ except: _moved, ...grant }) => grant),
    switched: kept.map(([key]) => key),
    switchesToMove: Object.fromEntries(kept),
    revoked: Object.keys(ownWork)
      .filter((root) => ownWork[root]?.denied)
      .map(markerOf),
  }
}

/** Version 1 read every plugin by Grok's rules. */
async function partsOf(root: string, options: ReadOptions): Promise<Part[] | undefined> {
  const read = await attempt(() => readPlugin(root, { ...options, loadedByGrok: true }))
  return read.ok ? read.value.parts : undefined
}

/**
 * A grant of that time must not start what its review did not show. The programs in `bin/` were shown as scripts,
 * though not as being on the PATH. They stay only if a command that was reviewed would break without them.
 */
function neverReviewed(parts: readonly Part[]): Component[] {
  const components = parts.map(({ component }) => component)
  const wasReviewed = ({ kind, name }: Component): boolean =>
    reviewedKinds.includes(kind) && !(kind === 'hooks' && name.startsWith('module'))
  const needsBin = components.some((each) => wasReviewed(each) && ownBin.test(each.runs ?? ''))
  return components.filter((each) => !wasReviewed(each) && !(each.kind === 'bin' && needsBin))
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
