import { type ReactNode, useState } from 'react'
import { isSamePlace, type ProfilePlace } from '#shared/profile-uses.ts'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { useTask } from '../host/use-task.ts'
import { say, t } from '../i18n/translate.ts'
import { folderName } from '../project/project.tsx'
import { Button } from '../widgets/button.tsx'
import { type Closable, Dialog, showDialog } from '../widgets/dialog.tsx'
import { Select, TextInput } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { ProblemNotice, Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Setting, SettingsGroup } from '../widgets/setting.tsx'
import { ProfileItems } from './profile-items.tsx'
import { ProfileSelect } from './profile-select.tsx'

export function showProfiles(): void {
  showDialog((close) => <ProfilesDialog onClose={close} />)
}

function ProfilesDialog({ onClose }: Closable): ReactNode {
  const { profiles, uses } = useHost(({ workspace }) => workspace.profiles)
  const [wanted, setWanted] = useState('')
  const [name, setName] = useState('')
  const creating = useTask('profiles.create')
  const removing = useTask('profiles.remove')
  const shown = profiles.find((profile) => profile.name === wanted) ?? profiles[0]

  async function create(): Promise<void> {
    removing.reset()
    if (!(await creating.run({ profile: name.trim() })).ok) return
    setWanted(name.trim())
    setName('')
  }

  return (
    <Dialog
      size="large"
      title={t('Profiles')}
      description={t(
        'A profile narrows what an agent gets. It enables and trusts nothing. A project’s comes before an agent’s, and that before everyone’s.',
      )}
      onClose={onClose}
      notice={<ProblemNotice problem={removing.problem ?? creating.problem} />}
    >
      <div className="flex gap-2">
        {shown && (
          <>
            <Select
              aria-label={t('Profile')}
              choices={profiles.map((profile) => ({ value: profile.name, label: profile.name }))}
              value={shown.name}
              onChange={setWanted}
            />
            <Button variant="danger" onClick={() => void removing.run({ profile: shown.name })}>
              {t('Remove')}
            </Button>
          </>
        )}
        <Form className="ml-auto flex gap-2" onSubmit={() => void create()}>
          <TextInput
            aria-label={t('Name of a new profile')}
            placeholder={t('Name of a new profile')}
            value={name}
            onChange={setName}
          />
          <Button type="submit" disabled={name.trim() === ''}>
            {t('Create')}
          </Button>
        </Form>
      </div>
      {shown || uses.length > 0 ? (
        <div className="grid grid-cols-2 items-start gap-5">
          <div className="space-y-4">{shown && <ProfileItems key={shown.name} profile={shown} />}</div>
          <Places />
        </div>
      ) : (
        <p className="text-muted">{t('There is no profile yet, so every agent gets all that is enabled.')}</p>
      )}
    </Dialog>
  )
}

function Places(): ReactNode {
  const { agents, profiles, profileLimits, projectTop } = useHost(({ workspace }) => workspace)
  const usual: ProfilePlace[] = [
    {},
    ...agents.filter(({ connected }) => connected).map(({ id }) => ({ agent: id })),
    ...(projectTop === undefined ? [] : [{ project: projectTop }]),
  ]
  const others = profiles.uses.filter((use) => !usual.some((place) => isSamePlace(place, use)))
  return (
    <Section title={t('Who gets which')}>
      <SettingsGroup>
        {[...usual, ...others].map(({ agent, project }) => {
          const parts = [agents.find(({ id }) => id === agent)?.name ?? agent, project && folderName(project)]
          const name = visible(parts.filter(Boolean).join(' · ')) || t('Everyone')
          return (
            <Setting key={`${agent} ${project}`} label={name} help={project && t('Project')}>
              <ProfileSelect place={{ agent, project }} name={name} />
            </Setting>
          )
        })}
      </SettingsGroup>
      <Warnings warnings={profileLimits.map(({ text }) => say(text))} />
    </Section>
  )
}
