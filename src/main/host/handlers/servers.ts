import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import { GatehouseError, unwrap } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { maskSettings } from '../../config/masked-settings.ts'
import { extractSecrets } from '../../config/secret-extraction.ts'
import { saveSetupAnswer } from '../../config/server-setup.ts'
import { parseServerSnippet } from '../../config/server-snippet.ts'
import { isUnsupported } from '../../mcp/link-errors.ts'
import type { Call, Handlers } from '../call.ts'
import type { Host } from '../host.ts'
import { addServer, changeServer, dropServer, importServer, switchServer } from '../workflows/edit-servers.ts'
import { setServerSecret, variablesOf } from '../workflows/server-secrets.ts'
import { setMode } from '../workflows/set-mode.ts'
import { acceptTools, toolChanges } from '../workflows/tool-review.ts'

const requestTimeoutMs = 60_000

function request<T>(
  host: Host,
  server: string,
  call: Call,
  send: (client: Client, options: RequestOptions) => Promise<T>,
): Promise<T> {
  return host.supervisor.find(server).use((link) => link.request(call, requestTimeoutMs, send))
}

/** A server may announce a kind of thing and still not know how to list it. */
function orNone(error: unknown): undefined {
  if (isUnsupported(error)) return undefined
  throw error
}

const uncached = { cacheMode: 'bypass' } as const

export const serverHandlers: Handlers<'servers.'> = {
  'servers.parse': (_host, { text }) => parseServerSnippet(text),
  'servers.findSecrets': async ({ services }, { drafts }) => {
    const variables = drafts.flatMap((draft) => Object.keys(extractSecrets(draft).secrets))
    return {
      variables,
      keychainProblem: variables.length > 0 ? await services.keychain.problem() : undefined,
    }
  },
  'servers.add': addServer,
  'servers.update': changeServer,
  'servers.remove': dropServer,
  'servers.import': importServer,
  'servers.setEnabled': switchServer,
  'servers.setMode': setMode,
  'servers.toolChanges': toolChanges,
  'servers.acceptTools': acceptTools,
  'servers.variables': variablesOf,
  'servers.setSecret': setServerSecret,
  'servers.settings': (host, { server }) => {
    const { name, written, definition } = host.server(server).claim
    return { name, settings: maskSettings(written, unwrap(definition).endpoint) }
  },
  'servers.answerSetup': async (host, { server, answer }) => {
    const { name, definition } = host.server(server).claim
    const field = unwrap(definition).setup?.fields[0]
    if (!field?.options.some(({ value }) => value === answer))
      throw new GatehouseError('usage', msg('`{name}` offers no choice `{answer}`.', { name, answer }))
    await saveSetupAnswer(host.homes, name, field.id, answer)
    await host.refresh()
  },

  'servers.restart': async (host, { server }) => {
    await host.refresh()
    const instance = host.supervisor.find(server)
    if (!instance.recipe) throw instance.whyNotReady()
    instance.restart('Restarted by you')
    await instance.settled()
    return host.feed.statusOf(instance)
  },
  'servers.check': (host, { server }) => {
    const instances = server === undefined ? host.supervisor.all() : [host.supervisor.find(server)]
    return Promise.all(
      instances.map(async (instance) => {
        await instance.verify()
        await host.accounts.notice(instance)
        return host.feed.statusOf(instance)
      }),
    )
  },
  'servers.signIn': async (host, { server }, { openBrowser, signal }) => {
    const instance = host.supervisor.find(server)
    await host.accounts.signIn(instance, openBrowser, signal)
    return host.feed.statusOf(instance)
  },
  'servers.signOut': (host, { server }) => host.accounts.signOut(host.supervisor.find(server)),
  'servers.log': (host, { server, lines }) => host.supervisor.find(server).log.read(lines),

  'servers.resources': (host, { server }, call) =>
    request(
      host,
      server,
      call,
      async (client, options) =>
        (await client.listResources(undefined, { ...options, ...uncached }).catch(orNone))?.resources ?? [],
    ),
  'servers.readResource': (host, { server, uri }, call) =>
    request(
      host,
      server,
      call,
      async (client, options) => (await client.readResource({ uri }, { ...options, ...uncached })).contents,
    ),
  'servers.prompts': (host, { server }, call) =>
    request(
      host,
      server,
      call,
      async (client, options) =>
        (await client.listPrompts(undefined, { ...options, ...uncached }).catch(orNone))?.prompts ?? [],
    ),
  'servers.getPrompt': (host, { server, name, input }, call) =>
    request(
      host,
      server,
      call,
      async (client, options) => (await client.getPrompt({ name, arguments: input }, options)).messages,
    ),
}
