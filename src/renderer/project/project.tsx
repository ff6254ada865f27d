import { CircleCheck, FolderOpen, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ProjectStatus } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { act, call } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { pickFolder } from '../widgets/folder-button.tsx'
import { ProblemNotice } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Code, Prose } from '../widgets/text.tsx'

const reviewLooks: Record<ProjectStatus['servers'][number]['review'], Look> = {
  approved: { tone: 'good', icon: CircleCheck, label: 'Approved' },
  new: { tone: 'warn', icon: TriangleAlert, label: 'New' },
  changed: { tone: 'warn', icon: TriangleAlert, label: 'Changed' },
}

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
  showDialog((close) => <ProjectDialog project={project} onClose={close} />)
}

async function chooseProject(): Promise<void> {
  const folder = await pickFolder()
  if (!folder || !(await act('project.open', { folder })).ok) return
  // The event that announces it may still be waiting in its batch.
  const snapshot = await call('host.snapshot', {})
  const project = snapshot.ok ? snapshot.value.workspace.project : undefined
  if (project && projectNeedsReview(project)) review(project)
}

/** `project` is as it was when the dialog opened, so only the commands that were shown can be approved. */
function ProjectDialog({ project, onClose }: { project: ProjectStatus } & Closable): ReactNode {
  const { folder, root, trusted, servers } = project
  const task = useTask('project.trust')

  async function trust(): Promise<void> {
    if ((await task.run({ root, fingerprints: servers.map(({ fingerprint }) => fingerprint) })).ok) onClose()
  }

  function leaveFor(work: () => Promise<unknown>): void {
    onClose()
    void work()
  }

  return (
    <Dialog
      title={t('Project: {name}', { name: folderName(folder) })}
      description={t(
        'A project’s servers start only in a folder that you trust, and run with your rights. A new or changed command waits for another look.',
      )}
      onClose={onClose}
      notice={<ProblemNotice problem={task.problem} />}
      actions={
        <>
          <Button icon={FolderOpen} onClick={() => leaveFor(chooseProject)}>
            {t('Open another…')}
          </Button>
          <Button className="mr-auto" onClick={() => leaveFor(() => act('project.open', { folder: null }))}>
            {t('Close project')}
          </Button>
          {trusted && (
            <Button variant="danger" onClick={() => leaveFor(() => act('project.untrust', {}))}>
              {t('Revoke trust')}
            </Button>
          )}
          {(!trusted || projectNeedsReview(project)) && (
            <Button variant="primary" busy={task.running} onClick={() => void trust()}>
              {trusted ? t('Approve') : t('Trust this folder')}
            </Button>
          )}
        </>
      }
    >
      <Facts
        facts={{
          Folder: <Code text={folder} />,
          Repository: root !== folder && <Code text={root} />,
          Trust: trusted ? t('Granted') : t('Not granted'),
        }}
      />
      <Section title={t('Its servers')}>
        {servers.length === 0 && <p className="text-muted">{t('This project defines no servers.')}</p>}
        <ul className="space-y-2">
          {servers.map(({ name, file, runs, review: state, overriddenBy, overrides }) => (
            <li key={`${file} ${name}`} className="space-y-1 rounded-lg border p-3">
              <div className="flex justify-between gap-3">
                <span className="font-semibold wrap-anywhere">{visible(name)}</span>
                <Status {...reviewLooks[state]} className="shrink-0" />
              </div>
              <Code text={runs} className="block" />
              <p className="text-xs wrap-anywhere text-muted">{visible(file)}</p>
              {overriddenBy && (
                <Prose
                  className="block text-warn"
                  text={t('It will not run: the server of this name in `{file}` wins.', {
                    file: overriddenBy.file,
                  })}
                />
              )}
              {overrides.map((loser) => (
                <Prose
                  key={loser.file}
                  className="block"
                  text={t('In this project it wins over the server of this name in `{file}`.', {
                    file: loser.file,
                  })}
                />
              ))}
            </li>
          ))}
        </ul>
      </Section>
    </Dialog>
  )
}
