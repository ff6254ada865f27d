import { relative } from 'node:path'
import { ownValue } from '#shared/collections.ts'
import { because, msg } from '#shared/i18n/translatable.ts'
import type { Rights } from '#shared/rights.ts'
import {
  type Hold,
  isOwnSource,
  type ProjectStatus,
  type ServerMode,
  type SetupQuestion,
} from '#shared/servers.ts'
import { mayCoverServer, type ToolRule } from '#shared/tool-policy.ts'
import { flag, type GrokConfig } from '../../config/grok-config.ts'
import { maskedTarget } from '../../config/masking.ts'
import { serverId } from '../../config/names.ts'
import { serverRefusal } from '../../config/policy/servers.ts'
import type { Policy } from '../../config/policy/sources.ts'
import {
  describeEndpoint,
  type Endpoint,
  mapEndpoint,
  type ServerDefinition,
  targetOf,
} from '../../config/server-definition.ts'
import type { ServerModes } from '../../config/server-modes.ts'
import { applySetup, type Preferences } from '../../config/server-setup.ts'
import { valueStamp } from '../../config/settings-changes.ts'
import { expand, folderVariable, type Variables, variablesIn } from '../../config/variables.ts'
import { isBundleFile } from '../../manifest/layout.ts'
import { relativePath } from '../../manifest/relative-path.ts'
import { optionEnvironmentName, optionVariable } from '../../plugins/options.ts'
import {
  type Install,
  type Installs,
  isInstallOf,
  packageFolder,
  packageStatus,
} from '../../registry/installs.ts'
import { parseNpxLine } from '../../registry/npx-line.ts'
import type { Accepted, LaunchTemplate, ServerRecord } from '../../scope/server-spec.ts'
import { fingerprint } from '../../storage/hash.ts'
import type { Homes } from '../../storage/homes.ts'
import { isPluginVariable } from '../../trust/plugin-variables.ts'
import { gateHold, optionsHold } from './holds.ts'
import { pluginOwner, type SecretIndex } from './secret-owners.ts'
import type { NamedClaim } from './server-names.ts'

const defaultStartupSec = 30
const defaultToolSec = 6000

export type ConfiguredServer = ServerRecord & Pick<NamedClaim, 'claim' | 'switchNames'>

export interface Rules {
  homes: Homes
  installs: Installs
  env: Variables
  config: GrokConfig
  /** Set while the user's switches cannot be read, when nothing may start. */
  blocked: Hold | undefined
  policy: Policy
  preferences: Preferences | undefined
  project: ProjectStatus | undefined
  secrets: SecretIndex
  isBeingReplaced: (key: string) => boolean
  modes: ServerModes | undefined
  toolPolicy: readonly ToolRule[]
  acceptedTools: ReadonlyMap<string, Accepted>
}

/** Decides whether a server may run, and how it is started. */
export function configureServer(named: NamedClaim, rules: Rules): ConfiguredServer {
  const { claim, key, id, overrides, overridden, switchNames } = named
  const { name, source, definition, owner } = claim
  const { disabled_mcp_servers: offServers, disabled_mcp_tools: offTools } = rules.config
  const enabled =
    !switchNames.some((each) => offServers.includes(each)) && (!definition.ok || definition.value.enabled)
  const revision = isOwnSource(source) ? valueStamp(claim.written) : undefined
  const rights = rightsOf(named, rules.modes)
  const base = { id, name, source, overrides, revision, enabled, mode: modeOf(named, rules.modes), rights }
  const otherServerIds = owner ? switchNames.map(serverId).filter((each) => each !== id) : []
  const toolRules = {
    disabled: switchNames.flatMap((each) => ownValue(offTools, each) ?? []),
    allowed: definition.ok ? definition.value.allowedTools : undefined,
    policy: rules.toolPolicy.filter(({ pattern }) =>
      [id, ...otherServerIds].some((each) => mayCoverServer(pattern, each)),
    ),
    otherServerIds,
    accepted: rules.acceptedTools.get(key) ?? {},
    holdChanges: base.mode.holdChanges,
  }
  const server = {
    claim,
    key,
    pluginKey: owner?.plugin.key,
    overridden,
    switchNames,
    toolRules,
    variables: [],
  }
  const off: Hold | undefined = enabled ? undefined : { kind: 'off', ...because('It is switched off.') }
  const early = rules.blocked ?? gateHold(claim, rules.project) ?? off ?? replacementHold(named, rules)
  if (!definition.ok) {
    const plan = early
      ? ({ kind: 'held', hold: early } as const)
      : ({ kind: 'invalid', problem: definition.problem } as const)
    return { ...server, identity: { ...base, target: '' }, plan }
  }

  const { endpoint, question } = applySetup(name, definition.value, rules.preferences)
  const target = maskedTarget(endpoint)
  const install = installOf(named, endpoint, rules)
  const identity = {
    ...base,
    transport: endpoint.transport,
    target,
    setup: question,
    package: install && packageStatus(rules.homes, install),
    unpinned: isOwnSource(source) ? parseNpxLine(endpoint)?.name : undefined,
  }
  const variables = variablesIn(describeEndpoint(endpoint)).filter(
    (variable) => variable !== folderVariable && !(owner && isPluginVariable(variable)),
  )
  if (early) return { ...server, identity, variables, plan: { kind: 'held', hold: early } }
  const launch = templateOf(named, { ...definition.value, endpoint }, rules)
  const hold =
    policyHold(launch, rules) ??
    settingsHold(endpoint, question) ??
    optionsHold(claim) ??
    installHold(named, launch)
  if (hold) return { ...server, identity, variables, plan: { kind: 'held', hold } }
  const fromCaller = variables.filter((variable) => !isInKeychain(variable, launch, rules.secrets))
  return { ...server, identity, variables: fromCaller, plan: { kind: 'run', launch } }
}

