import type { Handlers } from '../call.ts'
import type * as Installs from '../workflows/install-server.ts'
import type * as Pins from '../workflows/pin-server.ts'
import type * as Plans from '../workflows/plan-install.ts'
import type * as Registries from '../workflows/registries.ts'
import type * as Updates from '../workflows/stage-server-update.ts'
import type * as Versions from '../workflows/switch-server-version.ts'

// None of this is loaded until a registry or a package is used.
const registries = (): Promise<typeof Registries> => import('../workflows/registries.ts')
const plans = (): Promise<typeof Plans> => import('../workflows/plan-install.ts')
const installs = (): Promise<typeof Installs> => import('../workflows/install-server.ts')
const pins = (): Promise<typeof Pins> => import('../workflows/pin-server.ts')
const updates = (): Promise<typeof Updates> => import('../workflows/stage-server-update.ts')
const versions = (): Promise<typeof Versions> => import('../workflows/switch-server-version.ts')

export const packageHandlers: Handlers<'registries.' | 'packages.'> = {
  'registries.list': async (context) => (await registries()).listRegistries(context),
  'registries.add': async (...call) => (await registries()).addRegistry(...call),
  'registries.update': async (...call) => (await registries()).updateRegistry(...call),
  'registries.remove': async (context, input) => (await registries()).removeRegistry(context, input),
  'registries.search': async (context, input) => (await registries()).searchRegistries(context, input),
  'registries.pages': async (context, input) => (await registries()).findPages(context, input),
  'registries.show': async (context, input) => (await registries()).showPage(context, input),

  'packages.plan': async (...call) => (await plans()).planInstall(...call),
  'packages.keychainProblem': ({ keychain }) => keychain.problem(),
  'packages.install': async (...call) => (await installs()).installServer(...call),
  'packages.installLocked': async (...call) => (await installs()).installLocked(...call),
  'packages.export': async (context, input) => (await pins()).exportPackage(context, input),
  'packages.pin': async (...call) => (await pins()).pinServer(...call),
  'packages.checkUpdate': async (...call) => (await updates()).checkUpdate(...call),
  'packages.acceptUpdate': async (...call) => (await versions()).acceptUpdate(...call),
  'packages.skipUpdate': async (context, input) => (await updates()).skipUpdate(context, input),
  'packages.rollback': async (context, input) => (await versions()).rollBack(context, input),
}
