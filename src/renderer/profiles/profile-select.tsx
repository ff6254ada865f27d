import type { ReactNode } from 'react'
import { isSamePlace, type ProfilePlace } from '#shared/profile-uses.ts'
import { profileFor } from '#shared/profiles.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { say, t } from '../i18n/translate.ts'
import { openDialog } from '../shell/dialogs.ts'
import { Button } from '../widgets/button.tsx'
import { Select } from '../widgets/fields.tsx'
import { Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Prose } from '../widgets/text.tsx'

export function ProfileSelect({ place, name }: { place: ProfilePlace; name: string }): ReactNode {
  const { profiles, uses } = useHost(({ workspace }) => workspace.profiles)
  const chosen = uses.find((use) => isSamePlace(use, place))?.profile ?? ''
  // One that is chosen and missing has to show, since it lets nothing through.
  const names = new Set([...profiles.map((profile) => profile.name), chosen].filter(Boolean))
  return (
    <Select
      aria-label={t('Profile for {name}', { name })}
      choices={[
        { value: '', label: t('No profile') },
        ...[...names].map((value) => ({ value, label: value })),
      ]}
      value={chosen}
      onChange={(profile) => void act('profiles.use', { profile: profile || null, ...place })}
    />
  )
}

/** The profile of one agent or one project, and what comes of it. */
export function ProfileSection({ place, name }: { place: ProfilePlace; name: string }): ReactNode {
  const { profiles, profileLimits, project } = useHost(({ workspace }) => workspace)
  const own = profiles.uses.find((use) => isSamePlace(use, place))?.profile
  const inForce = profileFor(profiles, { agent: place.agent, folder: project?.folder })?.name
  const limits = profileLimits.filter(({ agent }) => agent === (place.agent ?? agent))
  return (
    <Section title={t('Profile')}>
      <div className="flex gap-2">
        {profiles.profiles.length + profiles.uses.length > 0 && <ProfileSelect place={place} name={name} />}
        <Button onClick={() => openDialog('profiles')}>{t('Edit profiles…')}</Button>
      </div>
      {inForce !== undefined && inForce !== own && (
        <Prose className="block text-xs text-muted" text={t('Here it gets `{name}`.', { name: inForce })} />
      )}
      <Warnings warnings={limits.map(({ text }) => say(text))} />
    </Section>
  )
}
