import { useState } from 'react'
import type { Input } from '#shared/contract.ts'
import { noRights, type Rights } from '#shared/rights.ts'
import { useQuery } from '../host/use-query.ts'

export type Holder = Input<'sandbox.setRights'>['holder']

export interface RightsDraft {
  sandboxed: boolean
  /** Those of the sandbox, which are kept while full rights are tried. Absent until the proposal has come. */
  rights: Rights | undefined
  /** As commands take it. */
  chosen: Rights | null | undefined
  setSandboxed: (sandboxed: boolean) => void
  setRights: (rights: Rights) => void
}

/** Rights that are being chosen. They start sandboxed: as they are, or else as the definitions suggest. */
export function useRightsDraft(holder: Holder, current: Rights | undefined): RightsDraft {
  const { outcome } = useQuery('sandbox.propose', current ? undefined : { holder })
  const [sandboxed, setSandboxed] = useState(true)
  const [edited, setRights] = useState(current)
  const rights = edited ?? (outcome && (outcome.ok ? outcome.value : noRights))
  return { sandboxed, rights, chosen: sandboxed ? rights : null, setSandboxed, setRights }
}
