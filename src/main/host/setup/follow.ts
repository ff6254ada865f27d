// How the parts that plugins and servers have in common follow a file.

import { msg } from '#shared/i18n/translatable.ts'
import { type Rights, widensRights } from '#shared/rights.ts'
import { sorted } from './format.ts'
import type { Step } from './step.ts'

export function followEnabled(
  step: Step<unknown>,
  have: { enabled?: boolean },
  want: { enabled?: boolean },
): void {
  const enabled = want.enabled !== false
  if (enabled !== (have.enabled !== false))
    step.change('enabled', enabled, enabled ? msg('Enable it.') : msg('Disable it.'))
}

/** Returns what is off afterwards. */
export function followSwitches(
  step: Step<unknown>,
  aspect: string,
  have: string[] | undefined,
  want: string[] | undefined,
  isOff: (list: string[] | undefined, item: string) => boolean,
): string[] {
  const listOf = (items: string[]): { list: string } => ({
    list: items.map((item) => `\`${item}\``).join(', '),
  })
  const goingOff = sorted(want).filter((item) => !isOff(have, item))
  const onlyHere = sorted(have).filter((item) => !isOff(want, item))
  if (goingOff.length > 0) step.change(aspect, sorted(want), msg('Switch off {list}.', listOf(goingOff)))
  if (onlyHere.length === 0) return sorted(want)
  if (step.cameFromFile(aspect, sorted(have))) {
    step.change(aspect, sorted(want), msg('Switch on {list}.', listOf(onlyHere)))
    return sorted(want)
  }
  step.kept.push(msg('You have switched off {list}.', listOf(onlyHere)))
  return sorted([...(want ?? []), ...onlyHere])
}

export function followRights(
  step: Step<unknown>,
  have: Rights | undefined,
  want: Rights | undefined,
): Rights | undefined {
  const inOrder = (rights: Rights | undefined): Rights | undefined =>
    rights && {
      read: sorted(rights.read),
      write: sorted(rights.write),
      hosts: sorted(rights.hosts),
      steer: rights.steer,
    }
  const [before, after] = [inOrder(have), inOrder(want)]
  const stands = step.follow({
    aspect: 'rights',
    have: before,
    want: after,
    overrules: widensRights(have, want),
    change: !have
      ? msg('Put it in a sandbox.')
      : want
        ? msg('Change its rights.')
        : msg('Take it out of its sandbox.'),
    kept: msg('Its sandbox here allows less than the file asks for.'),
  })
  return stands === before ? have : want
}
