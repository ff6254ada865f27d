import { join } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import { because, msg } from '#shared/i18n/translatable.ts'
import type { Hold, ProjectStatus, ServerMode, SetupQuestion } from '#shared/servers.ts'
import { flag, type GrokConfig } from '../../config/grok-config.ts'
import { mask, writtenSecretsOf } from '../../config/masking.ts'
import { serverId } from '../../config/names.ts'
import { serverRefusal } from '../../config/policy/servers.ts'
import type { Policy } from '../../config/policy/sources.ts'
import {
  type Endpoint,
  mapEndpoint,
  type ServerDefinition,
  targetOf,
} from '../../config/server-definition.ts'
import type { ServerModes } from '../../config/server-modes.ts'
import { applySetup, type Preferences } from '../../config/server-setup.ts'
import { toEntries } from '../../config/server-sources.ts'
import { expand, type Variables, variablesIn } from '../../config/variables.ts'
import type { Accepted, Recipe, ServerSpec } from '../../mcp/server-spec.ts'
import { optionEnvironmentName, optionVariable } from '../../plugins/options.ts'
import { fingerprint } from '../../storage/hash.ts'
import { type Claim, gateHold, optionsHold } from './holds.ts'
import type { PluginState } from './plugin-state.ts'
import { pluginOwner, type SecretIndex, serverOwner } from './secret-owners.ts'

const defaultStartupSec = 30
const defaultToolSec = 6000

export type ConfiguredServer = ServerSpec & { claim: Claim; secretOwner: string }

interface Rules {
  env: Variables
  config: GrokConfig
  /** Set while the user's switches cannot be read, when nothing may start. */
  blocked: Hold | undefined
  policy: Policy
  preferences: Preferences | undefined
  project: ProjectStatus | undefined
  secrets: SecretIndex
  modes: ServerModes
  acceptedTools: ReadonlyMap<string, Accepted>
}

export async function pluginClaims(plugins: readonly PluginState[]): Promise<Claim[]> {
  const claims: Claim[] = []
  for (const owner of plugins) {
    const { id, name, root, files } = owner.plugin
    for (const { component, definition } of files.ok ? files.value.parts : []) {
      if (component.kind !== 'mcpServers') continue
      const source = {
        kind: 'plugin',
        label: `Plugin ${name}`,
        file: join(root, component.file),
        pluginId: id,
      } as const
      claims.push(
        ...(await toEntries({ [component.name]: definition }, source, root)).map((entry) => ({
          ...entry,
          owner,
        })),
      )
    }
  }
  return claims
}

/** Gives each name to one of `claims`, which come highest first, and decides whether that one may run. */
export function configureServers(claims: readonly Claim[], rules: Rules): ConfiguredServer[] {
  return [...groupBy(claims, ({ name }) => name).values()].flatMap((rivals) => {
    const claim = rivals.find((rival) => !gateHold(rival, rules.project)) ?? rivals[0]
    const overrides = rivals.filter((rival) => rival !== claim).map(({ source }) => source.label)
    return claim ? configure(claim, overrides, rules) : []
  })
}

function configure(claim: Claim, overrides: string[], rules: Rules): ConfiguredServer {
  const { name, source, definition, owner } = claim
  const { config } = rules
  const enabled = !config.disabled_mcp_servers.includes(name) && (!definition.ok || definition.value.enabled)
  const base = { id: serverId(name), name, source, overrides, enabled, mode: modeOf(claim, rules.modes) }
  const disabled = Object.hasOwn(config.disabled_mcp_tools, name)
    ? (config.disabled_mcp_tools[name] ?? [])
    : []
  const secretOwner = serverOwner(name, source, owner?.plugin)
  const toolRules = {
    disabled,
    accepted: rules.acceptedTools.get(base.id) ?? {},
    holdChanges: base.mode.holdChanges,
  }
  const server = { claim, toolRules, secretOwner }
  const off: Hold | undefined = enabled ? undefined : { kind: 'off', ...because('It is switched off.') }
  const early = rules.blocked ?? gateHold(claim, rules.project) ?? off
  if (!definition.ok) {
    const plan = early
      ? ({ kind: 'held', hold: early } as const)
      : ({ kind: 'invalid', problem: definition.problem } as const)
    return { ...server, identity: { ...base, target: '' }, plan }
  }

  const { endpoint, question } = applySetup(name, definition.value, rules.preferences)
  const target = mask(targetOf(endpoint), writtenSecretsOf(endpoint))
  const identity = { ...base, transport: endpoint.transport, target, setup: question }
  if (early) return { ...server, identity, plan: { kind: 'held', hold: early } }
  const recipe = recipeOf(claim, { ...definition.value, endpoint }, secretOwner, rules)
  const hold = policyHold(recipe, rules) ?? settingsHold(endpoint, question) ?? optionsHold(claim)
  return { ...server, identity, plan: hold ? { kind: 'held', hold } : { kind: 'run', recipe } }
}

