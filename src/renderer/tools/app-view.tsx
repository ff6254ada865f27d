import { clsx } from 'clsx'
import { Maximize2, Minimize2 } from 'lucide-react'
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import type { Output } from '#shared/contract.ts'
import { act } from '../host/bridge.ts'
import { useQuery } from '../host/use-query.ts'
import { listOf, t } from '../i18n/translate.ts'
import { Button, IconButton } from '../widgets/button.tsx'
import { CodeBlock } from '../widgets/code-block.tsx'
import { isWebAddress } from '../widgets/link.tsx'
import { Loaded } from '../widgets/loaded.tsx'
import { Notice, Warnings } from '../widgets/notice.tsx'
import { Section } from '../widgets/section.tsx'
import { Prose } from '../widgets/text.tsx'
import { connectApp, type FinishedCall, tallestApp } from './app-connection.ts'

/** The interface that a tool's server draws for a call. */
export function AppView(finished: FinishedCall): ReactNode {
  const query = useQuery('desktop.openApp', { tool: finished.tool.id })
  const [large, setLarge] = useState(false)
  const aside = (
    <span className="flex items-center gap-1">
      {t('Drawn by {name}', { name: finished.tool.server })}
      <IconButton
        icon={large ? Minimize2 : Maximize2}
        label={large ? t('Shrink') : t('Enlarge')}
        onClick={() => setLarge(!large)}
      />
    </span>
  )
  // A dialog would have to load the frame again, and lose what the user has done in it.
  return (
    <div className={clsx(large && 'fixed inset-0 z-30 m-0 overflow-auto bg-canvas p-5')}>
      <Section title={t('Interface')} aside={aside}>
        <Loaded query={query}>{(app) => <AppFrame key={app.url} finished={finished} {...app} />}</Loaded>
      </Section>
    </div>
  )
}

interface LinkQuestion {
  url: string
  answer: (open: boolean) => void
}

function AppFrame({
  url,
  origins,
  withheld,
  finished,
}: Output<'desktop.openApp'> & { finished: FinishedCall }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null)
  const [height, setHeight] = useState(320)
  const [link, setLink] = useState<LinkQuestion>()
  const [textForModel, setTextForModel] = useState('')

  const connect = useEffectEvent((element: HTMLIFrameElement) => {
    let isAsking = false
    return connectApp(element, finished, {
      onHeight: setHeight,
      onTextForModel: setTextForModel,
      onLink: async (address) => {
        // A second address must not replace the one that the user is about to accept.
        if (isAsking || !isWebAddress(address)) return false
        isAsking = true
        const { href } = new URL(address)
        const accepted = await new Promise<boolean>((answer) => setLink({ url: href, answer }))
        isAsking = false
        setLink(undefined)
        return accepted && (await act('desktop.openLink', { url: href })).ok
      },
    })
  })
  // Before the page can load, or its first message would be missed.
  useLayoutEffect(() => (frame.current ? connect(frame.current) : undefined), [])

  return (
    <>
      {link && (
        <Notice tone="warn" message={t('Open this address in your browser?')} hint={link.url}>
          <Button small onClick={() => link.answer(false)}>
            {t('Cancel')}
          </Button>
          <Button small onClick={() => link.answer(true)}>
            {t('Open')}
          </Button>
        </Notice>
      )}
      <iframe
        ref={frame}
        src={url}
        title={t('Interface')}
        // oxlint-disable-next-line react/iframe-missing-sandbox -- Its origin is its own, so keeping it opens nothing of ours.
        sandbox="allow-scripts allow-same-origin allow-forms"
        className="box-content block w-[calc(100%-2px)] rounded-lg border"
        style={{ height, maxHeight: tallestApp }}
      />
      <Prose
        className="block text-xs text-muted"
        text={
          origins.length === 0
            ? t('It can call this server, and reach no host.')
            : t('It can call this server, and reach {list}.', { list: listOf(origins) })
        }
      />
      {withheld.length > 0 && (
        <Warnings
          warnings={[
            t('Not allowed, as it is no single origin or lies outside the server’s rights: {list}', {
              list: listOf(withheld),
            }),
          ]}
        />
      )}
      {textForModel && (
        <>
          <p className="text-xs text-muted">{t('In an agent, the model would now be told:')}</p>
          <CodeBlock text={textForModel} />
        </>
      )}
    </>
  )
}
