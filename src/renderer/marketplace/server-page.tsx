import type { ReactNode } from 'react'
import { listingKey, publisherOf, type ServerPage } from '#shared/packages.ts'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { useQuery } from '../host/use-query.ts'
import { say, t } from '../i18n/translate.ts'
import { goTo } from '../shell/navigation.ts'
import { Button } from '../widgets/button.tsx'
import { Detail, DetailBody } from '../widgets/detail.tsx'
import { useDraft } from '../widgets/draft.ts'
import { Field, Select } from '../widgets/fields.tsx'
import { Link } from '../widgets/link.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Facts } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'
import { InstallButton, InstallForm, InstallProgress } from './install-form.tsx'
import { nameOf, useRegistries } from './server-rows.ts'
import { useServerInstall } from './use-server-install.ts'
import { viaLabel } from './vias.ts'

export function ServerPageDetail({ id }: { id: string }): ReactNode {
  const query = useQuery('registries.show', { id }, JSON.stringify(useRegistries()))
  if (query.outcome?.ok) return <Page page={query.outcome.value} />
  return (
    <Detail title={id}>
      <DetailBody>
        <Loaded query={query}>{() => null}</Loaded>
      </DetailBody>
    </Detail>
  )
}

/** The id of the server that was installed from this listing, if one was. */
export function useInstalledFrom(key: string): string | undefined {
  return useHost(({ servers }) => servers.find((server) => server.package?.listing === key)?.id)
}

function Page({ page }: { page: ServerPage }): ReactNode {
  const { id, version, description, registry, repository, website, ways } = page
  const key = listingKey(page)
  const [via, setVia] = useDraft<string>(`way ${key}`)
  const form = useServerInstall(key, via)
  const installed = useInstalledFrom(key)
  const choices = ways.map(({ via: kind, target, transport, problem }, at) => ({
    value: `${at + 1}`,
    label: [
      viaLabel(kind),
      // Remotes differ by their host, and bundles by their file.
      kind === 'remote' ? target.replace(/^https:\/\//, '') : target.split('/').findLast(Boolean),
      transport !== 'stdio' && transport,
      problem && t('Cannot install'),
    ]
      .filter(Boolean)
      .join(' · '),
  }))
  const shown = via ?? `${form.plan?.way ?? 1}`
  const problem = ways[Number(shown) - 1]?.problem
  return (
    <Detail
      title={nameOf(page)}
      tag={version}
      description={description}
      actions={
        <>
          <div className="w-full space-y-2 empty:hidden">
            <InstallProgress form={form} />
          </div>
          {installed && <Button onClick={() => goTo('servers', installed)}>{t('Show in Servers')}</Button>}
          <InstallButton form={form} className="flex-1" />
        </>
      }
    >
      <DetailBody>
        <div className="space-y-2">
          <Facts
            facts={{
              Publisher: <Code text={publisherOf(id)} />,
              Repository: repository ? <Link url={repository} /> : t('None is named'),
              Homepage: website && <Link url={website} />,
              Source: visible(registry),
            }}
          />
          <p className="text-xs text-muted">{t('A listing proves who published it, not that it is safe.')}</p>
        </div>
        {ways.length > 1 && (
          <Field label={t('Way to run it')}>
            {(control) => <Select {...control} choices={choices} value={shown} onChange={setVia} />}
          </Field>
        )}
        {problem ? (
          <Notice tone="bad" message={t('This entry cannot be installed.')} hint={say(problem)} />
        ) : (
          <InstallForm form={form} />
        )}
      </DetailBody>
    </Detail>
  )
}
