import type { ProjectStatus } from '#shared/servers.ts'
import { canApply } from '#shared/setup.ts'
import { act, call } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { openDialog } from '../shell/dialogs.ts'
import { pickFolder } from '../widgets/folder-button.tsx'

export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}

export function projectNeedsReview({ trusted, servers }: ProjectStatus): boolean {
  return servers.some(({ review }) => !trusted || review !== 'approved')
}

/** Shows the open project, or asks for one if there is none. */
export function showProject(): void {
  const { project } = useHost.getState().workspace
  if (project) review(project)
  else void chooseProject()
}

function review(project: ProjectStatus): void {
  void import('./project-dialog.tsx').then(({ showProjectDialog }) => showProjectDialog(project))
}

export async function chooseProject(): Promise<void> {
  const folder = await pickFolder()
  if (!folder || !(await act('project.open', { folder })).ok) return
  // The event that announces it may still be waiting in its batch.
  const snapshot = await call('host.snapshot', {})
  const { project, setupFile } = snapshot.ok ? snapshot.value.workspace : {}
  if (project && (projectNeedsReview(project) || project.problems?.length)) return review(project)
  const asked = setupFile && (await call('setup.check', {}))
  if (asked && (!asked.ok || asked.value.differences.some(canApply))) openDialog('setup')
}
