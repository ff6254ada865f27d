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

export function HeldNote({ by }: { by: 'scripts' | 'document' | undefined }): ReactNode {
  return (
    by && (
      <p className="text-xs text-muted">
        {by === 'scripts'
          ? t('Off because scripts are off.')
          : t('Off because the document that holds it is off.')}
      </p>
    )
  )
}
