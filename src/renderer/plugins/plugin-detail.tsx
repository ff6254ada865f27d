import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PluginStatus } from '#shared/plugins.ts'
import { isOurs } from '#shared/updates.ts'
import { CostLine } from '../costs/cost-line.tsx'
import { listOf, sayReason, sayWarnings, t } from '../i18n/translate.ts'
import { goTo } from '../shell/navigation.ts'
import { isRefused } from '../trust/access.ts'
import { Button } from '../widgets/button.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { Notice, Warnings } from '../widgets/notice.tsx'
import { Facts } from '../widgets/section.tsx'
import { Status } from '../widgets/status.tsx'
import { Adopt } from './adopt.tsx'
import { FilesButton } from './files-dialog.tsx'
import { describeComponents } from './kinds.ts'
import { focusUnsetOption, Options } from './options.tsx'
import { Provenance } from './provenance.tsx'
import { Readiness } from './readiness.tsx'
import { Conflicts, AgentBehaviour, standingOf } from './standing.tsx'
import { confirmUninstall, UpdateNotice, Versions } from './versions.tsx'

export function PluginDetail({ plugin }: { plugin: PluginStatus }): ReactNode {
  const { id, name, version, description, gates } = plugin
  const ours = isOurs(plugin)
  const unset = plugin.options.filter(({ required, isSet }) => required && !isSet)

  return (
    <Detail
      title={name}
      tag={version}
      description={description}
      actions={
        <>
          <Button onClick={() => goTo('trust', id)}>{t('Permissions')}</Button>
          {ours && (
            <Button
              variant="danger"
              icon={Trash2}
              className="ml-auto"
              onClick={() => confirmUninstall(plugin)}
            >
              {t('Uninstall…')}
            </Button>
          )}
        </>
      }
    >
      <DetailBody>
        {isRefused(plugin) && <Notice tone="bad" message={sayReason(gates.source)} />}
        <UpdateNotice plugin={plugin} />
        {unset.length > 0 && (
          <Notice
            tone="warn"
            message={t('Set a value for {list}.', { list: listOf(unset.map(({ title }) => title)) })}
          >
            <Button small onClick={focusUnsetOption}>
              {t('Set up')}
            </Button>
          </Notice>
        )}
        <Conflicts plugin={plugin} />
        <Facts
          facts={{
            State: <Status {...standingOf(plugin)} />,
            Holds: describeComponents(plugin.components) || t('Nothing that an agent loads'),
            Files: <FilesButton small plugin={plugin} />,
          }}
        />
        <CostLine of="plugins" id={id} />
        <Warnings warnings={sayWarnings(plugin)} />
        <Readiness plugin={plugin} />
        <AgentBehaviour plugin={plugin} />
        <Adopt plugin={plugin} />
        {plugin.options.length > 0 && <Options plugin={plugin} />}
        {ours && <Versions plugin={plugin} />}
        <Provenance plugin={plugin} />
      </DetailBody>
    </Detail>
  )
}
