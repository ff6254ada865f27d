import { z } from 'zod'
import { serverSettingsSchema } from '#shared/servers.ts'
import { withClaudeCallback } from '../../config/oauth-settings.ts'
import { textList } from '../../config/server-definition.ts'
import { adapters } from '../known-agents.ts'
import {
  agentsApproval,
  allowedTools,
  args,
  command,
  cwd,
  type Dialect,
  disabledTools,
  env,
  field,
  type FieldRule,
  grokKey,
  headers,
  timeoutOfAnyAgent,
  transport,
  url,
} from './dialect.ts'
import { anyVariables } from './variable-syntax.ts'

const { shape } = serverSettingsSchema

/** Keys that only Grok's entries have. */
const grokFields: Dialect['fields'] = {
  urlTemplate: url,
  url_template: url,
  oauth_client_id: field(shape.oauth_client_id, (id) => ({ oauth_client_id: id })),
  oauth_client_secret_env_var: field(z.string(), (name) => ({ oauth_client_secret_env_var: name })),
  oauth_scopes: field(shape.oauth_scopes, (list) => ({ oauth_scopes: list })),
  'oauth.clientSecretEnvVar': field(z.string(), (name) => ({ oauth: { clientSecretEnvVar: name } })),
  tool_timeouts: grokKey('tool_timeouts'),
  expose_image_base64: grokKey('expose_image_base64'),
  setup: grokKey('setup'),
}

/** OpenCode writes a command and its arguments as one list. */
const commandOrList: FieldRule = field(z.union([z.string(), textList]), (value, { text }) => {
  if (typeof value === 'string') return { command: text(value) }
  const [program, ...rest] = value.map((word) => text(word))
  return { command: program, args: rest }
})

/** Those of agents that we have no adapter for: Zed, Windsurf, OpenCode, Cline, Continue and Copilot CLI. */
const otherFields: Dialect['fields'] = {
  command: commandOrList,
  'command.path': command,
  'command.args': args,
  'command.env': env,
  environment: env,
  serverUrl: url,
  baseUrl: url,
  transport,
  transportType: transport,
  'transport.type': transport,
  'transport.command': command,
  'transport.args': args,
  'transport.env': env,
  'transport.url': url,
  'transport.headers': headers,
  'requestOptions.headers': headers,
  'requestInit.headers': headers,
  tools: allowedTools,
  allowedTools,
  disabledTools,
  autoApprove: agentsApproval,
  alwaysAllow: agentsApproval,
}

/** Claude Code comes last, so that its reading of `oauth` is the one that counts. */
const agentFields = adapters
  .toSorted((a, b) => Number(a.id === 'claude') - Number(b.id === 'claude'))
  .map(({ dialect }) => dialect?.fields)

/** For text that may be written for any agent. Each key means what it means to the agent that has it. */
export const anyAgent: Dialect = {
  fields: Object.assign({}, ...agentFields, grokFields, otherFields, {
    cwd,
    timeout: timeoutOfAnyAgent,
  }),
  variables: anyVariables,
  splitsCommand: true,
  relativeTo: 'caller',
}

/** JSON with an OAuth client in it is Claude Code's, unless it has a key that only Grok knows. */
export const anyAgentInJson: Dialect = { ...anyAgent, complete: withClaudeCallback }

/** For JSON in a list named `servers`, or given to `code --add-mcp`. */
export const forVsCode: Dialect = { ...anyAgentInJson, tildeInArguments: true }
