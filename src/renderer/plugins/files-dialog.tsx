import { clsx } from 'clsx'
import { File, FileCode, FileSymlink } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Listing } from '#shared/marketplaces.ts'
import type { FileView, PluginFile, PluginStatus } from '#shared/plugins.ts'
import { visible } from '#shared/text.ts'
import { useQuery } from '../host/use-query.ts'
import { t } from '../i18n/translate.ts'
import { Button } from '../widgets/button.tsx'
import { CodeBlock } from '../widgets/code-block.tsx'
import { Dialog, showDialog } from '../widgets/dialog.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice } from '../widgets/notice.tsx'
import { Scroller } from '../widgets/scroller.tsx'
import { matcher, SearchBox } from '../widgets/search-box.tsx'
import { fileSize } from '../widgets/size.ts'
import { Badge } from '../widgets/status.tsx'
import { Code } from '../widgets/text.tsx'

const mostListed = 1000

export function showFiles({ id, name }: PluginStatus, path?: string): void {
  showFilesDialog(name, <InstalledFiles plugin={id} initial={path} />)
}

/** Of a listing, as they were when it was inspected. */
export function showListingFiles({ id, name }: Listing, digest: string): void {
  showFilesDialog(name, <ListingFiles plugin={id} digest={digest} />)
}

function showFilesDialog(name: string, files: ReactNode): void {
  showDialog((close) => (
    <Dialog
      size="full"
      title={t('Files of {name}', { name })}
      description={t('Reading a file runs nothing.')}
      onClose={close}
    >
      {files}
    </Dialog>
  ))
}

export function FilesButton({
  plugin,
  ...look
}: {
  plugin: PluginStatus
  small?: boolean
  className?: string
}): ReactNode {
  return (
    <Button disabled={plugin.fileCount === 0} onClick={() => showFiles(plugin)} {...look}>
      {t('View {count} [file|files]', { count: plugin.fileCount })}
    </Button>
  )
}

function InstalledFiles({ plugin, initial }: { plugin: string; initial?: string }): ReactNode {
  return (
    <Loaded query={useQuery('plugins.files', { plugin })}>
      {(files) => (
        <Files
          files={files}
          initial={initial}
          contentsOf={({ path }) => <InstalledFile plugin={plugin} path={path} />}
        />
      )}
    </Loaded>
  )
}

function InstalledFile(input: { plugin: string; path: string }): ReactNode {
  return (
    <Loaded query={useQuery('plugins.readFile', input)}>
      {(view) => <Contents path={input.path} view={view} />}
    </Loaded>
  )
}

function ListingFiles(input: { plugin: string; digest: string }): ReactNode {
  return (
    <Loaded query={useQuery('marketplaces.files', input)}>
      {(files) => (
        <Files files={files} contentsOf={({ path, view }) => <Contents path={path} view={view} />} />
      )}
    </Loaded>
  )
}

interface FilesProps<Item> {
  files: Item[]
  initial?: string
  contentsOf: (file: Item) => ReactNode
}

function Files<Item extends PluginFile>({ files, initial, contentsOf }: FilesProps<Item>): ReactNode {
  const [chosen, setChosen] = useState(initial)
  const [query, setQuery] = useState('')
  const matches = matcher(query)
  const found = files.filter(({ path }) => matches(path))
  const current = files.find(({ path }) => path === chosen) ?? found[0]
  return (
    <div className="flex min-h-0 flex-1 gap-4">
      <div className="flex w-64 shrink-0 flex-col gap-2">
        <div className="flex">
          <SearchBox label={t('Filter files')} value={query} onChange={setQuery} />
        </div>
        <ul aria-label={t('Files')} className="min-h-0 overflow-y-auto">
          {found.slice(0, mostListed).map((file) => (
            <FileItem
              key={file.path}
              file={file}
              current={file === current}
              onChoose={() => setChosen(file.path)}
            />
          ))}
        </ul>
        {found.length === 0 && <p className="text-muted">{t('No file matches.')}</p>}
        {found.length > mostListed && (
          <p className="text-muted">
            {t('Filter to see the other {count}.', { count: found.length - mostListed })}
          </p>
        )}
      </div>
      {current && (
        <Viewer key={current.path} file={current}>
          {contentsOf(current)}
        </Viewer>
      )}
    </div>
  )
}

function FileItem({
  file,
  current,
  onChoose,
}: {
  file: PluginFile
  current: boolean
  onChoose: () => void
}): ReactNode {
  const Icon = file.target !== undefined ? FileSymlink : file.executable ? FileCode : File
  return (
    <li>
      <button
        type="button"
        aria-current={current}
        className={clsx(
          'flex w-full gap-2 rounded-md px-2 py-1.5 text-left -outline-offset-2',
          current ? 'bg-selected' : 'hover:bg-hover',
        )}
        onClick={onChoose}
      >
        <Icon className="mt-0.5 text-muted" />
        <span className="text-xs wrap-anywhere">{visible(file.path)}</span>
      </button>
    </li>
  )
}

function Viewer({
  file: { path, size, executable },
  children,
}: {
  file: PluginFile
  children: ReactNode
}): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-2">
      <div className="flex min-h-8 items-center gap-2">
        <Code text={path} className="flex-1 font-semibold" />
        {executable && <Badge label={t('Executable')} />}
        <Badge label={fileSize(size)} />
      </div>
      <Scroller className="rounded-lg">{children}</Scroller>
    </div>
  )
}

function Contents({ path, view }: { path: string; view: FileView }): ReactNode {
  switch (view.kind) {
    case 'text':
      return <CodeBlock text={view.text} />
    case 'picture':
      return (
        <img
          src={`data:${view.mimeType};base64,${view.data}`}
          alt={visible(path)}
          className="max-w-full border"
        />
      )
    case 'link':
      return (
        <p>
          {t('A link to')} <Code text={view.target} />
        </p>
      )
    case 'binary':
      return (
        <Notice
          tone="quiet"
          message={t('It is neither UTF-8 text nor a picture, so it cannot be shown here.')}
        />
      )
    case 'too-large':
      return <Notice tone="quiet" message={t('It is too large to show here.')} />
  }
}
