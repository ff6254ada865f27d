import { type Component, type Exception, kindNouns, kinds, type SwitchChange } from '#shared/components.ts'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'

/** The switch that a person means by `KIND[:NAME]`. A name that matches nothing would leave running what they believe is off. */
export function findSwitch(
  plugin: string,
  components: readonly Component[],
  { kind, name }: Exception,
): Omit<SwitchChange, 'on'> {
  if (name === undefined) return { kind }
  if (kind === 'scripts') throw scriptsShareOneSwitch()
  const ofKind = components.filter((component) => component.kind === kind)
  const found = ofKind.find((component) => component.name === name)
  if (found) return { kind, id: found.id }
  throw new GatehouseError(
    'usage',
    msg('`{plugin}` has no {kind} named `{name}`.', { plugin, kind: msg(kindNouns[kind]), name }),
    ofKind.length > 0
      ? msg('It has {list}.', { list: ofKind.map((component) => component.name).join(', ') })
      : undefined,
  )
}

/** The changes after which exactly these are off. Under a kind that is among them, each switch is left as it is. */
export function onlyOff(
  components: readonly Component[],
  off: readonly Omit<SwitchChange, 'on'>[],
): SwitchChange[] {
  const kindsOn = kinds.filter(
    (kind) => !off.some((target) => target.kind === kind && target.id === undefined),
  )
  return [
    ...kindsOn.map((kind) => ({ kind, on: true })),
    ...components
      .filter(({ kind }) => kind !== 'scripts' && kindsOn.includes(kind))
      .map(({ kind, id }) => ({ kind, id, on: true })),
    ...off.map((target) => ({ ...target, on: false })),
  ]
}

/** Refuses a change that was meant for a component which the plugin no longer has. */
export function checkChanges(
  plugin: string,
  components: readonly Component[],
  changes: readonly SwitchChange[],
): void {
  const present = new Set(components.map(({ kind, id }) => `${kind} ${id}`))
  for (const { kind, id } of changes) {
    if (id === undefined) continue
    if (kind === 'scripts') throw scriptsShareOneSwitch()
    if (present.has(`${kind} ${id}`)) continue
    throw new GatehouseError(
      'conflict',
      msg('That {kind} of `{plugin}` changed after it was shown.', { kind: msg(kindNouns[kind]), plugin }),
      'Look at the plugin again.',
    )
  }
}

function scriptsShareOneSwitch(): GatehouseError {
  return new GatehouseError(
    'usage',
    'Scripts can only be switched off together, since one may call another.',
    'Use `scripts` without a name.',
  )
}