function modeOf({ name, source, definition, routed = false }: Claim, modes: ServerModes): ServerMode {
  const local = definition.ok && definition.value.endpoint.transport === 'stdio'
  return {
    routed: routed || source.kind === 'plugin',
    onDemand: false,
    // These are written for one agent in one folder, and may keep state or read that folder.
    perClient: local && (source.kind === 'plugin' || source.kind === 'project'),
    holdChanges: false,
    ...modes[serverId(name)],
  }
}

/** Values from the keychain, the login shell or a plugin's view are known only at the start, which checks again. */
function policyHold(
  { endpoint, variables, secretOwners, refusal }: Recipe,
  { env, secrets }: Rules,
): Hold | undefined {
  const values = { ...env, ...variables }
  const target = targetOf(endpoint)
  const unknown =
    target.startsWith('~') ||
    variablesIn(target).some(
      (name) =>
        values[name] === undefined || secretOwners.some((owner) => secrets[owner]?.[name] !== undefined),
    )
  const reason = refusal(unknown ? undefined : mapEndpoint(endpoint, (text) => expand(text, values)))
  return reason === undefined ? undefined : { kind: 'policy', ...because(reason) }
}

function settingsHold(endpoint: Endpoint, question: SetupQuestion | undefined): Hold | undefined {
  if (question && question.answer === undefined)
    return { kind: 'unconfigured', ...because(msg('It needs an answer: {label}', { label: question.label })) }
  return endpoint.transport === 'http' && endpoint.url === ''
    ? { kind: 'unconfigured', ...because('It has no URL yet.') }
    : undefined
}

function recipeOf(
  { name, source, folder, owner }: Claim,
  definition: ServerDefinition,
  secretOwner: string,
  { env, config, secrets, policy }: Rules,
): Recipe {
  const { endpoint, toolTimeouts } = definition
  const permit = owner?.permit
  const fromProject = source.kind === 'project'
  const options = owner?.status.options ?? []
  const variables = Object.fromEntries(
    options.map(({ key, value }) => [optionVariable(key), value ?? env[optionEnvironmentName(key)] ?? '']),
  )
  const secretOwners = owner ? [pluginOwner(owner.plugin), secretOwner] : [secretOwner]
  const fromEnvironment =
    Number(env.MCP_TIMEOUT) / 1000 || Number(env.GROK_MCP_STARTUP_TIMEOUT_SECS) || undefined
  const startupSec =
    definition.startupTimeoutSec ?? fromEnvironment ?? config.mcp.startup_timeout_sec ?? defaultStartupSec
  // A view is rebuilt when its plugin or the switches change, and a process must not outlive the view it runs in.
  const ground = permit ? [permit.plugin.root, permit.files.seal?.digest, owner.except] : folder
  return {
    fingerprint: fingerprint([
      endpoint,
      ground,
      variables,
      secretOwners.map((each) => secrets[each]),
      definition.startupTimeoutSec,
      // Only a start can judge such a server in full, so a change of policy has to start it again.
      /[$~]/.test(targetOf(endpoint)) && policy,
    ]),
    endpoint,
    ground: permit ? { kind: 'plugin', permit } : { kind: 'folder', path: folder, reviewed: fromProject },
    refusal: (started) => serverRefusal(policy, { name, fromProject, written: endpoint, started, env }),
    variables,
    secretOwners,
    startupTimeoutMs: timerMs(startupSec),
    toolTimeoutMs: (tool) =>
      timerMs(
        (Object.hasOwn(toolTimeouts, tool) ? toolTimeouts[tool] : undefined) ??
          definition.toolTimeoutSec ??
          defaultToolSec,
      ),
    restarts: flag(env.GROK_MCP_AUTO_RESTART, config.features.mcp_auto_restart, true),
  }
}

/** A longer timer would fire at once. */
function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, 2 ** 31 - 1)
}
