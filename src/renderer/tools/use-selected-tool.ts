import { useEffect } from 'react'
import { create } from 'zustand'
import type { Tool } from '#shared/tools.ts'
import { useHost } from '../host/mirror.ts'
import { useNavigation, useSelected } from '../shell/navigation.ts'

const useLastShown = create<{ tool?: Tool }>(() => ({}))

/** A server that stops takes its tools off the list. The one that is open stays, or its failure could not be shown. */
export function useSelectedTool(tools: readonly Tool[]): Tool | undefined {
  const listed = useSelected('tools', tools)
  const wanted = useNavigation(({ selected }) => selected.tools)
  const last = useLastShown(({ tool }) => tool)
  const expectedBack = useHost(({ servers, tools: now }) => {
    const server = servers.find(({ id }) => id === last?.server)
    // A status and its tools come in separate events, and the list is drawn later still.
    const dropped =
      server?.connection.state === 'ready' &&
      now.some((tool) => tool.server === server.id) &&
      !now.some(({ id }) => id === wanted)
    return server !== undefined && !dropped
  })
  useEffect(() => {
    if (listed) useLastShown.setState({ tool: listed })
  }, [listed])
  return listed ?? (expectedBack && last?.id === wanted ? last : undefined)
}
