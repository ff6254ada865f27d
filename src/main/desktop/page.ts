import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { protocol, session } from 'electron'
import { errorCode } from '../storage/files.ts'
import { packageRoot } from '../storage/installation.ts'

const scheme = 'gatehouse'
export const pageOrigin = `${scheme}://app`
export const appScheme = 'gatehouse-app'
const development = import.meta.env.DEV && process.env.ELECTRON_RENDERER_URL
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  'media-src data:',
  "font-src 'self'",
  `frame-src ${appScheme}:`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ')

/** Allows no further slash and no leading dot, so a path cannot leave the renderer's folder. */
const builtFile = /^\/(index\.html|assets\/\w[\w.-]*)$/
const contentTypes: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
}

/** To be called before the app is ready. A scheme of its own gives the page an origin that covers no other file. */
export function registerPageSchemes(): void {
  const privileges = { standard: true, secure: true }
  protocol.registerSchemesAsPrivileged([
    { scheme, privileges },
    { scheme: appScheme, privileges },
  ])
}

/**
 * Lets the window connect to these hosts alone. A content policy does not cover WebRTC or `preconnect`, so all else is
 * sent to a proxy at port 0, where nothing can listen.
 */
export function limitNetwork(hosts: readonly string[]): Promise<void> {
  const own = development ? [new URL(development).host] : []
  return session.defaultSession.setProxy({
    proxyRules: '127.0.0.1:0',
    proxyBypassRules: ['<-loopback>', ...own, ...hosts].join(','),
  })
}

/** Serves the built renderer, and returns its address. */
export function servePage(): string {
  protocol.handle(scheme, ({ url }) => serveFile(new URL(url).pathname))
  const allowed = (permission: string): boolean => permission === 'clipboard-sanitized-write'
  session.defaultSession.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(allowed(permission)),
  )
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => allowed(permission))
  // The spelling checker would download dictionaries unasked.
  session.defaultSession.setSpellCheckerLanguages([])
  session.defaultSession.setSpellCheckerEnabled(false)
  return development ? new URL(development).href : `${pageOrigin}/index.html`
}

async function serveFile(path: string): Promise<Response> {
  if (!builtFile.test(path)) return Response.error()
  try {
    return new Response(await readFile(join(packageRoot, 'out', 'renderer', path)), {
      headers: {
        'Content-Type': contentTypes[extname(path)] ?? 'application/octet-stream',
        'Content-Security-Policy': policy,
      },
    })
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return Response.error()
    throw error
  }
}
