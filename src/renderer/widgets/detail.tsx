import { X } from 'lucide-react'
import { Tabs } from 'radix-ui'
import { type ReactNode, useState } from 'react'
import { visible } from '#shared/text.ts'
import { type Label, t } from '../i18n/translate.ts'
import { select, showTab, useNavigation } from '../shell/navigation.ts'
import { IconButton } from './button.tsx'
import { Scroller } from './scroller.tsx'
import { focusCurrentRow } from './table-focus.ts'

interface DetailProps {
  title: string
  tag?: string
  description?: string
  actions?: ReactNode
  children: ReactNode
}

/** The panel beside a table, about its selected row. */
export function Detail({ title, tag, description, actions, children }: DetailProps): ReactNode {
  function close(): void {
    focusCurrentRow()
    select(undefined)
  }

  return (
    <section
      aria-label={t('Details')}
      data-detail
      tabIndex={-1}
      className="flex w-80 shrink-0 flex-col border-l outline-none wide:w-[clamp(22rem,28vw,32rem)]"
    >
      <div className="flex items-start gap-2 pt-4.5 pr-3 pb-2 pl-5">
        <div className="min-w-0 flex-1">
          <h2 className="line-clamp-2 text-base font-semibold wrap-anywhere">
            {visible(title)} {tag && <span className="text-xs font-medium text-muted">{visible(tag)}</span>}
          </h2>
          {description && <p className="line-clamp-4 wrap-anywhere text-muted">{visible(description)}</p>}
        </div>
        <IconButton icon={X} label={t('Close details')} onClick={close} />
      </div>
      {children}
      <div className="flex flex-wrap gap-2 border-t px-5 py-3 empty:hidden">{actions}</div>
    </section>
  )
}

export function DetailBody({ children }: { children: ReactNode }): ReactNode {
  return <Scroller className="flex flex-1 flex-col gap-5 px-5 pt-3 pb-5">{children}</Scroller>
}

/** Takes each panel by its title. One that was typed in stays mounted behind the others, and so keeps its input. */
export function DetailTabs({ tabs }: { tabs: Partial<Record<Label, ReactNode>> }): ReactNode {
  const titles = Object.keys(tabs) as [Label, ...Label[]]
  const wanted = useNavigation(({ tab }) => tab)
  const current = titles.find((title) => title === wanted) ?? titles[0]
  const [typedIn, setTypedIn] = useState<Partial<Record<Label, true>>>({})
  return (
    <Tabs.Root
      value={current}
      onValueChange={(title) => showTab(title as Label)}
      className="flex min-h-0 flex-1 flex-col"
    >
      <Tabs.List className="mx-5 flex flex-wrap gap-x-4 border-b">
        {titles.map((title) => (
          <Tabs.Trigger
            key={title}
            value={title}
            className="-mb-px h-8 border-b-2 border-transparent font-medium text-muted hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            {t(title)}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {titles
        .filter((title) => title === current || typedIn[title])
        .map((title) => (
          <Tabs.Content
            key={title}
            value={title}
            forceMount
            hidden={title !== current}
            tabIndex={-1}
            className="flex min-h-0 flex-1 flex-col outline-none"
            onChange={() => typedIn[title] ?? setTypedIn({ ...typedIn, [title]: true })}
          >
            <DetailBody>{tabs[title]}</DetailBody>
          </Tabs.Content>
        ))}
    </Tabs.Root>
  )
}
