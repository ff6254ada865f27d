import { unwrap } from '#shared/errors.ts'
import { checkRights } from '../../sandbox/check-rights.ts'
import { proposeRights, type Runner } from '../../sandbox/propose.ts'
import { dismissRefusal } from '../../sandbox/refusals.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { isConfinable } from '../../trust/confinable.ts'
import type { Handlers } from '../call.ts'
import { findPluginState } from '../workflows/plugin-lookup.ts'
import { allowRefused, setRights } from '../workflows/set-rights.ts'

export const sandboxHandlers: Handlers<'sandbox.'> = {
  'sandbox.check': ({ sandbox }) => sandbox.check(),
  'sandbox.checkRights': async ({ homes, sandbox }, { rights }) =>
    checkRights(rights, homes, await sandbox.protectedPlaces()),
  'sandbox.propose': async ({ homes, workspace, sandbox }, { holder: { kind, id } }) => {
    const runners: Runner[] =
      kind === 'server'
        ? [{ kind: 'mcpServers', name: id, runs: findServer(workspace.servers, id).identity.target }]
        : unwrap((await findPluginState(workspace, id)).plugin.files)
            .parts.filter(isConfinable)
            .map(({ component }) => component)
    return proposeRights(runners, homes, await sandbox.protectedPlaces())
  },
  'sandbox.setRights': setRights,
  'sandbox.allow': allowRefused,
  'sandbox.dismiss': ({ homes }, { refusal }) => dismissRefusal(homes, refusal),
}
