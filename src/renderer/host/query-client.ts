import { notifyManager, QueryClient } from '@tanstack/react-query'

// The default is a timer, during which a button that has started a task could be pressed again.
notifyManager.setScheduler(queueMicrotask)

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The host is on this computer, so it answers while the network is down.
      networkMode: 'always',
      // The host reports changes itself. Refetching on focus could swap the files under an open review.
      staleTime: Infinity,
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
      retry: false,
      // An input can hold a secret, such as a pasted config, so drop a query as soon as nothing shows it.
      gcTime: 0,
      // `useQuery` compares revisions by identity, which structural sharing would not preserve.
      structuralSharing: false,
    },
    // `useTask` removes its runs itself.
    mutations: { networkMode: 'always', gcTime: Infinity },
  },
})
