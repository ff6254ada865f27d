import { Ban, Check } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { act } from '../host/bridge.ts'
import { type Label, sayReason, sayWarnings, t } from '../i18n/translate.ts'
import { FilesButton } from '../plugins/files-dialog.tsx'
import { Provenance } from '../plugins/provenance.tsx'
import { Conflicts, AgentBehaviour } from '../plugins/standing.tsx'
import { UpdateNotice } from '../plugins/versions.tsx'
import { hasProcesses } from '../rights/looks.ts'
import { pluginSubject, RightsSection } from '../rights/section.tsx'
import { Button } from '../widgets/button.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import { Prose } from '../widgets/text.tsx'
import { isRefused } from './access.ts'
import { ChangedFiles } from './changed-files.tsx'
import type { Choices } from './choices.ts'
import { Permissions } from './permissions.tsx'
import { showReview } from './review-dialog.tsx'

export function TrustDetail({ plugin }: { plugin: PluginStatus }): ReactNode {
  const { id, name, version, description, trusted, gates } = plugin
  const choices: Choices = {
    changes: [],
    choose: (change) => void act('plugins.switch', { plugin: id, digest: plugin.digest, ...change }),
  }

  return (
    <Detail
      title={name}
      tag={version}
      description={description}
      actions={
        <>
          <FilesButton plugin={plugin} />
          {trusted ? (
            <Button
              variant="danger"
              className="flex-1"
              onClick={() => void act('plugins.revoke', { plugin: id })}
            >
              {t('Revoke trust')}
            </Button>
          ) : (
            <Button
              variant="primary"
              className="flex-1"
              disabled={isRefused(plugin)}
              onClick={() => showReview(plugin)}
            >
              {t('Review and trust')}
            </Button>
          )}
        </>
      }
    >
      <DetailBody>
        <Gates gates={gates} />
        {trusted && hasProcesses(plugin) && <RightsSection subject={pluginSubject(plugin)} />}
        <Conflicts plugin={plugin} />
        <UpdateNotice plugin={plugin} />
        <ChangedFiles changes={plugin.changes} />
        <AgentBehaviour plugin={plugin} />
        <Warnings warnings={sayWarnings(plugin)} />
        {!isRefused(plugin) && (
          <Permissions plugin={plugin} choices={choices} sandboxed={plugin.rights !== undefined} />
        )}
        <Provenance plugin={plugin} />
      </DetailBody>
    </Detail>
  )
}

function Gates({ gates: { source, enabled, trust } }: Pick<PluginStatus, 'gates'>): ReactNode {
  return (
    <Section title={t('Three gates')}>
      <dl className="grid grid-cols-[4.75rem_minmax(0,1fr)] gap-x-2 gap-y-1.5">
        {Object.entries({ Source: source, Enabled: enabled, Trust: trust }).map(
          ([label, { open, ...reason }]) => (
            <Fragment key={label}>
              <dt className="font-semibold">
                <Status tone={open ? 'good' : 'bad'} icon={open ? Check : Ban} label={label as Label} />
                <span className="sr-only">{open ? t('Gate open') : t('Gate shut')}</span>
              </dt>
              <dd>
                <Prose text={sayReason(reason)} />
              </dd>
            </Fragment>
          ),
        )}
      </dl>
    </Section>
  )
}
