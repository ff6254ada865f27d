import { join } from 'node:path'
import { protocol, type ProtocolResponse, session } from 'electron'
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

const builtFile = /^\/(index\.html|assets\/\w[\w.-]*)$/
const fileNotFound = -6

/** To be called before the app is ready. A scheme of its own gives the page an origin that covers no other file. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

/** Serves the built renderer, and returns its address. */
export function servePage(): string {
  // Deprecated for `protocol.handle`, which loads all of `fetch` and so delays the start by a tenth.
  protocol.registerFileProtocol(scheme, ({ url }, answer) => answer(locate(new URL(url).pathname)))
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

function locate(path: string): ProtocolResponse {
  if (!builtFile.test(path)) return { error: fileNotFound }
  return { path: join(packageRoot, 'out', 'renderer', path), headers: { 'Content-Security-Policy': policy } }
}
