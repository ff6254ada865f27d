import { lstatSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { decidingUse, type ProfilePlace } from '#shared/profile-uses.ts'
import type { Rights } from '#shared/rights.ts'
import type { HookCaller } from '../agents/adapter.ts'
import { isSameStamp, type Stamp, stampOf } from '../storage/stamp.ts'
import { appVersion } from '../storage/version.ts'
import type { HookCommand } from '../trust/view-hooks.ts'

export const hookPlanVersion = 3

export interface PlannedHook extends HookCommand {
  event: string
  /** The file that declares it, in the plugin. */
  file: string
  /** The caller's variables that it names. */
  variables: string[]
  /** Set for a language server or a monitor, which gets no event and gives no reply. */
  isService?: boolean
}

export interface HookOption {
  key: string
  /** The variable in which a hook gets it. */
  variable: string
  required: boolean
  inKeychain: boolean
  /** What the user chose, unless it is sensitive. */
  chosen?: string
  fallback?: string
}

export interface HookSandbox {
  rights: Rights
  home: string
  /** The control socket of a host that may be running. */
  socket: string
}

/** All that running one plugin's hooks takes, made from its permit. It holds no secret. */
export interface HookPlan {
  plugin: string
  commit?: string
  root: string
  data: string
  options: HookOption[]
  callers: (HookCaller & { id: string; name: string })[]
  sandbox?: HookSandbox
  /** Each place that has a profile, and whether that names the plugin. `problem` is set if it is missing. */
  profiles: (ProfilePlace & { allowed: boolean; problem?: string })[]
  /** The files that decided. A sandboxed process that outlasts a change of one has to ask again. */
  records: FileStamps
  /** The allowed ones, by id. */
  hooks: Record<string, PlannedHook>
}

export type FileStamps = [file: string, stamp: Stamp][]

/** What the gates said of one plugin, and how every file stood that they read. */
export interface SavedHookPlan {
  version: number
  context: string
  stamps: FileStamps
  /** Absent if a gate is shut. */
  plan?: HookPlan
}

/** Whether the caller's profile lets the plugin through. Throws if that profile is missing. */
export function isInProfile({ profiles }: HookPlan, agent: string | undefined, project: string): boolean {
  const needsFolder = profiles.some((place) => place.project !== undefined)
  const use = decidingUse(profiles, { agent, folder: needsFolder ? realpathSync.native(project) : undefined })
  if (use?.problem) throw new Error(use.problem)
  return use?.allowed ?? true
}

export function hookPlanFile(gatehouseHome: string, key: string): string {
  return join(gatehouseHome, 'hooks', `${key}.json`)
}

/** Another release may judge the same files differently, and other homes have other files. */
export function planContext({ HOME, GROK_HOME, GATEHOUSE_HOME }: NodeJS.ProcessEnv): string {
  return JSON.stringify([appVersion, HOME, GROK_HOME, GATEHOUSE_HOME])
}

export function stampAt(file: string): Stamp {
  try {
    return stampOf(lstatSync(file, { throwIfNoEntry: false }))
  } catch {
    // It cannot be read either, which is how a missing file counts too.
    return null
  }
}

export function areUnchanged(stamps: FileStamps): boolean {
  // This runs once in a process, so V8 interprets it, and destructuring would cost as much as the `stat`.
  return stamps.every((entry) => isSameStamp(entry[1], stampAt(entry[0])))
}

/** Nothing if one of the files has changed, or in any doubt. */
export function readCurrentPlan(file: string, env: NodeJS.ProcessEnv): SavedHookPlan | undefined {
  try {
    const saved = JSON.parse(readFileSync(file, 'utf8')) as SavedHookPlan
    const isOurs = saved.version === hookPlanVersion && saved.context === planContext(env)
    return isOurs && saved.stamps.length > 0 && areUnchanged(saved.stamps) ? saved : undefined
  } catch {
    // Whatever is wrong with the file, the gates have the answer.
    return undefined
  }
}
