import { isValidElement, type ReactNode, useEffect } from 'react'
import { useNavigation } from '../shell/navigation.ts'
import { isDialogOpen } from './dialog.tsx'
import { focusScreen } from './table-focus.ts'

interface ScreenProps {
  title: string
  summary: string
  actions?: ReactNode
  filters?: ReactNode
  notices?: ReactNode
  detail?: ReactNode
  children: ReactNode
}

export function Screen({
  title,
  summary,
  actions,
  filters,
  notices,
  detail,
  children,
}: ScreenProps): ReactNode {
  const visit = useNavigation(({ visits }) => visits)
  const detailKey = isValidElement(detail) ? detail.key : undefined
  // What had the focus went with the last screen, or is far away in the sidebar.
  useEffect(() => {
    if (!isDialogOpen()) focusScreen()
  }, [visit])
  // Or it went with the last details, as when their row is removed or gets another id.
  useEffect(() => {
    if (!isDialogOpen() && document.activeElement === document.body) focusScreen()
  }, [detailKey])
  return (
    <div className="flex min-h-0 flex-1">
      <div className="@container flex min-w-0 flex-1 flex-col">
        <div className="space-y-3 px-5 pt-4 pb-2">
          <div className="flex items-center gap-2">
            <div className="min-w-0 flex-1">
              <h1 tabIndex={-1} className="text-xl font-semibold tracking-tight outline-none">
                {title}
              </h1>
              <p className="text-muted">{summary}</p>
            </div>
            {actions}
          </div>
          <div className="flex flex-wrap gap-2 empty:hidden">{filters}</div>
          {notices}
        </div>
        {children}
      </div>
      {detail}
    </div>
  )
}
