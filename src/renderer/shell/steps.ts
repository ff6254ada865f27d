import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import type { StepName } from '../i18n/rewordings.ts'
import { showInstall } from '../plugins/install-dialog.tsx'
import { showProject } from '../project/project.tsx'
import { showToolChanges } from '../tools/changes-dialog.tsx'
import { closeDialogs } from '../widgets/dialog.tsx'
import { openDialog } from './dialogs.ts'
import { goTo, type ScreenId } from './navigation.ts'

/** What each button under an error does. A step without a subject gets an empty one. */
export const steps: Record<StepName, (subject: string) => unknown> = {
  'sign-in': (server) => act('servers.signIn', { server }),
  'enable-tool': (tool) => act('tools.setEnabled', { tool, enabled: true }),
  'disable-plugin': (plugin) => act('plugins.setEnabled', { plugin, enabled: false }),
  'show-file': (file) => act('desktop.showFile', { file }),
  'review-tools': showToolChanges,
  project: showProject,
  install: showInstall,
  sources: () => openDialog('sources'),
  'add-server': () => openDialog('add-server'),
  'other-client': () => leaveFor('agents', 'other'),
  servers: (id) => leaveFor('servers', id),
  tools: (id) => leaveFor('tools', id),
  marketplace: (id) => leaveFor('marketplace', id),
  plugins: (wanted) => leaveFor('plugins', pluginId(wanted)),
  trust: (wanted) => leaveFor('trust', pluginId(wanted)),
  agents: (id) => leaveFor('agents', id),
}

function leaveFor(screen: ScreenId, item: string | undefined): void {
  closeDialogs()
  goTo(screen, item || undefined)
}

function pluginId(wanted: string): string | undefined {
  return useHost.getState().workspace.plugins.find(({ id, name }) => id === wanted || name === wanted)?.id
}
