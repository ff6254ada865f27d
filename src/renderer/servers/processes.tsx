import type { ReactNode } from 'react'
import type { ServerProcess, ServerStatus } from '#shared/servers.ts'
import { visible } from '#shared/text.ts'
import { agentLabel } from '../activity/looks.ts'
import { useHost } from '../host/mirror.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Disclosure } from '../widgets/disclosure.tsx'
import { Facts, Section } from '../widgets/section.tsx'
import { Code } from '../widgets/text.tsx'
import { sourceLabel } from './source.ts'

/** Those of every project, also of servers that the open one does not have. */
export function AllProcesses(): ReactNode {
  const processes = useHost((state) => state.processes)
  if (processes.length === 0) return null
  const rows = processes.toSorted((a, b) => a.name.localeCompare(b.name))
  // It opens by itself when the first client comes.
  const inUse = rows.some(({ clients }) => clients.length > 0)
  return (
    <div className="max-h-56 shrink-0 overflow-y-auto border-t px-5 py-2">
      <Disclosure
        summary={t('{count} running [process|processes]', { count: rows.length })}
        defaultOpen={inUse}
        key={String(inUse)}
      >
        <table aria-label={t('Running processes')} className="w-full table-fixed text-left">
          <thead className="text-xs text-muted">
            <tr className="*:pb-1 *:font-medium">
              <th className="w-1/4">{t('Server')}</th>
              <th>{t('Folder')}</th>
              <th className="w-1/4">{t('Clients')}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((process, at) => (
              <tr key={at} className="*:py-1 *:pr-3 *:align-top *:wrap-anywhere">
                <th scope="row" className="font-normal">
                  {visible(process.name)}{' '}
                  <span className="text-xs text-muted">{visible(sourceLabel(process.source))}</span>
                </th>
                <td>
                  <Folder process={process} />
                </td>
                <td>{clientsOf(process)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Disclosure>
    </div>
  )
}

export function ProcessesOf({ server }: { server: ServerStatus }): ReactNode {
  const processes = useHost((state) => state.processes).filter(
    ({ name, source }) => name === server.name && source.file === server.source.file,
  )
  if (processes.length === 0) return null
  return (
    <Section title={server.transport === 'http' ? t('Connections') : t('Running processes')}>
      {processes.map((process, at) => (
        <div key={at} className="rounded-lg border p-3">
          <Facts facts={{ Folder: <Folder process={process} />, Clients: clientsOf(process) }} />
        </div>
      ))}
    </Section>
  )
}

/** A remote server has no folder here, so the project that it was told of stands for one. */
function Folder({ process: { folder, project } }: { process: ServerProcess }): ReactNode {
  const path = folder ?? project
  if (path === undefined) return <span className="text-muted">{t('Remote')}</span>
  return <Code text={path} />
}

function clientsOf({ clients, perClient }: ServerProcess): string {
  if (clients.length === 0) return t('None now')
  const names = [...new Set(clients)].map((name) => {
    const count = clients.filter((other) => other === name).length
    return visible(agentLabel(name)) + (count > 1 ? ` ×${count}` : '')
  })
  return perClient ? t('{name} alone', { name: listOf(names) }) : listOf(names)
}
