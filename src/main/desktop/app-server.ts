import { randomUUID } from 'node:crypto'
import { protocol, session } from 'electron'
import type { App } from '../tools/apps.ts'
import { appScheme, limitNetwork, pageOrigin } from './page.ts'

/** Returns the way to serve an MCP App, in place of the last one. Each gets a new origin, which is returned. */
export function createAppServer(): (app: App) => Promise<string> {
  let shown: { url: string; app: App } | undefined
  protocol.handle(appScheme, ({ url }) => {
    if (url !== shown?.url) return Response.error()
    const { html, contentPolicy } = shown.app
    return new Response(html, {
      headers: { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': contentPolicy },
    })
  })
  return async (app) => {
    const url = `${appScheme}://${randomUUID()}/`
    shown = { url, app }
    await limitNetwork(app.hosts)
    // No origin is used twice, so what earlier apps have stored can never be read again.
    await session.defaultSession.clearData({ excludeOrigins: [pageOrigin] })
    return url
  }
}
