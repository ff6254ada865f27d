import { join } from 'node:path'
import { ownValue } from '#shared/collections.ts'
import { kindNouns } from '#shared/components.ts'
import { attempt, describeProblem, unwrap } from '#shared/errors.ts'
import { allowsPlugin } from '#shared/profiles.ts'
import { adapters } from '../agents/known-agents.ts'
import { Keychain } from '../auth/keychain.ts'
import { emptyConfig, readGrokConfig, userConfigFile } from '../config/grok-config.ts'
import { noSuchProfile, readProfiles } from '../config/profile-store.ts'
import {
  areUnchanged,
  type FileStamps,
  type HookPlan,
  hookPlanFile,
  hookPlanVersion,
  planContext,
  type PlannedHook,
  type SavedHookPlan,
  stampAt,
} from '../connect/hook-plan.ts'
import type { HookGates } from '../connect/hook-runner.ts'
import type { Part } from '../manifest/part.ts'
import { registry } from '../marketplace/registry.ts'
import { noClaudeSettings } from '../plugins/claude-settings.ts'
import { optionEnvironmentName, optionStore, optionVariable } from '../plugins/options.ts'
import { privateHomeOf } from '../sandbox/confinement.ts'
import { FileCache } from '../storage/file-cache.ts'
import { canonicalOrResolved, statIfPresent, writeAtomically } from '../storage/files.ts'
import { findHomes, type Homes } from '../storage/homes.ts'
import { ReadTracker } from '../storage/read-tracker.ts'
import { socketAddress } from '../storage/sockets.ts'
import { isSettled } from '../storage/stamp.ts'
import type { Permit } from '../trust/gates.ts'
import { grantsFile, readTrustRecords, trustRecordOf } from '../trust/grants.ts'
import { commandHookOf, serviceOf } from '../trust/view-hooks.ts'
import { stampFile } from '../trust/view-plan.ts'
import { openView, placeInUse, removeView } from '../trust/views.ts'
import { leaseWithoutHost } from './hook-sandbox.ts'
import { PluginLoader, type PluginState } from './workspace/plugin-state.ts'
import { pluginOwner } from './workspace/secret-owners.ts'

const mostReadings = 5

export const hookGates: HookGates = {
  planHooks: (key, env) => withReason(() => planHooks(key, env)),
  leaseSandbox: (request, env) => withReason(() => leaseWithoutHost(request, env)),
  readSecrets: (key, env) =>
    withReason(async () => {
      const kept = await new Keychain(await findHomes(env)).read(pluginOwner({ key }))
      const prefix = optionVariable('')
      return Object.fromEntries(
        Object.entries(kept).flatMap(([name, value]) =>
          name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
        ),
      )
    }),
}

async function withReason<T>(work: () => Promise<T>): Promise<T> {
  const outcome = await attempt(work)
  if (outcome.ok) return outcome.value
  throw new Error(describeProblem(outcome.problem))
}

/** Takes one install through the gates, mends its view, and saves the answer for the next events. It needs no host. */
async function planHooks(key: string, env: NodeJS.ProcessEnv): Promise<HookPlan | undefined> {
  const homes = await findHomes(env)
  const [loader, cache] = [new PluginLoader(homes), new FileCache()]
  let read: string[] = []
  let opened: string | undefined
  // The first reading shows which files decide. The next counts if none of them changes until the view is in order,
  // since a command may be withdrawing or replacing that very view.
  for (let reading = 1; reading <= mostReadings; reading++) {
    const since = Date.now()
    const decisions = stampsOf(read)
    const tracker = new ReadTracker(cache)
    const state = await readInstall(homes, key, loader, tracker)
    const permit = state?.viewPermit
    if (!permit && opened) await removeView(opened)
    if (!state) return undefined
    const plan = permit && (await planOf(homes, state, permit, tracker, decisions))
    const known = new Set(read)
    read = await withLinkTargets([...tracker.paths])
    if (!read.every((path) => known.has(path))) continue

    const view = await attempt(() => permit && openView(homes, permit))
    opened = plan?.root
    if (!areUnchanged(decisions) && reading < mostReadings) continue
    unwrap(view)

    const stamps = [...decisions, ...(permit && plan ? stampsOfFiles(permit, plan.root) : [])]
    if (
      permit?.plugin.stamps?.saved.settled !== false &&
      stamps.every(([, stamp]) => isSettled(stamp, since))
    ) {
      const saved: SavedHookPlan = { version: hookPlanVersion, context: planContext(env), stamps, plan }
      // If it fails, all that is lost is time.
      await attempt(() => writeAtomically(hookPlanFile(homes.gatehouse, key), JSON.stringify(saved)))
    }
    return plan
  }
  throw new Error('The list of plugins kept changing while it was read.')
}

