import { X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { pluginNameIn, type Profile } from '#shared/profiles.ts'
import { visible } from '#shared/text.ts'
import { CostLine } from '../costs/cost-line.tsx'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { TextInput } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { Section } from '../widgets/section.tsx'
import { Switch } from '../widgets/switch.tsx'
import { Code } from '../widgets/text.tsx'

/** A server or a plugin, and the items that may stand for it. The first is the one to add. */
interface Candidate {
  name: string
  items: [string, ...string[]]
}

const list = 'max-h-44 divide-y overflow-y-auto rounded-lg border empty:hidden'

export function ProfileItems({ profile }: { profile: Profile }): ReactNode {
  const [pattern, setPattern] = useState('')
  const servers = useHost((state) => state.servers)
    .filter(({ source }) => source.kind !== 'agent' && source.kind !== 'plugin')
    .map(({ id, name }): Candidate => ({ name, items: [`server:${id}`, `server:${name}`] }))
  const plugins = useHost(({ workspace }) => workspace.plugins).map(({ id, name }): Candidate => ({
    name,
    items: [`plugin:${id}`, `plugin:${pluginNameIn(id)}`],
  }))
  const switched = new Set([...servers, ...plugins].flatMap(({ items }) => items))
  const others = profile.items.filter((item) => !switched.has(item))

  async function addPattern(): Promise<void> {
    if ((await act('profiles.edit', { profile: profile.name, add: [`tool:${pattern.trim()}`] })).ok)
      setPattern('')
  }

  return (
    <>
      <Candidates title={t('Servers')} candidates={servers} profile={profile} />
      <Candidates title={t('Plugins')} candidates={plugins} profile={profile} />
      <Section title={t('Single tools')}>
        <Form className="flex gap-2" onSubmit={() => void addPattern()}>
          <TextInput
            aria-label={t('Pattern')}
            className="min-w-0 flex-1"
            placeholder="github__get_*"
            value={pattern}
            onChange={setPattern}
          />
          <Button type="submit" disabled={pattern.trim() === ''}>
            {t('Add')}
          </Button>
        </Form>
        <ul className={list}>
          {others.map((item) => (
            <li key={item} className="flex items-center gap-3 py-1 pr-2 pl-3">
              <Code text={item} className="min-w-0 flex-1" />
              <IconButton
                icon={X}
                label={t('Take out {item}', { item })}
                onClick={() => void act('profiles.edit', { profile: profile.name, drop: [item] })}
              />
            </li>
          ))}
        </ul>
      </Section>
      <CostLine of="profiles" id={profile.name} />
    </>
  )
}

function Candidates({
  title,
  candidates,
  profile,
}: {
  title: string
  candidates: Candidate[]
  profile: Profile
}): ReactNode {
  if (candidates.length === 0) return null
  return (
    <Section title={title}>
      <ul className={list}>
        {candidates.map(({ name, items }) => {
          const listed = profile.items.filter((item) => items.includes(item))
          return (
            <li key={items[0]} className="flex items-center gap-3 px-3 py-2">
              <span className="min-w-0 flex-1 truncate">{visible(name)}</span>
              <Switch
                label={t('{name} in {profile}', { name, profile: profile.name })}
                checked={listed.length > 0}
                onChange={(on) =>
                  void act('profiles.edit', {
                    profile: profile.name,
                    ...(on ? { add: [items[0]] } : { drop: listed }),
                  })
                }
              />
            </li>
          )
        })}
      </ul>
    </Section>
  )
}
