import type { ReactNode } from 'react'
import type { Component } from '#shared/components.ts'
import { t } from '../i18n/translate.ts'
import { kindLooks } from '../plugins/kinds.ts'
import { Switch } from '../widgets/switch.tsx'
import type { Choices } from './choices.ts'

interface ComponentSwitchProps {
  component: Component
  on: boolean
  /** It needs something that is off. */
  held: boolean
  choices: Choices
}

export function ComponentSwitch({
  component: { kind, id, name },
  on,
  held,
  choices,
}: ComponentSwitchProps): ReactNode {
  return (
    <Switch
      label={t('Allow {kind}: {name}', { kind: t(kindLooks[kind].title), name })}
      checked={on && !held}
      disabled={held}
      onChange={(wanted) => choices.choose({ kind, id, on: wanted })}
    />
  )
}

const heldNotes = {
  scripts: 'Off because scripts are off.',
  document: 'Off because the document that holds it is off.',
  sandbox: 'Off because it would act outside the sandbox.',
} as const

export function HeldNote({ by }: { by: keyof typeof heldNotes | undefined }): ReactNode {
  return by && <p className="text-xs text-muted">{t(heldNotes[by])}</p>
}
