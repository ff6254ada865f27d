import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge'
import type { CommandName, Input, Output } from '#shared/contract.ts'
import { approximate } from '#shared/exact-json.ts'
import type { JsonObject, Tool, ToolResult } from '#shared/tools.ts'
import { version } from '../../../package.json'
import { bridge } from '../host/bridge.ts'
import { useLanguage } from '../i18n/language.ts'
import { currentTheme, darkMode } from './app-theme.ts'

export interface FinishedCall {
  tool: Tool
  input: JsonObject
  result: ToolResult
}

interface AppRequests {
  onHeight: (pixels: number) => void
  /** Resolves to whether it was opened. */
  onLink: (url: string) => Promise<boolean>
  onTextForModel: (text: string) => void
}

export const tallestApp = 900

/** Answers the MCP App in `frame`, which can do nothing but what is listed here. Returns the way to stop. */
export function connectApp(
  frame: HTMLIFrameElement,
  { tool: { server }, input, result }: FinishedCall,
  { onHeight, onLink, onTextForModel }: AppRequests,
): () => void {
  const context = {
    platform: 'desktop' as const,
    displayMode: 'inline' as const,
    containerDimensions: { maxHeight: tallestApp },
    locale: useLanguage.getState().locale,
  }
  const app = new AppBridge(
    null,
    { name: 'gatehouse', version },
    {
      serverTools: {},
      serverResources: {},
      openLinks: {},
      message: { text: {} },
      updateModelContext: { text: {} },
    },
    { hostContext: { ...context, ...currentTheme(frame) } },
  )
  const showText = async ({ content = [] }: { content?: JsonObject[] }): Promise<{}> => {
    onTextForModel(content.flatMap(({ text }) => (typeof text === 'string' ? text : [])).join('\n'))
    return {}
  }
  Object.assign<AppBridge, Partial<AppBridge>>(app, {
    oncalltool: ({ name, arguments: given = {} }, { mcpReq }) =>
      ask('apps.call', { server, name, input: given }, mcpReq.signal) as never,
    onlistresources: async (_params, { mcpReq }) => ({
      resources: await ask('servers.resources', { server }, mcpReq.signal),
    }),
    onreadresource: async ({ uri }, { mcpReq }) =>
      ({ contents: await ask('servers.readResource', { server, uri }, mcpReq.signal) }) as never,
    onopenlink: async ({ url }) => ({ isError: !(await onLink(url)) }),
    onmessage: showText,
    onupdatemodelcontext: showText,
    onsizechange: ({ height }) => height !== undefined && onHeight(height),
    oninitialized: () => {
      void app.sendToolInput({ arguments: approximate(input) })
      void app.sendToolResult(approximate(result) as never)
    },
  })

  const followTheme = (): void => app.setHostContext({ ...context, ...currentTheme(frame) })
  darkMode.addEventListener('change', followTheme)
  const page = frame.contentWindow
  if (page) void app.connect(new PostMessageTransport(page, page))
  return () => {
    darkMode.removeEventListener('change', followTheme)
    void app.close()
  }
}

async function ask<Name extends CommandName>(
  command: Name,
  input: Input<Name>,
  signal: AbortSignal,
): Promise<Output<Name>> {
  const request = bridge.start(command, input)
  signal.addEventListener('abort', () => request.cancel())
  const outcome = await request.outcome
  if (!outcome.ok) throw new Error(outcome.problem.message)
  return approximate(outcome.value)
}
