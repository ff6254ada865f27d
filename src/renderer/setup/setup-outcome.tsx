import { type ReactNode, useState } from 'react'
import { type SetupDifference, type SetupNeed, setupNouns, type SetupResult } from '#shared/setup.ts'
import { visible } from '#shared/text.ts'
import { act } from '../host/bridge.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { SignInButton } from '../servers/account.tsx'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { TextField } from '../widgets/fields.tsx'
import { Form } from '../widgets/form.tsx'
import { Notice, ProblemNotice } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'

interface SetupOutcomeProps {
  result: SetupResult
  /** The review, whose failures were never tried. */
  refused: SetupDifference[]
  onLeave: () => void
}

/** What failed, and then what only the user can supply. */
export function SetupOutcome({ result: { failed, needs }, refused, onLeave }: SetupOutcomeProps): ReactNode {
  return (
    <>
      {[...refused, ...failed].map(
        ({ kind, name, problem }) =>
          problem && (
            <Section key={`${kind} ${name}`} title={`${t(setupNouns[kind])} · ${visible(name)}`}>
              <ProblemNotice problem={problem} />
            </Section>
          ),
      )}
      {needs.map((need) => {
        const key = `${need.need} ${need.id} ${need.key}`
        if (need.need === 'sign-in') return <SignIn key={key} id={need.id} />
        if (need.need !== 'scripts') return <Secret key={key} need={need} />
        const open = (): void => {
          onLeave()
          goTo('servers', need.id)
        }
        return (
          <Notice
            key={key}
            tone="warn"
            message={t('`{name}` has install scripts, which did not run.', { name: need.id })}
          >
            <Button small onClick={open}>
              {t('Show…')}
            </Button>
          </Notice>
        )
      })}
    </>
  )
}

function SignIn({ id }: { id: string }): ReactNode {
  const server = useHost(({ servers }) => servers.find((each) => each.id === id))
  return (
    server?.connection.state === 'needs-auth' && (
      <Notice tone="warn" message={t('`{name}` needs sign-in.', { name: server.name })}>
        <SignInButton server={server} />
      </Notice>
    )
  )
}

function Secret({ need: { need, id, key = '' } }: { need: SetupNeed }): ReactNode {
  const [value, setValue] = useState('')
  const [saved, setSaved] = useState(false)
  const label = t('{key} for {name}', { key, name: id })

  async function save(): Promise<void> {
    const outcome = await (need === 'option'
      ? act('plugins.configure', { plugin: id, values: { [key]: value } })
      : act('servers.setSecret', { server: id, name: key, value }))
    if (outcome.ok) setValue('')
    setSaved(outcome.ok)
  }

  if (saved) return <Notice tone="good" message={t('{label} is saved.', { label })} />
  return (
    <Form className="grid grid-cols-[1fr_auto] items-end gap-2" onSubmit={() => void save()}>
      <TextField label={label} type="password" autoComplete="off" value={value} onChange={setValue} />
      <Button type="submit" disabled={value === ''}>
        {t('Save')}
      </Button>
    </Form>
  )
}
