import { expect, it } from 'vitest'
import { type HandBackFacts, type HandBackPlan, planHandBack } from '#main/agents/hand-back-plan.ts'

const [old, fresh] = [{ version: '1.0.0' }, { version: '2.0.0' }]
const handover = (entries: Record<string, typeof old>, wasOn = true) => ({
  records: { entries, switches: {} },
  wasOn,
})
const untouched: HandBackFacts = {
  adopted: { stage: 'handed-over' },
  handover: handover({ user: old }),
  present: {},
  isNewer: false,
  isAllowed: true,
  runsMore: false,
  viewSwitches: { everywhere: true, projects: {} },
  options: { ours: { region: 'north' }, carried: { region: 'north' } },
}
const asItWas: HandBackPlan = {
  isReinstalled: false,
  needsFiles: true,
  enabled: true,
  switchTo: undefined,
  offIn: [],
  whyOff: undefined,
  changedOptions: {},
  absentOptions: [],
}
const inTwo: Partial<HandBackFacts> = {
  adopted: { stage: 'handed-over', reach: { everywhere: false, projects: { '/a': true, '/b': true } } },
  handover: handover({ a: old, b: old }),
}
const views = (a: boolean, b: boolean) => ({ everywhere: true, projects: { '/a': a, '/b': b } })
const off = (whyOff: HandBackPlan['whyOff']) => ({ enabled: false, switchTo: false, whyOff })

it.each<[string, Partial<HandBackFacts>, Partial<HandBackPlan>]>([
  ['nothing has changed', {}, {}],
  ['a part is off here', { isAllowed: false }, off('not-allowed')],
  ['the agent runs more of the files that it ran before', { runsMore: true }, {}],
  ['the agent would run more of a newer version', { runsMore: true, isNewer: true }, off('not-allowed')],
  ['it was off, and was switched on here', { handover: handover({ user: old }, false) }, { switchTo: true }],
  ['an earlier release adopted it', { adopted: {}, handover: undefined }, { switchTo: true }],
  [
    'its view is off in the agent',
    { viewSwitches: { everywhere: false, projects: {} } },
    off('off-in-agent'),
  ],
  ['its view is off in one project', { ...inTwo, viewSwitches: views(true, false) }, { offIn: ['/b'] }],
  [
    'its view is off in all its projects',
    { ...inTwo, viewSwitches: views(false, false) },
    { ...off('off-in-agent'), offIn: ['/a', '/b'] },
  ],
  [
    'the agent has installed it again, and ours is off',
    { present: { user: fresh }, isAllowed: false },
    { isReinstalled: true, needsFiles: false, enabled: false },
  ],
  [
    'one of two projects has installed it again',
    { ...inTwo, present: { a: fresh } },
    { isReinstalled: true },
  ],
  ['the handover was cut short', { adopted: { stage: 'leaving' }, present: { user: old } }, {}],
  [
    'an option was changed here',
    { options: { ours: { region: 'south', depth: '3' }, carried: { region: 'north', depth: '3' } } },
    { changedOptions: { region: 'south' } },
  ],
  [
    'our options are lost',
    { options: { ours: {}, carried: { region: 'north' } } },
    { absentOptions: ['region'] },
  ],
])('plans a hand-back where %s', (_case, facts, plan) =>
  expect(planHandBack({ ...untouched, ...facts })).toEqual({ ...asItWas, ...plan }),
)
