import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { attempt } from '#shared/errors.ts'
import { readyConnectionSchema } from '#shared/servers.ts'
import { alias } from '../config/names.ts'
import type { ServerSpec } from '../scope/server-spec.ts'
import { isTable } from '../storage/documents.ts'
import { fingerprint, isSameData } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { Store } from '../storage/store.ts'
import type { Description } from './instance-state.ts'

/** One for each folder and account that a server is used with. */
const keptPerServer = 8

/** Taken as it is: a key that parsing dropped would count as a change of the tool. */
function named<Item>(): z.ZodType<Item[]> {
  return z.array(z.custom<Item>((item) => isTable(item) && typeof item.name === 'string'))
}

const descriptionSchema: z.ZodType<Description> = z.object({
  connection: readyConnectionSchema,
  capabilities: z.custom<Description['capabilities']>(isTable).optional(),
  tools: named<Description['tools'][number]>(),
  lists: z.object({
    resources: named<never>().optional(),
    resourceTemplates: named<never>().optional(),
    prompts: named<never>().optional(),
  }),
})
const schema = z.object({
  launches: z
    .array(z.object({ key: z.string(), root: z.string().optional(), description: descriptionSchema }))
    .default([]),
})

/** Keeps what on-demand servers said of themselves, so that a new host need not start them to list their tools. */
export class DescriptionCache {
  readonly #homes: Homes
  #saving: Promise<unknown> = Promise.resolve()

  constructor(homes: Homes) {
    this.#homes = homes
  }

  /** A file that cannot be read only costs a start of the server. */
  async read(spec: ServerSpec): Promise<Description | undefined> {
    const key = launchKey(spec)
    const read = await attempt(() => this.#store(spec.key).read())
    const launches = read.ok ? read.value.launches.filter((launch) => launch.key === key) : []
    return launches.find(({ root }) => root === rootOf(spec))?.description ?? ofNoProject(launches)
  }

  save(spec: ServerSpec, description: Description): void {
    const key = launchKey(spec)
    if (key === undefined) return
    const write = (): Promise<void> =>
      this.#store(spec.key).update((data) => {
        const root = rootOf(spec)
        const others = data.launches.filter((launch) => launch.key !== key || launch.root !== root)
        data.launches = [{ key, root, description }, ...others].slice(0, keptPerServer)
      })
    this.#saving = this.#saving.then(() => attempt(write))
  }

  async forget(serverKey: string): Promise<void> {
    await this.flush()
    await rm(this.#store(serverKey).file, { force: true })
  }

  async flush(): Promise<void> {
    await this.#saving
  }

  #store(serverKey: string): Store<z.infer<typeof schema>> {
    return new Store(
      join(this.#homes.gatehouse, 'tool-lists', `${alias(serverKey, 60, 'server')}.json`),
      schema,
    )
  }
}

/**
 * What a server said that cannot come from any one project: it ran outside of one, or said the same in two. This
 * serves a new project, which would otherwise start every server.
 */
function ofNoProject(launches: z.infer<typeof schema>['launches']): Description | undefined {
  const said = launches.map(({ description: { lists: _ofThatFolder, ...rest } }) => rest)
  const general = said.find(
    (each, at) =>
      launches[at]?.root === undefined || said.some((other) => other !== each && isSameData(other, each)),
  )
  return general && { ...general, lists: {} }
}

function rootOf({ plan }: ServerSpec): string | undefined {
  return plan.kind === 'run' ? (plan.launch.root ?? plan.launch.reviewedFolder) : undefined
}

/** A process of one client's own is started only to be used, and has no key. */
function launchKey({ plan, variables }: ServerSpec): string | undefined {
  if (plan.kind !== 'run' || plan.launch.clientCapabilities) return undefined
  return fingerprint([plan.launch.fingerprint, variables.map((name) => plan.launch.callerEnv[name] ?? null)])
}
