import { z } from 'zod'
import { mapValues } from '../../config/variables.ts'
import {
  agentsApproval,
  allowedTools,
  clientId,
  commonFields,
  cwd,
  type Dialect,
  disabledTools,
  field,
  headers,
  onlyAgentCanUse,
  scopes,
  timeout,
} from '../import/dialect.ts'
import { noVariables } from '../import/variable-syntax.ts'

const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'should name a variable')
const passedVariables = z.array(
  z.union([variable, z.object({ name: variable }).transform(({ name }) => name)]),
)

/** Codex expands nothing. It names the variables that it reads in keys of their own. */
export const dialect: Dialect = {
  fields: {
    env_vars: field(passedVariables, (names) => ({
      env: Object.fromEntries(names.map((name) => [name, `\${${name}:-}`])),
    })),
    ...commonFields,
    cwd,
    http_headers: headers,
    env_http_headers: field(z.record(z.string(), variable), (names) => ({
      headers: mapValues(names, (name) => `\${${name}}`),
    })),
    bearer_token_env_var: field(variable, (name) => ({ bearer_token_env_var: name })),
    'oauth.client_id': clientId,
    scopes,
    startup_timeout_ms: timeout('startup_timeout_sec', 'ms'),
    startup_timeout_sec: timeout('startup_timeout_sec', 's'),
    tool_timeout_sec: timeout('tool_timeout_sec', 's'),
    enabled_tools: allowedTools,
    disabled_tools: disabledTools,
    default_tools_approval_mode: agentsApproval,
    tools: agentsApproval,
    'oauth.client_secret': onlyAgentCanUse,
    bearer_token: onlyAgentCanUse,
    http_headers_helper: onlyAgentCanUse,
    oauth_resource: onlyAgentCanUse,
    auth: onlyAgentCanUse,
  },
  variables: noVariables,
  relativeTo: 'caller',
}
