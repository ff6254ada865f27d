import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { protocol, session } from 'electron'
import { errorCode } from '../storage/files.ts'
import { packageRoot } from '../storage/installation.ts'

const scheme = 'gatehouse'
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  'media-src data:',
  "font-src 'self'",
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
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true } }])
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
  const development = import.meta.env.DEV && process.env.ELECTRON_RENDERER_URL
  return development ? new URL(development).href : `${scheme}://app/index.html`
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
