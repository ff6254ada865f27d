import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { serverId } from '../../config/names.ts'
import { extractSecrets } from '../../config/secret-extraction.ts'
import { saveSetupAnswer } from '../../config/server-setup.ts'
import { requestTimeoutMs } from '../../mcp/callers.ts'
import { findServer } from '../../tools/caller-servers.ts'
import type { Handlers } from '../call.ts'
import {
  changeServer,
  dropServer,
  openSettings,
  saveServers,
  switchServer,
} from '../workflows/edit-servers.ts'
import { importListed, previewImport, readPasted } from '../workflows/import-servers.ts'
import { retireTokens } from '../workflows/retire-tokens.ts'
import { setServerSecret, variablesOf } from '../workflows/server-secrets.ts'
import { setMode } from '../workflows/set-mode.ts'
import { acceptTools, toolChanges } from '../workflows/tool-review.ts'

export const serverHandlers: Handlers<'servers.'> = {
  'servers.parse': readPasted,
  'servers.findSecrets': async ({ keychain }, { drafts }) => {
    const variables = drafts.flatMap((draft) => Object.keys(extractSecrets(draft).secrets))
    return {
      variables,
      keychainProblem: variables.length > 0 ? await keychain.problem() : undefined,
    }
  },
  'servers.add': async (context, { drafts, ...options }) => {
    await saveServers(context, drafts, options)
    return drafts.map(({ name }) => serverId(name))
  },
  'servers.update': changeServer,
  'servers.remove': dropServer,
  'servers.previewImport': previewImport,
  'servers.import': importListed,
  'servers.setEnabled': switchServer,
  'servers.setMode': setMode,
  'servers.toolChanges': toolChanges,
  'servers.acceptTools': acceptTools,
  'servers.variables': variablesOf,
  'servers.setSecret': setServerSecret,
  'servers.settings': openSettings,
  'servers.answerSetup': async ({ homes, workspace }, { server, answer }) => {
    const { name, definition } = findServer(workspace.servers, server).claim
    const field = unwrap(definition).setup?.fields[0]
    if (!field?.options.some(({ value }) => value === answer))
      throw new GatehouseError('usage', msg('`{name}` offers no choice `{answer}`.', { name, answer }))
    await saveSetupAnswer(homes, name, field.id, answer)
  },

  'servers.restart': async ({ servers, supervisor, feed }, { server }) => {
    const instance = servers.find(server)
    if (!instance.launchSpec) throw instance.whyNotReady()
    // A process of one client's own holds that client's state, and is left alone while it runs.
    const others = supervisor
      .startedInstancesOf(instance.spec)
      .filter(({ launchSpec, link }) => !launchSpec?.clientCapabilities || !link)
    for (const each of new Set([instance, ...others])) each.restart('Restarted by you')
    await instance.settled()
    return feed.statusOf(instance)
  },
  'servers.check': ({ servers, accounts, feed }, { server }) => {
    const instances = server === undefined ? servers.instances() : [servers.find(server)]
    return Promise.all(
      instances.map(async (instance) => {
        await instance.verify()
        await accounts.notice(instance)
        return feed.statusOf(instance)
      }),
    )
  },
  'servers.signIn': async ({ servers, accounts, feed }, { server }, { openBrowser, signal }) => {
    const instance = servers.find(server)
    await accounts.signIn(instance, openBrowser, signal)
    return feed.statusOf(instance)
  },
  'servers.signOut': async (context, { server }) => {
    const { servers, accounts, workspace } = context
    const instance = servers.find(server)
    if (instance.launchSpec) return accounts.signOut(instance)
    const result = await retireTokens(context, findServer(workspace.servers, server), 'all')
    await accounts.notice(instance)
    return result
  },
  'servers.log': ({ servers }, { server, lines }) => servers.find(server).log.read(lines),

  'servers.resources': ({ servers }, { server }, call) =>
    servers.find(server).list('resources', call, requestTimeoutMs),
  'servers.prompts': ({ servers }, { server }, call) =>
    servers.find(server).list('prompts', call, requestTimeoutMs),
  'servers.readResource': ({ servers }, { server, uri }, call) =>
    servers
      .find(server)
      .use(async (link) => (await link.request(call, requestTimeoutMs, 'resources/read', { uri })).contents),
  'servers.getPrompt': ({ servers }, { server, name, input }, call) =>
    servers
      .find(server)
      .use(
        async (link) =>
          (await link.request(call, requestTimeoutMs, 'prompts/get', { name, arguments: input })).messages,
      ),
}
