import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Listing } from '#shared/marketplaces.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { sayField, t } from '../i18n/translate.ts'
import { goTo } from '../shell/navigation.ts'
import { showReview } from '../trust/review-dialog.tsx'
import { Button } from '../widgets/button.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { Link } from '../widgets/link.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Facts } from '../widgets/section.tsx'
import { TaskProgress } from '../widgets/task-progress.tsx'
import { Code } from '../widgets/text.tsx'
import { LocalContents, RemoteContents } from './contents.tsx'
import { useInstall } from './use-install.ts'

export function ListingDetail({ listing }: { listing: Listing }): ReactNode {
  const {
    name,
    version,
    description,
    marketplace,
    author,
    category,
    homepage,
    remote,
    installable,
    problem,
    translatable,
  } = listing
  const ref = useHost(
    ({ workspace }) => workspace.marketplaces.find((source) => source.name === marketplace)?.ref,
  )
  const { installed, task, install } = useInstall(listing)
  return (
    <Detail
      title={name}
      tag={version}
      description={description}
      actions={
        installed ? (
          <AfterInstall plugin={installed} />
        ) : (
          <Button
            variant="primary"
            icon={Download}
            className="flex-1"
            disabled={!installable}
            busy={task.running}
            onClick={install}
          >
            {t('Install')}
          </Button>
        )
      }
    >
      <DetailBody>
        {problem && (
          <Notice
            tone="bad"
            message={t('This entry cannot be installed.')}
            hint={sayField(problem, translatable)}
          />
        )}
        <TaskProgress task={task} label={t('Installing')} />
        {installed && !installed.trusted && (
          <Notice
            tone="good"
            message={t('Installed.')}
            hint={t('Gatehouse runs none of it until you review and trust it.')}
          />
        )}
        <Facts
          facts={{
            Source: visible(ref ? `${marketplace} (${ref})` : marketplace),
            Author: author && visible(author),
            Category: category && visible(category),
            Homepage: homepage && <Link url={homepage} />,
            Repository: remote && <Code text={remote.url} />,
            Subfolder: remote?.subdir && <Code text={remote.subdir} />,
            Pin:
              remote &&
              (remote.sha ? (
                <Code text={remote.sha} />
              ) : (
                t('None. You get what {ref} holds now.', {
                  ref: visible(remote.ref ?? t('its default branch')),
                })
              )),
          }}
        />
        {installable && (remote ? <RemoteContents listing={listing} /> : <LocalContents listing={listing} />)}
      </DetailBody>
    </Detail>
  )
}

function AfterInstall({ plugin }: { plugin: PluginStatus }): ReactNode {
  const { id, trusted } = plugin
  return (
    <>
      <Button onClick={() => goTo('plugins', id)}>{t('Manage')}</Button>
      <Button
        variant={trusted ? 'plain' : 'primary'}
        className="flex-1"
        onClick={() => (trusted ? goTo('trust', id) : showReview(plugin))}
      >
        {trusted ? t('Permissions') : t('Review and trust')}
      </Button>
    </>
  )
}
