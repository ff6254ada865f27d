import { clsx } from 'clsx'
import { Search } from 'lucide-react'
import { Dialog } from 'radix-ui'
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from 'react'
import { visible } from '#shared/text.ts'
import { useHost } from '../host/mirror.ts'
import { t } from '../i18n/translate.ts'
import { type Closable, Modal, showDialog } from '../widgets/dialog.tsx'
import { type PaletteEntry, searchPalette } from './palette-search.ts'

const mostShown = 11

/** It opens at once, so that no key is lost while its entries load. They draw on every screen's code. */
export function showPalette(): void {
  const loading = import('./palette-entries.ts').then(({ paletteEntries }) =>
    paletteEntries(useHost.getState()),
  )
  showDialog((close) => <CommandPalette loading={loading} onClose={close} />)
}

function CommandPalette({ loading, onClose }: { loading: Promise<PaletteEntry[]> } & Closable): ReactNode {
  const listId = useId()
  const [entries, setEntries] = useState<PaletteEntry[]>()
  const [query, setQuery] = useState('')
  const [active, setActive] = useState(0)
  const shown = searchPalette(entries ?? [], query).slice(0, mostShown)
  useEffect(() => void loading.then(setEntries), [loading])

  function choose(entry: PaletteEntry | undefined): void {
    if (!entry) return
    onClose()
    entry.run()
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Enter') void loading.then((all) => choose(searchPalette(all, query)[active]))
    else if (shown.length === 0) return
    else if (event.key === 'ArrowDown') setActive((active + 1) % shown.length)
    else if (event.key === 'ArrowUp') setActive((active + shown.length - 1) % shown.length)
    else return
    event.preventDefault()
  }

  /* oxlint-disable jsx-a11y/prefer-tag-over-role -- a native select cannot be searched or hold icons */
  return (
    <Modal onClose={onClose} className="mt-[10vh] max-w-lg self-start">
      <Dialog.Title className="sr-only">{t('Command palette')}</Dialog.Title>
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search className="size-4 text-muted" />
        <input
          role="combobox"
          aria-label={t('Go to')}
          aria-expanded={shown.length > 0}
          aria-controls={listId}
          aria-activedescendant={shown[active] && `${listId}-${active}`}
          placeholder={t('Go to a screen, server, plugin, tool or action')}
          spellCheck={false}
          className="h-11 flex-1 outline-none placeholder:text-muted"
          value={query}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setQuery(event.target.value)
            setActive(0)
          }}
        />
      </div>
      <div id={listId} role="listbox" aria-label={t('Matches')} className="flex flex-col p-1.5 empty:hidden">
        {shown.map((entry, index) => (
          <button
            key={index}
            id={`${listId}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            className={clsx(
              'flex h-9 items-center gap-2.5 rounded-md px-2.5 text-left',
              index === active && 'bg-selected',
            )}
            onPointerMove={() => setActive(index)}
            onClick={() => choose(entry)}
          >
            <entry.icon className="size-4 text-muted" />
            <span className="flex-1 truncate">{visible(entry.label)}</span>
            <span className="text-xs text-muted">{entry.group}</span>
          </button>
        ))}
      </div>
      {entries && shown.length === 0 && (
        <p className="p-4 text-muted">{t('Nothing matches. Try part of a name.')}</p>
      )}
    </Modal>
  )
}
