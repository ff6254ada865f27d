import { clsx } from 'clsx'
import { X } from 'lucide-react'
import { Dialog as Primitive } from 'radix-ui'
import { cloneElement, type ReactElement, type ReactNode, useId, useState } from 'react'
import { create } from 'zustand'
import { visible } from '#shared/text.ts'
import { t } from '../i18n/translate.ts'
import { IconButton } from './button.tsx'
import { Form } from './form.tsx'
import { focusScreen } from './table-focus.ts'
import { Prose } from './text.tsx'

export interface Closable {
  onClose: () => void
}

const useDialogs = create<{ stack: { id: string; element: ReactElement }[] }>(() => ({ stack: [] }))

/** Opens a dialog above any others. It is rendered from the props it had at this moment. */
export function showDialog(render: (close: () => void) => ReactElement): void {
  const id = crypto.randomUUID()
  const close = (): void =>
    useDialogs.setState(({ stack }) => ({ stack: stack.filter((open) => open.id !== id) }))
  useDialogs.setState(({ stack }) => ({ stack: [...stack, { id, element: render(close) }] }))
}

export function isDialogOpen(): boolean {
  return useDialogs.getState().stack.length > 0
}

export function useIsDialogOpen(): boolean {
  return useDialogs(({ stack }) => stack.length > 0)
}

export function closeDialogs(): void {
  useDialogs.setState({ stack: [] })
}

export function Dialogs(): ReactNode {
  // React would skip the very same element, and leave an open dialog in the last language.
  return useDialogs(({ stack }) => stack).map(({ id, element }) => cloneElement(element, { key: id }))
}

interface ModalProps extends Closable {
  className: string
  /** A stray click must not throw away a form or a review that is half done. */
  sticky?: boolean
  describedBy?: string
  children: ReactNode
}

export function Modal({ onClose, className, sticky, describedBy, children }: ModalProps): ReactNode {
  const [opener] = useState(document.activeElement)
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 flex items-center justify-center bg-scrim p-6">
          <Primitive.Content
            aria-describedby={describedBy}
            className={clsx(
              'relative flex max-h-full w-full flex-col rounded-xl border border-edge bg-raised shadow-2xl outline-none',
              className,
            )}
            onInteractOutside={(event) => sticky && event.preventDefault()}
            onOpenAutoFocus={focusFirstField}
            onCloseAutoFocus={(event) => returnFocus(event, opener)}
          >
            {children}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  )
}

/** Unless the dialog led to another screen or dialog, which has taken the focus already. */
function returnFocus(event: Event, opener: Element | null): void {
  event.preventDefault()
  if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus()
  // The opener may have gone with what the dialog changed.
  if (document.activeElement === document.body) focusScreen()
}

/** Never a button or a switch, where a key that was meant for the screen behind would make a decision. */
function focusFirstField(event: Event): void {
  event.preventDefault()
  const content = event.target as HTMLElement
  const target =
    content.querySelector<HTMLElement>('input:not([type=checkbox], [type=radio]), textarea') ?? content
  target.focus({ preventScroll: true })
}

const sizes = { small: 'max-w-md', medium: 'max-w-xl', large: 'max-w-3xl', full: 'h-full max-w-5xl' }

interface DialogProps extends Closable {
  title: string
  description: string
  size?: keyof typeof sizes
  /** Stays in sight above the buttons, however far the body is scrolled. */
  notice?: ReactNode
  actions?: ReactNode
  onSubmit?: () => void
  children?: ReactNode
}

export function Dialog({
  title,
  description,
  size = 'medium',
  notice,
  actions,
  onSubmit,
  onClose,
  children,
}: DialogProps): ReactNode {
  const descriptionId = useId()
  return (
    <Modal sticky onClose={onClose} describedBy={descriptionId} className={sizes[size]}>
      <Frame onSubmit={onSubmit}>
        <div className="space-y-1 pt-4 pr-12 pb-3 pl-5">
          <Primitive.Title className="text-base font-semibold wrap-anywhere">
            {visible(title)}
          </Primitive.Title>
          <p id={descriptionId} className="text-muted">
            <Prose text={description} />
          </p>
        </div>
        <div className="relative flex min-h-0 flex-1 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5 empty:hidden">
          {children}
        </div>
        <div className="space-y-2 px-5 pt-2 pb-3 empty:hidden">{notice}</div>
        <div className="flex justify-end gap-2 border-t px-5 py-3 empty:hidden">{actions}</div>
      </Frame>
      <IconButton icon={X} label={t('Close')} className="absolute top-3.5 right-3.5" onClick={onClose} />
    </Modal>
  )
}

/** A form only where the dialog as a whole is one, since forms cannot nest. */
function Frame({ onSubmit, children }: Pick<DialogProps, 'onSubmit' | 'children'>): ReactNode {
  const className = 'flex min-h-0 flex-1 flex-col'
  return onSubmit ? (
    <Form className={className} onSubmit={onSubmit}>
      {children}
    </Form>
  ) : (
    <div className={className}>{children}</div>
  )
}
