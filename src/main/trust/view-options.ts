import { isDeepStrictEqual } from 'node:util'
import { ownValue } from '#shared/collections.ts'
import { inlineShell } from '../manifest/documents.ts'
import type { PluginFiles } from '../plugins/plugin.ts'

/** By key, the values of a plugin's options that may stand in its view. */
export type ViewOptions = Readonly<Record<string, string>>

/** A secret never enters a view. */
export function viewOptionsOf(
  { options }: PluginFiles,
  chosen: Readonly<Record<string, string>>,
): ViewOptions {
  return Object.fromEntries(
    Object.entries(options).flatMap(([key, { sensitive, default: byDefault }]) => {
      const value = Object.hasOwn(chosen, key) ? chosen[key] : byDefault
      return sensitive || value === undefined ? [] : [[key, value]]
    }),
  )
}

/**
 * Claude Code fills options into a document from its own settings, which know nothing of a view. A default is the
 * author's text, so a document stays unfilled where that would give it a command that its review did not show.
 */
export function withOptions(body: string, options: ViewOptions): string {
  const fill = (text: string): string =>
    text.replace(/\$\{user_config\.(\w+)\}/g, (written, key: string) => ownValue(options, key) ?? written)
  const filled = fill(body)
  return filled === body || isDeepStrictEqual(inlineShell(filled), inlineShell(body).map(fill))
    ? filled
    : body
}
