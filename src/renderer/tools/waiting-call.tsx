import { type ReactNode, useEffect, useState } from 'react'
import { visible } from '#shared/text.ts'
import type { CallAnswer, WaitingCall } from '#shared/tool-policy.ts'
import { agentLabel } from '../activity/looks.ts'
import { act } from '../host/bridge.ts'
import { sentences, t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { Dialog } from '../widgets/dialog.tsx'
import { Facts } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'
import { timeOfDay } from '../widgets/time.ts'

/** It appears unasked, so a click that was meant for what lay there before must not allow a call. */
const armedAfterMs = 600

export function WaitingCallDialog({ call, more }: { call: WaitingCall; more: number }): ReactNode {
  const { id, agent, project, tool, input, until } = call
  const answer = (given: CallAnswer): void => void act('desktop.answerCall', { id, answer: given })
  const [armed, setArmed] = useState(false)
  useEffect(() => {
    const timer = setTimeout(setArmed, armedAfterMs, true)
    return () => clearTimeout(timer)
  }, [])

  return (
    <Dialog
      title={t('Allow this call of {tool}?', { tool })}
      description={sentences(
        t('With no answer by {time}, it is refused.', { time: timeOfDay(until) }),
        more > 0 && t('{count} more [waits|wait].', { count: more }),
      )}
      onClose={() => answer('no')}
      actions={
        <>
          <Button className="mr-auto" onClick={() => answer('no')}>
            {t('Refuse')}
          </Button>
          <Button disabled={!armed} onClick={() => answer('always')}>
            {t('Always')}
          </Button>
          <Button disabled={!armed} onClick={() => answer('connection')}>
            {t('For this connection')}
          </Button>
          <Button variant="primary" disabled={!armed} onClick={() => answer('once')}>
            {t('Allow once')}
          </Button>
        </>
      }
    >
      <Facts
        facts={{
          Agent: visible(agentLabel(agent)),
          Project: project && <Code text={project} />,
          Tool: <Code text={tool} />,
        }}
      />
      {/* Never cut short, since what is left out could be the harm. */}
      <pre
        aria-label={t('Arguments')}
        className="rounded-lg border bg-sunken p-3 font-mono text-xs whitespace-pre-wrap wrap-anywhere"
      >
        {visible(input)}
      </pre>
    </Dialog>
  )
}