async function withLinkTargets(paths: readonly string[]): Promise<string[]> {
  return [...paths, ...(await Promise.all(paths.map((path) => canonicalOrResolved(path).catch(() => path))))]
}

/** Throws where a gate is shut that the user did not shut. */
async function readInstall(
  homes: Homes,
  key: string,
  loader: PluginLoader,
  tracker: ReadTracker,
): Promise<PluginState | undefined> {
  const install = (await registry(homes).read(tracker.cache)).installs.find((each) => each.key === key)
  if (!install) {
    await requireRecord(registry(homes).file)
    return undefined
  }
  const keychain = new Keychain(homes)
  const states = await loader.load(
    {
      homes,
      // The plan serves every caller, so no project and no caller's variable may shape it.
      env: {},
      project: undefined,
      pluginDirs: [],
      installsNamed: install.name,
      config: (await tracker.read(userConfigFile(homes), () => readGrokConfig(homes))) ?? emptyConfig(),
      // They switch only Claude Code's own installs, and one of ours that is on outranks those.
      claude: noClaudeSettings,
      tracker,
    },
    (await tracker.read(keychain.indexFile, () => keychain.index())) ?? {},
  )
  await loader.saveFindings()
  const state = states.find(({ plugin }) => plugin.install?.key === key)
  if (!state || state.viewPermit || !install.enabled) return state

  await requireRecord(grantsFile(homes))
  const { plugin, gates } = state
  const { grant, revoked } = trustRecordOf(plugin, unwrap(await readTrustRecords(homes, tracker, [])))
  if (grant && !revoked && !(plugin.files.ok && plugin.files.value.contentDigest?.digest === grant.digest))
    throw new Error(`${gates.trust.reason.replace(/\.$/, '')}. Run \`gatehouse plugin trust ${plugin.id}\`.`)
  return state
}

/** Without it, a hook would seem to have been taken away by the user. */
async function requireRecord(file: string): Promise<void> {
  if (!(await statIfPresent(file))) throw new Error(`${file} is missing.`)
}

async function planOf(
  homes: Homes,
  { plugin, status }: PluginState,
  permit: Permit,
  tracker: ReadTracker,
  records: FileStamps,
): Promise<HookPlan> {
  const { allowed, rights } = permit
  const values = (await optionStore(homes).read(tracker.cache)).plugins[plugin.key] ?? {}
  const kept = (await new Keychain(homes).index())[pluginOwner(plugin)] ?? {}
  const { profiles, uses } = await readProfiles(homes, tracker)
  return {
    plugin: plugin.id,
    commit: plugin.install?.current.provenance.commit,
    ...(await placeInUse(homes, permit)),
    options: status.options.map(({ key, required, sensitive, value, default: byDefault }) => ({
      key,
      variable: optionEnvironmentName(key).replace(/\W/g, '_'),
      required,
      inKeychain: Object.hasOwn(kept, optionVariable(key)),
      chosen: sensitive ? undefined : ownValue(values, key),
      fallback: value ?? byDefault,
    })),
    callers: adapters.flatMap(({ id, name, hookCaller }) => (hookCaller ? { id, name, ...hookCaller } : [])),
    sandbox: rights && {
      rights,
      home: privateHomeOf(homes.gatehouse, plugin.key),
      socket: await socketAddress(homes, 'host'),
    },
    profiles: uses.map(({ profile: name, ...place }) => {
      const profile = profiles.find((each) => each.name === name)
      return profile
        ? { ...place, allowed: allowsPlugin(profile, plugin.id) }
        : { ...place, allowed: false, problem: describeProblem(noSuchProfile(name)) }
    }),
    records,
    hooks: Object.fromEntries(allowed.flatMap(plannedHookOf)),
  }
}

function plannedHookOf(part: Part): [string, PlannedHook][] {
  const { id, kind, file, variables } = part.component
  const [hook, service] = [commandHookOf(part), serviceOf(part)]
  if (hook) return [[id, { ...hook.started, event: hook.event, file, variables }]]
  return service ? [[id, { ...service, event: kindNouns[kind], file, variables, isService: true }]] : []
}

function stampsOf(files: readonly string[]): FileStamps {
  return [...new Set(files)].map((file) => [file, stampAt(file)])
}

/** The plugin as it was read, and its files in the view. The view's folders are left out, since hooks write caches there. */
function stampsOfFiles({ plugin, files }: Permit, view: string): FileStamps {
  return [
    ...(plugin.stamps?.saved.stamps ?? []).map(([path, stamp]): FileStamps[number] => [
      join(plugin.root, path),
      stamp,
    ]),
    ...stampsOf([stampFile, ...files.tree.files.map(({ path }) => path)].map((path) => join(view, path))),
  ]
}
