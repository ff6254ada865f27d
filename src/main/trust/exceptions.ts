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

/** The changes after which exactly these are off. */
export function onlyOff(off: readonly Omit<SwitchChange, 'on'>[]): SwitchChange[] {
  return [...kinds.map((kind) => ({ kind, on: true })), ...off.map((target) => ({ ...target, on: false }))]
}

/** Refuses a change that was meant for a component which the plugin no longer has. */
export function checkChanges(
  plugin: string,
  components: readonly Component[],
  changes: readonly SwitchChange[],
): void {
  for (const { kind, id } of changes) {
    if (id === undefined) continue
    if (kind === 'scripts') throw scriptsShareOneSwitch()
    if (components.some((component) => component.kind === kind && component.id === id)) continue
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
