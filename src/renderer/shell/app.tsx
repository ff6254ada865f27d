import { type ComponentType, lazy, type ReactNode, Suspense, useDeferredValue } from 'react'
import { mirrorHost, useHost } from '../host/mirror.ts'
import { useLanguage } from '../i18n/language.ts'
import { ServersScreen } from '../servers/servers-screen.tsx'
import { SetupNotice } from '../setup/setup-notice.tsx'
import { Dialogs } from '../widgets/dialog.tsx'
import { Failed, Loading } from '../widgets/loaded.tsx'
import { Toasts } from '../widgets/toasts.tsx'
import { useBundleDrop } from './bundle-drop.ts'
import { ErrorBoundary } from './error-boundary.tsx'
import { FileProblems } from './file-problems.tsx'
import { GrantNotices } from './grant-notices.tsx'
import { type ScreenId, useNavigation } from './navigation.ts'
import { Sidebar } from './sidebar.tsx'

const views: Record<ScreenId, ComponentType> = {
  servers: ServersScreen,
  tools: lazy(async () => ({ default: (await import('../tools/tools-screen.tsx')).ToolsScreen })),
  marketplace: lazy(async () => ({
    default: (await import('../marketplace/marketplace-screen.tsx')).MarketplaceScreen,
  })),
  plugins: lazy(async () => ({ default: (await import('../plugins/plugins-screen.tsx')).PluginsScreen })),
  trust: lazy(async () => ({ default: (await import('../trust/trust-screen.tsx')).TrustScreen })),
  agents: lazy(async () => ({ default: (await import('../agents/agents-screen.tsx')).AgentsScreen })),
  activity: lazy(async () => ({ default: (await import('../activity/activity-screen.tsx')).ActivityScreen })),
  settings: lazy(async () => ({ default: (await import('../settings/settings-screen.tsx')).SettingsScreen })),
}

const WaitingCallDialog = lazy(async () => ({
  default: (await import('../tools/waiting-call.tsx')).WaitingCallDialog,
}))

export function App(): ReactNode {
  // Drawing this again draws every phrase in the new language. A memoised component has to listen for itself.
  useLanguage()
  useBundleDrop()
  return (
    <div className="flex h-screen">
      <Sidebar />
      <main className="flex min-w-0 flex-1 flex-col">
        <FileProblems />
        <GrantNotices />
        <SetupNotice />
        <Suspense>
          <CurrentScreen />
        </Suspense>
      </main>
      <Dialogs />
      <WaitingCalls />
      <Toasts />
    </div>
  )
}

function WaitingCalls(): ReactNode {
  const [call, ...others] = useHost(({ waitingCalls }) => waitingCalls)
  return <Suspense>{call && <WaitingCallDialog key={call.id} call={call} more={others.length} />}</Suspense>
}

function CurrentScreen(): ReactNode {
  // The last screen stays while the code of the next one loads.
  const screen = useDeferredValue(useNavigation((state) => state.screen))
  // Only a list of servers is of use before the plugins have been read.
  const loaded = useHost(
    ({ loaded: hasSnapshot, workspace, servers }) =>
      hasSnapshot && (!workspace.pluginsPending || (screen === 'servers' && servers.length > 0)),
  )
  const problem = useHost((state) => state.problem)
  const View = views[screen]

  if (loaded) {
    return (
      <ErrorBoundary key={screen}>
        <View />
      </ErrorBoundary>
    )
  }
  return (
    <div className="m-auto max-w-md">
      {problem ? <Failed problem={problem} onRetry={() => void mirrorHost()} /> : <Loading />}
    </div>
  )
}
