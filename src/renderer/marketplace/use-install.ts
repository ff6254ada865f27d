import { useEffect } from 'react'
import { create } from 'zustand'
import type { Input } from '#shared/contract.ts'
import type { Listing } from '#shared/marketplaces.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { useHost } from '../host/mirror.ts'
import { type Task, useTask } from '../host/use-task.ts'
import { offerReview } from '../trust/offer-review.tsx'

interface Install {
  installed: PluginStatus | undefined
  task: Task<'plugins.install'>
  install: () => void
}

/** By listing, the digest of the contents that are on the screen. */
const useShownDigests = create<Record<string, string | undefined>>(() => ({}))

/** While the caller is on the screen, installing the listing gets these files or none. */
export function useShownDigest({ id }: Listing, digest: string): void {
  useEffect(() => {
    useShownDigests.setState({ [id]: digest })
    return () => useShownDigests.setState({ [id]: undefined })
  }, [id, digest])
}

export function installInput({ id }: Pick<Listing, 'id'>): Input<'plugins.install'> {
  return { plugin: id, digest: useShownDigests.getState()[id] }
}

export function useInstall({ id }: Listing): Install {
  const installed = useHost(({ workspace }) => workspace.plugins.find((plugin) => plugin.id === id))
  const task = useTask('plugins.install', id)
  return {
    installed,
    task,
    install: () =>
      void task.run(installInput({ id })).then((outcome) => outcome.ok && offerReview([outcome.value])),
  }
}
