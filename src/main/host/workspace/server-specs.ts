import { join } from 'node:path'
import type { Hold, ProjectStatus, ServerMode, SetupQuestion } from '#shared/servers.ts'
import { flag, type GrokConfig } from '../../config/grok-config.ts'
import { mask, writtenSecretsOf } from '../../config/masking.ts'
import { serverId } from '../../config/names.ts'
import { type Endpoint, type ServerDefinition, targetOf } from '../../config/server-definition.ts'
import type { ServerModes } from '../../config/server-modes.ts'
import { policyAllows, type ServerPolicy } from '../../config/server-policy.ts'
import { applySetup, type Preferences } from '../../config/server-setup.ts'
import { toEntries } from '../../config/server-sources.ts'
import type { Variables } from '../../config/variables.ts'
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
  policy: ServerPolicy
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
    for (const { component, server } of files.ok ? files.value.parts : []) {
      if (component.kind !== 'mcpServers') continue
      const source = {
        kind: 'plugin',
        label: `Plugin ${name}`,
        file: join(root, component.file),
        pluginId: id,
      } as const
      claims.push(
        ...(await toEntries({ [component.name]: server }, source, root)).map((entry) => ({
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
  return [...new Set(claims.map(({ name }) => name))].flatMap((name) => {
    const rivals = claims.filter((claim) => claim.name === name)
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
  const off: Hold | undefined = enabled ? undefined : { kind: 'off', reason: 'It is switched off.' }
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
  const hold = early ?? settingsHold(name, endpoint, question, rules) ?? optionsHold(claim)
  if (hold) return { ...server, identity, plan: { kind: 'held', hold } }
  return {
    ...server,
    identity,
    plan: { kind: 'run', recipe: recipeOf(claim, { ...definition.value, endpoint }, secretOwner, rules) },
  }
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

function settingsHold(
  name: string,
  endpoint: Endpoint,
  question: SetupQuestion | undefined,
  { policy }: Rules,
): Hold | undefined {
  if (!policyAllows(policy, name, endpoint))
    return { kind: 'policy', reason: "Your administrator's settings do not allow it." }
  if (question && question.answer === undefined)
    return { kind: 'unconfigured', reason: `It needs an answer: ${question.label}` }
  return endpoint.transport === 'http' && endpoint.url === ''
    ? { kind: 'unconfigured', reason: 'It has no URL yet.' }
    : undefined
}

function recipeOf(
  { folder, owner }: Claim,
  definition: ServerDefinition,
  secretOwner: string,
  { env, config, secrets }: Rules,
): Recipe {
  const { endpoint, toolTimeouts } = definition
  const permit = owner?.permit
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
    ]),
    endpoint,
    ground: permit ? { kind: 'plugin', permit } : { kind: 'folder', path: folder },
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
