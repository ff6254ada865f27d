import { CircleCheck, FolderOpen, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import type { ProjectStatus } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { t } from '../i18n/translate.ts'
import { ProfileSection } from '../profiles/profile-select.tsx'
import { saveSetup } from '../setup/setup-notice.tsx'
import { openDialog } from '../shell/dialogs.ts'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { type Look, Status } from '../widgets/status.tsx'
import { Code, Prose } from '../widgets/text.tsx'
import { chooseProject, folderName, projectNeedsReview } from './project.tsx'

type Server = ProjectStatus['servers'][number]

const reviewLooks: Record<Server['review'], Look> = {
  approved: { tone: 'good', icon: CircleCheck, label: 'Approved' },
  new: { tone: 'warn', icon: TriangleAlert, label: 'New' },
  changed: { tone: 'warn', icon: TriangleAlert, label: 'Changed' },
}

/** Long enough that a click meant for the commands before a change cannot approve those after it. */
const pauseAfterChangeMs = 1000

export function showProjectDialog(project: ProjectStatus): void {
  showDialog((close) => <ProjectDialog opened={project} onClose={close} />)
}

/** It follows the files, and marks what has changed since it was opened. Only what it shows can be approved. */
function ProjectDialog({ opened, onClose }: { opened: ProjectStatus } & Closable): ReactNode {
  const project = useHost(({ workspace }) =>
    workspace.project?.folder === opened.folder ? workspace.project : opened,
  )
  const { folder, root, trusted, servers, problems = [] } = project
  const { projectTop, setupFile } = useHost(({ workspace }) => workspace)
  const task = useTask('project.trust')
  const commands = commandsOf(project)
  const [settled, setSettled] = useState(commands)
  const settle = useEffectEvent(() => {
    setSettled(commands)
    task.reset()
  })
  useEffect(() => {
    if (settled === commands) return undefined
    const timer = setTimeout(settle, pauseAfterChangeMs)
    return () => clearTimeout(timer)
  }, [settled, commands])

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
      notice={
        commands !== commandsOf(opened) && !task.problem ? (
          <Notice
            tone="warn"
            message={t('The commands changed while this was open.')}
            hint={t('They are shown as they are now.')}
          />
        ) : (
          <ProblemNotice problem={task.problem} />
        )
      }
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
            <Button
              variant="primary"
              busy={task.running || settled !== commands}
              onClick={() => void trust()}
            >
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
        {problems.map((problem) => (
          <ProblemNotice key={problem.message} problem={problem} />
        ))}
        {servers.length + problems.length === 0 && (
          <p className="text-muted">{t('This project defines no servers.')}</p>
        )}
        <ul className="space-y-2">
          {servers.map((server) => (
            <ProjectServer
              key={`${server.file} ${server.name}`}
              server={server}
              atOpening={opened.servers.find(
                ({ name, file }) => name === server.name && file === server.file,
              )}
            />
          ))}
        </ul>
      </Section>
      {projectTop !== undefined && (
        <ProfileSection place={{ project: projectTop }} name={folderName(projectTop)} />
      )}
      <Section title={t('Set-up file')}>
        <div className="flex gap-2">
          {setupFile && <Button onClick={() => openDialog('setup')}>{t('See what it asks for…')}</Button>}
          <Button onClick={() => void saveSetup()}>{t('Save my set-up here')}</Button>
        </div>
      </Section>
    </Dialog>
  )
}

function commandsOf({ servers }: ProjectStatus): string {
  return servers.map(({ fingerprint }) => fingerprint).join()
}

function ProjectServer({ server, atOpening }: { server: Server; atOpening: Server | undefined }): ReactNode {
  const { name, file, runs, fingerprint, review, overriddenBy, overrides } = server
  const justChanged =
    review !== 'approved' && atOpening !== undefined && atOpening.fingerprint !== fingerprint
  const was = justChanged ? atOpening.runs : server.was
  return (
    <li className="space-y-1 rounded-lg border p-3">
      <div className="flex justify-between gap-3">
        <span className="font-semibold wrap-anywhere">{visible(name)}</span>
        <Status {...reviewLooks[justChanged ? 'changed' : review]} className="shrink-0" />
      </div>
      <Code text={runs} className="block" />
      {was !== undefined && was !== runs && (
        <p className="text-xs text-muted">
          {t('Before:')} <Code text={was} />
        </p>
      )}
      <p className="text-xs wrap-anywhere text-muted">{visible(file)}</p>
      {overriddenBy && (
        <Prose
          className="block text-warn"
          text={t('It will not run: the server of this name in `{file}` wins.', { file: overriddenBy.file })}
        />
      )}
      {overrides.map((loser) => (
        <Prose
          key={loser.file}
          className="block"
          text={t('In this project it wins over the server of this name in `{file}`.', { file: loser.file })}
        />
      ))}
    </li>
  )
}
