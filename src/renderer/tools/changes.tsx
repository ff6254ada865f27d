import { Hand } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ServerStatus } from '#shared/servers.ts'
import type { Tool } from '#shared/tools.ts'
import { useHost } from '../host/mirror.ts'
import { sentences, t } from '../i18n/translate.ts'
import { changeLooks } from '../plugins/changes.tsx'
import { bypassWarning, RouteButton } from '../servers/bypass.tsx'
import { Button } from '../widgets/button.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Status } from '../widgets/status.tsx'
import { showToolChanges } from './changes-dialog.tsx'

export function ChangeBadge({ tool: { change, held } }: { tool: Tool }): ReactNode {
  if (!change) return null
  return (
    <span className="flex shrink-0 gap-1.5 text-xs">
      <Status {...changeLooks[change]} />
      {held && <Status tone="bad" icon={Hand} label="Held" />}
    </span>
  )
}

/** About `server`, or without one about the first server that has changes. */
export function ToolChangesNotice({ server: wanted }: { server?: string }): ReactNode {
  const marked = useHost(({ tools }) => tools).filter(({ change }) => change)
  const withMarks = new Set(marked.map((tool) => tool.server))
  const [server] = useHost(({ servers }) => servers)
    .filter(({ id }) => wanted === undefined || id === wanted)
    .filter(({ id, changes }) => withMarks.has(id) || changes?.removedTools || changes?.instructions)
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
  if (!server) return null
  const { id, changes: { removedTools = 0, instructions = false } = {} } = server
  const count = marked.filter((tool) => tool.server === id).length
  const reworded = count > 0 || instructions
  return (
    <Notice
      tone="warn"
      message={sentences(
        count > 0 && t('{count} [tool|tools] of {server} [is|are] new or changed.', { count, server: id }),
        removedTools > 0 &&
          t('{count} [tool|tools] of {server} [was|were] removed.', { count: removedTools, server: id }),
        instructions && t('The instructions of {server} have changed.', { server: id }),
      )}
      hint={reworded ? whoSeesChanges(server) : undefined}
    >
      <Button small onClick={() => showToolChanges(id)}>
        {t('Review changes')}
      </Button>
      {reworded && bypassWarning(server) && <RouteButton server={server} />}
    </Notice>
  )
}

function whoSeesChanges(server: ServerStatus): string {
  if (!server.mode.holdChanges) return t('Models already see the new wording.')
  return bypassWarning(server) ?? t('Models are kept from them until you accept.')
}
