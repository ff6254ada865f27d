import { clsx } from 'clsx'
import { Castle, Folder, type LucideIcon, Search, TriangleAlert } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { visible } from '#shared/text.ts'
import type { HostState } from '../host/apply-events.ts'
import { useHost } from '../host/mirror.ts'
import { formatNumber, t } from '../i18n/translate.ts'
import { folderName, projectNeedsReview, showProject } from '../project/project.tsx'
import { needsAttention } from '../servers/states.ts'
import { needsReview, needsSetup } from '../trust/access.ts'
import { showPalette } from './command-palette.tsx'
import { goTo, type ScreenId, screens, useNavigation } from './navigation.ts'
import { shortcutKeys } from './shortcuts.ts'

type Counts = Partial<Record<ScreenId, number>>

function totalsOf({ servers, tools, workspace }: HostState): Counts {
  return {
    servers: servers.length,
    tools: tools.length,
    plugins: workspace.plugins.length,
    agents: workspace.agents.filter(({ connected }) => connected).length,
  }
}

function waitingOf({ servers, tools, workspace: { plugins, agents } }: HostState): Counts {
  return {
    servers: servers.filter(needsAttention).length,
    plugins: plugins.filter((plugin) => plugin.update ?? needsSetup(plugin)).length,
    trust: plugins.filter(needsReview).length,
    tools: servers.reduce(
      (sum, { changes }) => sum + (changes?.removedTools ?? 0) + (changes?.instructions ? 1 : 0),
      tools.filter(({ change }) => change).length,
    ),
    agents: agents.filter(({ reload, problem }) => reload ?? problem).length,
  }
}

export function Sidebar(): ReactNode {
  const current = useNavigation(({ screen }) => screen)
  const totals = useHost(useShallow(totalsOf))
  const waiting = useHost(useShallow(waitingOf))
  const project = useHost(({ workspace }) => workspace.project)

  return (
    <nav
      aria-label={t('Main')}
      className="flex w-13 shrink-0 flex-col gap-0.5 border-r bg-sunken p-2 select-none wide:w-48"
    >
      <p className="mb-2 flex h-10 items-center gap-2.5 px-2.5 text-[15px] font-semibold">
        <Castle className="size-4" />
        <span className="max-wide:sr-only">Gatehouse</span>
      </p>
      {screens.map(({ id, title, icon }) => (
        <Item
          key={id}
          icon={icon}
          label={t(title)}
          aria-current={id === current && 'page'}
          onClick={() => goTo(id)}
        >
          {waiting[id] ? (
            <Waiting count={waiting[id]} />
          ) : (
            <span className="text-xs font-normal text-muted tabular-nums max-wide:hidden">
              {totals[id] ? formatNumber(totals[id]) : ''}
            </span>
          )}
        </Item>
      ))}
      <div className="flex-1" />
      <Item icon={Search} label={t('Go to…')} onClick={showPalette}>
        <kbd className="font-sans text-xs max-wide:hidden">{shortcutKeys('K')}</kbd>
      </Item>
      <Item
        icon={Folder}
        label={
          project ? t('Project: {name}', { name: visible(folderName(project.folder)) }) : t('Open a project…')
        }
        onClick={showProject}
      >
        {project && projectNeedsReview(project) && <Waiting />}
      </Item>
    </nav>
  )
}

type ItemProps = ComponentProps<'button'> & { icon: LucideIcon; label: string }

function Item({ icon: Icon, label, children, ...button }: ItemProps): ReactNode {
  return (
    <button
      type="button"
      title={label}
      className={clsx(
        'relative flex h-8.5 items-center gap-2.5 rounded-md px-2.5 text-left',
        button['aria-current'] ? 'bg-selected font-semibold' : 'text-muted hover:bg-hover hover:text-ink',
      )}
      {...button}
    >
      <Icon className="size-4" />
      <span className="flex-1 truncate max-wide:sr-only">{label}</span>
      {children}
    </button>
  )
}

function Waiting({ count }: { count?: number }): ReactNode {
  return (
    <span className="top-0 right-0 flex items-center gap-1 text-xs font-semibold text-warn max-wide:absolute">
      <TriangleAlert className="size-3" />
      <span className="max-wide:sr-only">{count}</span>
      <span className="sr-only">{t('waiting for you')}</span>
    </span>
  )
}
