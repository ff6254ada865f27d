import { QueryClientProvider } from '@tanstack/react-query'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { mirrorHost, useHost } from './host/mirror.ts'
import { queryClient } from './host/query-client.ts'
import { applyLanguage } from './i18n/language.ts'
import { App } from './shell/app.tsx'
import { followLink } from './shell/links.ts'
import { runShortcut } from './shell/shortcuts.ts'
import './styles.css'

void applyLanguage('system')
useHost.subscribe(({ loaded, workspace: { settings } }, before) => {
  if (settings.language !== before.workspace.settings.language) void applyLanguage(settings.language)
  // A link may name a server or open the palette, and both need the snapshot.
  if (loaded && !before.loaded) {
    followLink()
    window.addEventListener('hashchange', followLink)
  }
})
window.addEventListener('keydown', runShortcut)
void mirrorHost()

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
)
