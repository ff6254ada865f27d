import type { Adoption, Reach } from '../marketplace/registry.ts'
import { isSameData } from '../storage/hash.ts'
import type { AgentRecords, Handover } from './adoptions.ts'

type Values = Readonly<Record<string, string>>

/** All that bears on giving a plugin back, as it is before anything is written. */
export interface HandBackFacts {
  adopted: Pick<Adoption, 'stage' | 'reach'>
  /** Absent for an adoption by an earlier release, which kept none. */
  handover?: Pick<Handover, 'records' | 'wasOn'>
  /** The entries that the agent's registry has for it now. */
  present: AgentRecords['entries']
  /** Whether our copy was updated after it was adopted. */
  isNewer: boolean
  /** Whether all of it may run here. */
  isAllowed: boolean
  /** Whether the agent would run parts of these files that no review showed. */
  runsMore: boolean
  viewSwitches: Reach
  /** Plain values: ours, and the agent's when we took them over. */
  options: { ours: Values; carried: Values }
}

export interface HandBackPlan {
  /** The agent has installed it again, so the data, the options and Grok's switch that are there are newer than ours. */
  isReinstalled: boolean
  /** Whether any record is to be put back, and so needs files. Another project may still lack its own. */
  needsFiles: boolean
  enabled: boolean
  /** Absent where the agent's switches are to be as they were. */
  switchTo: boolean | undefined
  /** The projects in which the user has switched our view off. */
  offIn: string[]
  whyOff: 'not-allowed' | 'off-in-agent' | undefined
  /** The values that were changed here. */
  changedOptions: Values
  /** The keys whose value we lack. That may be a lost file, so the agent keeps its own. */
  absentOptions: string[]
}

export function planHandBack(facts: HandBackFacts): HandBackPlan {
  const { adopted, handover, present, isNewer, isAllowed, runsMore, viewSwitches, options } = facts
  const saved = handover?.records.entries ?? {}
  // A handover that was cut short may not have taken every entry out.
  const isLeftOver = (slot: string): boolean =>
    adopted.stage === 'leaving' && isSameData(present[slot], saved[slot])
  const reinstalled = Object.keys(present).filter((slot) => !isLeftOver(slot))
  const isReinstalled = reinstalled.length > 0
  const needsFiles = !isReinstalled || Object.keys(saved).some((slot) => !reinstalled.includes(slot))

  const { everywhere = true, projects = {} } = adopted.reach ?? {}
  const onIn = Object.keys(projects).filter((folder) => projects[folder])
  const offIn = onIn.filter((folder) => viewSwitches.projects[folder] === false)
  const isOffInAgent = everywhere ? !viewSwitches.everywhere : offIn.length === onIn.length
  // An agent runs all of a plugin or nothing. What it ran before needs no review to run again.
  const mayRun = isAllowed && (!runsMore || (handover?.wasOn === true && !isNewer))
  const enabled = mayRun && !isOffInAgent
  const switchTo = !needsFiles || enabled === handover?.wasOn ? undefined : enabled

  const { ours, carried } = options
  return {
    isReinstalled,
    needsFiles,
    enabled,
    switchTo,
    offIn: needsFiles ? offIn : [],
    whyOff: switchTo !== false ? undefined : mayRun ? 'off-in-agent' : 'not-allowed',
    changedOptions: Object.fromEntries(Object.entries(ours).filter(([key, value]) => value !== carried[key])),
    absentOptions: Object.keys(carried).filter((key) => !Object.hasOwn(ours, key)),
  }
}
