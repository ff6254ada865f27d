import { z } from 'zod'
import { change, command, digest, done, server } from './command.ts'
import { problemSchema } from './errors.ts'
import {
  installPlanSchema,
  installRequestSchema,
  lockedPackageSchema,
  packageStatusSchema,
  registrySchema,
  serverListingSchema,
  serverPageSchema,
} from './packages.ts'
import { rightsSchema } from './rights.ts'
import { serverSettingsSchema } from './servers.ts'

const registry = z.string()
const query = z.string()
/** Consent to run the install scripts of a package and of its dependencies. */
const allowScripts = z.boolean().optional()
const installOptions = { rights: rightsSchema.optional(), allowScripts, replace: z.boolean().optional() }

export const packagesCommands = {
  'registries.list': command({}, z.array(registrySchema)),
  /** Fails if nothing could be read. A copy that is only partly filled has a `problem`. */
  'registries.add': change({ name: z.string(), url: z.string() }, registrySchema),
  /** A registry that fails keeps its copy, and has a `problem`. */
  'registries.update': change({ registry }, registrySchema),
  'registries.remove': change({ registry }, done),
  /** Best first. `total` counts those beyond the limit too. */
  'registries.search': command(
    { query, registry: registry.optional(), limit: z.int().positive() },
    z.object({ total: z.number(), listings: z.array(serverListingSchema) }),
  ),
  /** Every match, with its ways. */
  'registries.pages': command({ query }, z.array(serverPageSchema)),
  'registries.show': command({ id: z.string() }, serverPageSchema),

  /** Writes nothing. Only with `fetch` does it download a registry's bundle, to read its manifest. */
  'packages.plan': command(
    { ...installRequestSchema.shape, server: server.optional(), fetch: z.boolean().optional() },
    installPlanSchema,
  ),
  /** Why no secret can be kept here, if none can. */
  'packages.keychainProblem': command({}, problemSchema.optional()),
  /** With the digest of a plan, refuses an entry or a bundle that has changed since. Returns the server's id. */
  'packages.install': change(
    { ...installRequestSchema.shape, server, digest: digest.optional(), ...installOptions },
    z.object({ id: z.string(), package: packageStatusSchema.optional() }),
  ),
  /** Installs exactly this package. Its program is the command, so `settings` name none. */
  'packages.installLocked': change(
    {
      server,
      package: lockedPackageSchema,
      settings: serverSettingsSchema,
      enabled: z.boolean().optional(),
      ...installOptions,
    },
    packageStatusSchema,
  ),
  /** What `packages.installLocked` needs to repeat an install. */
  'packages.export': command(
    { server },
    z.object({ package: lockedPackageSchema, settings: serverSettingsSchema }),
  ),
  /** Locks an `npx` server. One that is locked is installed again, which mends changed files. */
  'packages.pin': change({ server, allowScripts }, packageStatusSchema),
  /** Stages the newest version, if it is neither in use nor skipped. It then shows as `update`. */
  'packages.checkUpdate': change({ server, evenIfSkipped: z.boolean().optional() }, packageStatusSchema),
  'packages.acceptUpdate': change({ server, digest, allowScripts }, packageStatusSchema),
  'packages.skipUpdate': change({ server }, packageStatusSchema),
  'packages.rollback': change({ server }, packageStatusSchema),
}