function installOf({ claim, key }: NamedClaim, endpoint: Endpoint, { installs }: Rules): Install | undefined {
  const install = isOwnSource(claim.source) ? installs[key] : undefined
  return install && isInstallOf(install, endpoint) ? install : undefined
}

function replacementHold({ claim, key }: NamedClaim, { isBeingReplaced }: Rules): Hold | undefined {
  return isOwnSource(claim.source) && isBeingReplaced(key)
    ? { kind: 'unconfigured', ...because('Replacing it has not finished. Add or install it again.') }
    : undefined
}

/** Without this, the variable would be looked for in the environment. */
function installHold({ claim }: NamedClaim, { endpoint, install }: LaunchTemplate): Hold | undefined {
  const isInstalled = claim.routed && variablesIn(targetOf(endpoint)).includes(folderVariable)
  return isInstalled && !install
    ? { kind: 'unconfigured', ...because('The record of its install is missing. Install it again.') }
    : undefined
}

function modeOf({ claim, key, id }: NamedClaim, modes: ServerModes | undefined): ServerMode {
  const { source, definition, routed = false } = claim
  const endpoint = definition.ok ? definition.value.endpoint : undefined
  // Only one process can have a port.
  const listens = endpoint?.transport === 'stdio' && endpoint.listens !== undefined
  const local = endpoint?.transport === 'stdio' && !listens
  return {
    routed: routed || source.kind === 'plugin',
    onDemand: false,
    // These are written for one agent in one folder, and may keep state or read that folder.
    perClient: local && (source.kind === 'plugin' || source.kind === 'project'),
    shared: listens,
    holdChanges: false,
    ...modes?.byId[id],
    ...modes?.servers[key],
  }
}

/** A sandbox does not bind a remote server. */
function rightsOf(
  { claim: { owner, definition }, key }: NamedClaim,
  modes: ServerModes | undefined,
): Rights | undefined {
  if (definition.ok && definition.value.endpoint.transport !== 'stdio') return undefined
  return owner ? owner.rights : modes?.sandboxes[key]
}

function isInKeychain(variable: string, { secretOwners }: LaunchTemplate, secrets: SecretIndex): boolean {
  return secretOwners.some((owner) => secrets[owner]?.[variable] !== undefined)
}

/** Values from the keychain, the login shell or a plugin's view are known only at the start, which checks again. */
function policyHold(launch: LaunchTemplate, { env, secrets }: Rules): Hold | undefined {
  const { endpoint, options, refusal } = launch
  const values = { ...env, ...options }
  const target = targetOf(endpoint)
  const unknown =
    target.startsWith('~') ||
    variablesIn(target).some((name) => values[name] === undefined || isInKeychain(name, launch, secrets))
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

function templateOf(named: NamedClaim, definition: ServerDefinition, rules: Rules): LaunchTemplate {
  const { homes, env, config, secrets, policy, modes } = rules
  const { name, source, folder, owner } = named.claim
  const { key, id } = named
  const rights = rightsOf(named, modes)
  const { endpoint, toolTimeouts } = definition
  const permit = owner?.permit
  const installed = installOf(named, endpoint, rules)?.current
  const install =
    owner && isBundleFile(source.file)
      ? { bundle: relativePath(relative(owner.plugin.root, source.file)) }
      : installed?.folder
        ? { root: packageFolder(homes, installed.folder) }
        : undefined
  const fromProject = source.kind === 'project'
  const options = Object.fromEntries(
    (owner?.status.options ?? []).map((option) => [
      optionVariable(option.key),
      option.value ?? env[optionEnvironmentName(option.key)] ?? option.default ?? '',
    ]),
  )
  const secretOwners = owner ? [pluginOwner(owner.plugin), key] : [key]
  const fromEnvironment =
    Number(env.MCP_TIMEOUT) / 1000 || Number(env.GROK_MCP_STARTUP_TIMEOUT_SECS) || undefined
  const startupSec =
    definition.startupTimeoutSec ?? fromEnvironment ?? config.mcp.startup_timeout_sec ?? defaultStartupSec
  // A view is rebuilt when its plugin or the switches change, and a process must not outlive the view it runs in.
  const view = permit && [permit.plugin.root, permit.files.contentDigest?.digest, owner.except]
  return {
    fingerprint: fingerprint([
      endpoint,
      view,
      options,
      secretOwners.map((each) => secrets[each]),
      definition.startupTimeoutSec,
      // Only a start can judge such a server in full, so a change of policy has to start it again.
      /[$~]/.test(targetOf(endpoint)) && policy,
      ...(rights ? [rights] : []),
      ...(installed ? [installed.folder, installed.storedAt] : []),
    ]),
    endpoint,
    permit,
    install,
    sandbox: rights && {
      holder: owner ? { kind: 'plugin', id: owner.plugin.id } : { kind: 'server', id, key },
      rights,
      definedByUser: isOwnSource(source),
    },
    reviewedFolder: fromProject ? folder : undefined,
    refusal: (started) => serverRefusal(policy, { name, fromProject, written: endpoint, started, env }),
    options,
    secretOwners,
    startupTimeoutMs: timerMs(startupSec),
    toolTimeoutMs: (tool) =>
      timerMs(ownValue(toolTimeouts, tool) ?? definition.toolTimeoutSec ?? defaultToolSec),
    restarts: flag(env.GROK_MCP_AUTO_RESTART, config.features.mcp_auto_restart, true),
  }
}

/** A longer timer would fire at once. */
function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, 2 ** 31 - 1)
}
