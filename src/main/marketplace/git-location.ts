import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { RelativePath } from '../manifest/relative-path.ts'

/** Checked parts only: none of them can act as a git option or name a transport helper. */
export type GitLocation = Readonly<{ url: string; ref?: string; sha?: string; subdir?: RelativePath }> & {
  readonly __brand: 'GitLocation'
}

const fullSha = /^([0-9a-f]{40}|[0-9a-f]{64})$/i
const githubShorthand = /^[A-Za-z0-9][\w-]*\/\w[\w.-]*$|^[A-Za-z0-9][\w-]*\/\.\w[\w.-]*$/
const withScheme = /^(?:(?:https?|ssh|git):\/\/(?:\w[^\s/@]*@)?[\w[][^\s@/]*\/\S*|file:\/\/\/.+)$/
const scpStyle = /^\w[\w.-]*@\w[\w.-]*:[\w~/]\S*$/
const refName = /^(?![-+./])(?!.*(\.\.|@\{|\/\/))[^\s\p{Cc}~^:?*[\\]+$/u

export function looksLikeGit(text: string): boolean {
  return (
    /^[a-z+]+:\/\/|^[^/\\][^/\\@]*@[^/\\][^/\\:]*:|^\w+::/i.test(text) ||
    githubShorthand.test(text.replace(/[@#].*/, ''))
  )
}

export function gitLocation(parts: {
  url: string
  ref?: string
  sha?: string
  subdir?: RelativePath
}): GitLocation {
  const written = parts.url.trim()
  const url = githubShorthand.test(written)
    ? `https://github.com/${written.replace(/(\.git)?$/, '.git')}`
    : written
  if (/^https?:\/\/[^/:]*:[^/@]*@/.test(url)) {
    throw new GatehouseError(
      'refused',
      'The git URL holds a password.',
      "Leave it out: git's own credentials are used.",
    )
  }
  if (/\p{Cc}/u.test(url) || !(withScheme.test(url) || scpStyle.test(url))) {
    throw new GatehouseError(
      'refused',
      msg('{url} is not an https, ssh, git or file URL.', { url: JSON.stringify(url) }),
    )
  }
  if (parts.ref && !refName.test(parts.ref)) {
    throw new GatehouseError(
      'refused',
      msg('{ref} is not a branch or tag name.', { ref: JSON.stringify(parts.ref) }),
    )
  }
  if (parts.sha && !fullSha.test(parts.sha)) {
    throw new GatehouseError(
      'refused',
      msg('The pin {sha} is not a full commit id.', { sha: JSON.stringify(parts.sha) }),
    )
  }
  const pinnedByRef = parts.ref !== undefined && fullSha.test(parts.ref)
  const sha = (parts.sha || (pinnedByRef ? parts.ref : undefined))?.toLowerCase()
  return {
    url,
    ref: (!pinnedByRef && parts.ref) || undefined,
    sha,
    subdir: parts.subdir || undefined,
  } as GitLocation
}

/** Two spellings of one repository compare equal. */
export function repositoryKey(url: string): string {
  return url.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '')
}

/** What `require_sha` asks of every plugin that is fetched on its own. */
export function checkPinned({ sha }: GitLocation): void {
  if (sha) return
  throw new GatehouseError(
    'refused',
    'It is not pinned to a commit, and `require_sha` is on.',
    "Ask for a pin, or turn off `require_sha` in Grok's config.",
  )
}
