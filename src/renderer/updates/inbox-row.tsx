import type { ReactNode } from 'react'
import type { SwitchChange } from '#shared/components.ts'
import { visible } from '#shared/text.ts'
import type { WaitingUpdate } from '#shared/updates.ts'
import { t } from '../i18n/translate.ts'
import { versionOf } from '../plugins/provenance.tsx'
import { UpdateReview } from '../plugins/update-review.tsx'
import { PackageUpdateReview, ScriptsSwitch } from '../servers/package-update.tsx'
import { choicesOf } from '../trust/choices.ts'
import { Checkbox } from '../widgets/checkbox.tsx'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Badge } from '../widgets/status.tsx'

/** What the user has chosen for one update, until it is accepted. */
export interface Decision {
  ticked: boolean
  switches: SwitchChange[]
  allowScripts: boolean
}

export const undecided: Decision = { ticked: false, switches: [], allowScripts: false }

interface InboxRowProps {
  waiting: WaitingUpdate
  defaultOpen: boolean
  decision: Decision
  onDecide: (change: Partial<Decision>) => void
}

export function InboxRow({ waiting, defaultOpen, decision, onDecide }: InboxRowProps): ReactNode {
  const { id, kind, status, update } = waiting
  const from = versionOf({
    version: status.version,
    commit: kind === 'plugin' ? status.provenance?.commit : undefined,
  })
  const summary = (
    <span className="flex flex-1 flex-wrap items-center gap-x-2">
      <span className="wrap-anywhere">{visible(id)}</span>
      <Badge label={t(kind === 'plugin' ? 'Plugin' : 'Server')} />
      <span className="ml-auto font-normal text-muted">
        {visible(t('From {from} to {to}.', { from, to: versionOf(update) }))}
      </span>
    </span>
  )
  return (
    <li className="flex items-start gap-2 rounded-lg border px-3 py-1">
      <Checkbox
        className="mt-1.75"
        label={t('Select {name}', { name: id })}
        checked={decision.ticked}
        onChange={(ticked) => onDecide({ ticked })}
      />
      <div className="min-w-0 flex-1">
        <Disclosure summary={summary} defaultOpen={defaultOpen}>
          {kind === 'plugin' ? (
            <UpdateReview
              plugin={status}
              update={update}
              choices={choicesOf(decision.switches, (switches) => onDecide({ switches }))}
            />
          ) : (
            <>
              <PackageUpdateReview status={status} />
              {update.scripts.length > 0 && (
                <ScriptsSwitch
                  checked={decision.allowScripts}
                  onChange={(allowScripts) => onDecide({ allowScripts })}
                />
              )}
            </>
          )}
        </Disclosure>
      </div>
    </li>
  )
}
