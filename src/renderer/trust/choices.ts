import { useState } from 'react'
import type { Kind, SwitchChange } from '#shared/components.ts'
import type { PluginStatus } from '#shared/plugins.ts'

export interface Choices {
  /** Switches that were flipped and are not saved yet. */
  changes: SwitchChange[]
  choose: (change: SwitchChange) => void
}

/** Switches flipped in a dialog. They are saved with its consent, and dropped with the dialog. */
export function useChoices(): Choices {
  return choicesOf(...useState<SwitchChange[]>([]))
}

export function choicesOf(changes: SwitchChange[], setChanges: (changes: SwitchChange[]) => void): Choices {
  return {
    changes,
    choose: (change) => setChanges([...changes.filter((other) => !isFor(other, change)), change]),
  }
}

function isFor(change: SwitchChange, { kind, id }: { kind: Kind; id?: string }): boolean {
  return change.kind === kind && change.id === id
}

export function isOn(standing: SwitchChange, { changes }: Choices): boolean {
  return (changes.find((change) => isFor(change, standing)) ?? standing).on
}

export function scriptsAreOn({ except }: PluginStatus, choices: Choices): boolean {
  return isOn({ kind: 'scripts', on: !except.some(({ kind }) => kind === 'scripts') }, choices)
}

/** After a second look, a choice may be for a component that has gone. */
export function changesFor({ components }: PluginStatus, { changes }: Choices): SwitchChange[] {
  return changes.filter(({ id }) => !id || components.some((each) => each.id === id))
}
