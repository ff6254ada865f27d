// A table and its detail panel are siblings far apart in the tab order, so each hands the focus to the other.

export function focusCurrentRow(): void {
  document.querySelector<HTMLElement>('table button[aria-current=true]')?.focus()
}

export function focusDetail(): void {
  document.querySelector<HTMLElement>('[data-detail]')?.focus()
}

export function focusScreen(): void {
  const target = document.querySelector<HTMLElement>('[data-detail]') ?? document.querySelector('h1')
  target?.focus()
}

export function focusBulkActions(): void {
  document.querySelector<HTMLElement>('[data-bulk] button')?.focus()
}
