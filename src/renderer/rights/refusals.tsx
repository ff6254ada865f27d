import type { ReactNode } from 'react'
import {
  describeRight,
  includesRight,
  type Refusal,
  type Right,
  type Rights,
  usesProject,
} from '#shared/rights.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { say, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Notice } from '../widgets/notice.tsx'
import type { Holder } from './draft.ts'

export function useRefusals({ kind, id }: Holder): Refusal[] {
  const refusals = useHost(({ workspace }) => workspace.refusals)
  return refusals.filter(({ holder }) => holder.kind === kind && holder.id === id)
}

export function Refusals({ holder }: { holder: Holder }): ReactNode {
  return useRefusals(holder).map((refusal) => (
    <RefusalNotice key={`${refusal.access} ${refusal.target}`} refusal={refusal}>
      <Button small onClick={() => void act('sandbox.dismiss', { refusal })}>
        {t('Keep refusing')}
      </Button>
    </RefusalNotice>
  ))
}

/** Nothing once the right has been given, or its holder is gone. */
export function RefusalNotice({ refusal, children }: { refusal: Refusal; children?: ReactNode }): ReactNode {
  const { kind, id } = refusal.holder
  const rights = useHost(({ workspace, servers }) => {
    const holders = kind === 'plugin' ? workspace.plugins : servers
    return holders.find((each) => each.id === id)?.rights
  })
  if (!rights || includesRight(rights, refusal)) return null
  return (
    <Notice
      tone="warn"
      message={t('The sandbox refused: {right}', { right: say(describeRight(refusal)) })}
      hint={cautionFor(refusal, rights)}
    >
      <Button small onClick={() => void act('sandbox.allow', { refusal })}>
        {t('Allow')}
      </Button>
      {children}
    </Notice>
  )
}

function cautionFor({ access, target }: Right, rights: Rights): string | undefined {
  if (access === 'hosts') return undefined
  if (access === 'steer')
    return t('Its hooks may approve and rewrite the agent’s calls, which is a way out of the sandbox.')
  if (target.includes('/.')) return t('Hidden folders often hold keys, and any program can ask for one.')
  return target.startsWith('/') && usesProject(rights)
    ? t('A right to the project counts only in a folder that you trust.')
    : undefined
}
