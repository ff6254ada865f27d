import { type Command, Option } from 'commander'
import { GatehouseError } from '#shared/errors.ts'
import { type CallbackHost, callbackHosts, type ServerDraft } from '#shared/servers.ts'
import { parsePairs } from '../../config/pairs.ts'
import { checkDraft } from '../../config/server-edits.ts'
import { reportEach } from '../many.ts'
import { collect, count } from '../options.ts'
import type { Session } from '../session.ts'
import { confirm, tell } from '../terminal.ts'
import { addImportVerb } from './mcp-import.ts'
import { copyWarnings, serverJson } from './mcp-state.ts'

interface AddOptions {
  transport?: 'stdio' | 'http' | 'sse'
  env?: string[]
  header?: string[]
  cwd?: string
  oauthClientId?: string
  oauthClientSecretEnvVar?: string
  oauthScopes?: string[]
  oauthCallbackHost?: CallbackHost
  oauthCallbackPort?: number
  bearerTokenEnvVar?: string
  keychain?: boolean
}

function toSettings([target = '', ...args]: string[], options: AddOptions): ServerDraft['settings'] {
  const {
    transport,
    env = [],
    header = [],
    cwd,
    oauthClientId,
    oauthClientSecretEnvVar,
    oauthCallbackHost,
    oauthCallbackPort,
    bearerTokenEnvVar,
  } = options
  const scopes = options.oauthScopes?.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean)
  const remote = transport ? transport !== 'stdio' : /^[a-z]+:\/\//i.test(target)
  const forUrls =
    header.length > 0 ||
    (oauthClientId ??
      oauthClientSecretEnvVar ??
      scopes ??
      oauthCallbackHost ??
      oauthCallbackPort ??
      bearerTokenEnvVar)
  if (remote && (args.length > 0 || env.length > 0 || cwd))
    throw new GatehouseError('usage', 'A server with a URL takes no arguments, variables or folder.')
  if (!remote && forUrls)
    throw new GatehouseError('usage', 'Headers and OAuth settings are for a server with a URL.')
  if (!remote) return { command: target, args, env: parsePairs(env, '='), cwd }

  const shared = {
    url: target,
    type: transport === 'sse' ? transport : undefined,
    headers: parsePairs(header, ':'),
    bearer_token_env_var: bearerTokenEnvVar,
  }
  // Grok reads a callback port only from the `oauth` table, and ignores that table beside the flat keys.
  return oauthCallbackPort || oauthCallbackHost
    ? {
        ...shared,
        oauth: {
          clientId: oauthClientId,
          clientSecretEnvVar: oauthClientSecretEnvVar,
          scopes,
          callbackHost: oauthCallbackHost,
          callbackPort: oauthCallbackPort,
        },
      }
    : {
        ...shared,
        oauth_client_id: oauthClientId,
        oauth_client_secret_env_var: oauthClientSecretEnvVar,
        oauth_scopes: scopes,
      }
}

async function offerKeychain(session: Session, draft: ServerDraft): Promise<boolean> {
  const { variables, keychainProblem } = await session.local('servers.findSecrets', { drafts: [draft] })
  if (variables.length === 0) return false
  if (
    !keychainProblem &&
    (await confirm('It holds a secret. Keep that in the keychain, where Grok cannot read it?'))
  )
    return true
  const instead = `write '\${${variables[0]}}' and set that variable in your environment`
  tell(
    `Warning: a secret is saved as plain text in config.toml. ${keychainProblem ? `${keychainProblem.message} Instead, ${instead}` : `Add --keychain, or ${instead}`}.`,
  )
  return false
}

export function addServerConfigVerbs(mcp: Command, session: Session): void {
  mcp
    .command('add <name> <url-or-command...>')
    .description("add a server to Grok's config, or replace it; put -- before a command")
    .addOption(
      new Option('-t, --transport <kind>', 'needed only if the URL is all variables').choices([
        'stdio',
        'http',
        'sse',
      ]),
    )
    .option('-e, --env <NAME=VALUE>', 'a variable for the command; repeatable', collect)
    .option('--cwd <dir>', "the command's working folder")
    .option('-H, --header <"Name: value">', 'a header; repeatable', collect)
    .option('--bearer-token-env-var <NAME>', 'the variable that holds a bearer token')
    .option('--oauth-client-id <id>', 'a client that is already registered')
    .option('--oauth-client-secret-env-var <NAME>', "the variable that holds that client's secret")
    .option('--oauth-scopes <scopes>', 'separated by commas or spaces', collect)
    .addOption(
      new Option('--oauth-callback-host <host>', "the host of that client's redirect address").choices(
        callbackHosts,
      ),
    )
    .option('--oauth-callback-port <port>', 'for a client with a fixed redirect address', count)
    .option('--keychain', 'keep the secrets among these values in the keychain')
    .action(async (name: string, target: string[], options: AddOptions) => {
      const draft = { name, settings: toSettings(target, options) }
      checkDraft(draft)
      const replaced = (await session.local('host.snapshot', {})).servers.some(
        (server) => server.name === name && server.source.kind === 'user',
      )
      await session.change('servers.add', {
        drafts: [draft],
        replace: true,
        keychain: options.keychain ?? (await offerKeychain(session, draft)),
      })
      session.done(
        { name, replaced },
        `${replaced ? 'Replaced' : 'Added'} \`${name}\`. Check it with \`gatehouse mcp doctor ${name}\`.`,
      )
    })

  mcp
    .command('remove <name...>')
    .description('remove servers, with their tokens and secrets')
    .action(async (wanted: string[]) => {
      const outcomes = await session.changeAll(
        'servers.remove',
        wanted.map((server) => ({ server })),
      )
      await reportEach(session, wanted, outcomes, (_done, name) => ({
        json: { name, removed: true },
        text: `Removed \`${name}\`.`,
      }))
    })

  for (const enabled of [true, false]) {
    mcp
      .command(`${enabled ? 'enable' : 'disable'} <name...>`)
      .description(`switch servers ${enabled ? 'on' : 'off'}`)
      .action(async (wanted: string[]) => {
        const outcomes = await session.changeAll(
          'servers.setEnabled',
          wanted.map((server) => ({ server, enabled })),
        )
        const { servers } = await session.local('host.snapshot', {})
        const warnings: string[] = []
        await reportEach(session, wanted, outcomes, (_done, server) => {
          const status = servers.find(({ id, name }) => id === server || name === server)
          const held = enabled && status && serverJson(status).reason
          if (status && !enabled) warnings.push(...copyWarnings(status))
          return {
            json: { name: server, enabled },
            text: `\`${server}\` is switched ${enabled ? 'on' : 'off'}${held ? `, but does not run yet. ${held}` : '.'}`,
          }
        })
        tell(warnings)
      })
  }

  addImportVerb(mcp, session)

  mcp
    .command('setup <name> <choice>')
    .description("answer a server's setup question")
    .action(async (server: string, answer: string) => {
      await session.change('servers.answerSetup', { server, answer })
      session.done({ name: server, answer }, `\`${server}\` is set up.`)
    })
}
