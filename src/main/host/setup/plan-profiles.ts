import { ownValue } from '#shared/collections.ts'
import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { decidingUse, type ProfilePlace } from '#shared/profile-uses.ts'
import { everyAgent, sorted, type UseEntry } from './format.ts'
import { type Sides, Step } from './step.ts'

export function planProfile(name: string, items: string[], { present, origins }: Sides): Step<string[]> {
  const step = new Step('profile', name, sorted(items), origins)
  const have = ownValue(present.setup.profiles, name)
  const describe = (list: string[]): string => list.join(', ') || '—'
  step.follow({
    aspect: 'items',
    have: have && sorted(have),
    want: step.target,
    overrules: have !== undefined,
    change:
      items.length > 0
        ? msg('Let it hold {list}.', { list: describe(step.target) })
        : msg('Let it hold nothing.'),
    kept: msg('Yours holds {list}.', { list: describe(have ?? []) }),
  })
  return step
}

export function nameOfUse({ agent, here }: UseEntry): string {
  return `${agent ?? everyAgent}${here ? ' (here)' : ''}`
}

export function planUses({ wanted, present, origins }: Sides): Step<UseEntry>[] {
  const stepOf = (use: UseEntry): Step<UseEntry> => new Step('use', nameOfUse(use), use, origins)
  const chosen = ({ profile: name }: UseEntry): Translatable =>
    msg('You have chosen the profile `{name}`.', { name })
  // A choice stays the user's own even if the file repeats it.
  const own = present.setup.use.filter((use) => !stepOf(use).cameFromFile('profile', use.profile))
  const asked = wanted.use.map((want) => {
    const step = stepOf(want)
    const have = present.setup.use.find((use) => nameOfUse(use) === step.name)
    if (have?.profile === want.profile) return step
    const displaced =
      own.find((use) => use === have || (use.profile !== want.profile && outranks(want, use))) ??
      present.outerUses.find((use) => want.here && use.profile !== want.profile && sharesAgent(want, use))
    if (displaced) step.kept.push(chosen(displaced))
    else step.change('profile', want.profile, msg('Use the profile `{name}`.', { name: want.profile }))
    return step
  })
  const overruling = own
    .filter((use) => !asked.some(({ name }) => name === nameOfUse(use)))
    .filter((use) => wanted.use.some((want) => want.profile !== use.profile && outranks(use, want)))
    .map((use) => {
      const step = stepOf(use)
      step.kept.push(chosen(use))
      return step
    })
  return [...asked, ...overruling]
}

function sharesAgent(a: UseEntry, b: UseEntry): boolean {
  return !a.agent || !b.agent || a.agent === b.agent
}

/** Whether some caller that has the profile of `old` would get that of `added` instead. */
function outranks(added: UseEntry, old: UseEntry): boolean {
  if (!sharesAgent(added, old)) return false
  const [ours, theirs] = [added, old].map(({ agent, here }): ProfilePlace => ({
    agent,
    project: here ? '.' : undefined,
  }))
  return decidingUse([theirs ?? {}, ours ?? {}], { agent: added.agent ?? old.agent, folder: '.' }) === ours
}
