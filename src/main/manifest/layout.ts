import { join } from 'node:path'
import { z } from 'zod'
import { attempt, GatehouseError, messageOf, toProblem } from '#shared/errors.ts'
import { msg, rewrite, type Translatable } from '#shared/i18n/translatable.ts'
import { isTable, readJson } from '../storage/documents.ts'
import { invalidFile } from '../storage/files.ts'
import { type ConfigKind, type FolderKind, type LoadedKind, loadTable } from './load-table.ts'
import type { Declarations } from './manifest.ts'
import { type RelativePath, relativePath, resolveInside } from './relative-path.ts'

const mostEntries = 1000

/** For hooks, servers, declared paths and whatever else a plugin can list many of in one file. */
export function checkEntryCount(count: number, file: string): void {
  if (count > mostEntries)
    throw invalidFile(
      file,
      msg('it lists more than the limit of {limit} entries', { limit: mostEntries.toLocaleString('en') }),
    )
}

/** A manifest or a catalog entry, and the file to name for what it declares. */
export type DeclaringFile = Declarations & { file: RelativePath }

interface Config {
  document: unknown
  file: RelativePath
}

export async function resolveDeclared(root: string, written: string): Promise<RelativePath | undefined> {
  return resolveInside(root, relativePath(written.replace(/^\$\{(GROK|CLAUDE)_PLUGIN_ROOT\}\//, '')))
}

/** The paths and inline settings that a manifest gives for a kind. Nothing if it does not speak of that kind. */
export function declaredFor(kind: LoadedKind, declarations: Declarations): unknown[] | undefined {
  if (kind === 'bin') return undefined
  const { [kind]: declared, experimental } = declarations
  const given = [declared, isTable(experimental) ? experimental[kind] : undefined]
  return given.some((value) => value !== undefined) ? given.flatMap((value) => value ?? []) : undefined
}

/** Says where a plugin keeps each kind of component, given what is declared for it. */
export class Layout {
  /** Every config file that was looked at, readable or not. */
  readonly configFiles = new Set<RelativePath>()
  readonly warnings: Translatable[] = []
  readonly #root: string
  readonly #sources: readonly DeclaringFile[]
  readonly #addsToDefaults: boolean

  /** In Grok and in a view, a declared place replaces the default one. Claude Code may load both. */
  constructor(root: string, sources: readonly DeclaringFile[], addsToDefaults: boolean) {
    this.#root = root
    this.#sources = sources
    this.#addsToDefaults = addsToDefaults
  }

  declares(kind: LoadedKind): boolean {
    return this.#sources.some((source) => declaredFor(kind, source))
  }

  async folders(kind: FolderKind): Promise<RelativePath[]> {
    const { paths, inline } = await this.#declared(kind)
    for (const { file } of inline)
      this.warnings.push(msg('{file}: `{kind}` should be a path or a list of paths.', { file, kind }))
    return this.#addsToDefaults || !this.declares(kind)
      ? [...new Set([...paths, loadTable[kind].path])]
      : paths
  }

  /** Highest first. Inline settings join the default file. */
  async configs(kind: ConfigKind): Promise<Config[]> {
    const { paths, inline, namesFiles } = await this.#declared(kind)
    const fallback = await resolveInside(this.#root, loadTable[kind].path)
    const files = new Set(paths)
    if (fallback !== undefined) this.configFiles.add(fallback)
    if (fallback !== undefined && (this.#addsToDefaults || !namesFiles)) files.add(fallback)

    const configs: Config[] = []
    for (const file of files) {
      this.configFiles.add(file)
      const document = await this.tolerate(() => readJson(join(this.#root, file), z.unknown()))
      if (document !== undefined) configs.push({ document, file })
    }
    return [...configs, ...inline]
  }

  /** A component that cannot be read is left out with a warning, and so never loads. */
  async tolerate<T>(read: () => T | Promise<T>): Promise<T | undefined> {
    const outcome = await attempt(read)
    if (outcome.ok) return outcome.value
    this.warnings.push(
      rewrite(messageOf(outcome.problem), (text) => text.replaceAll(join(this.#root, '/'), '')),
    )
    return undefined
  }

  async #declared(
    kind: LoadedKind,
  ): Promise<{ paths: RelativePath[]; inline: Config[]; namesFiles: boolean }> {
    const paths = new Set<RelativePath>()
    const inline: Config[] = []
    let namesFiles = false
    for (const source of this.#sources) {
      const items = declaredFor(kind, source) ?? []
      checkEntryCount(items.length, join(this.#root, source.file))
      for (const item of items) {
        if (typeof item !== 'string') inline.push({ document: item, file: source.file })
        const path = typeof item === 'string' ? await this.#resolve(kind, item, source.file) : undefined
        if (path !== undefined) paths.add(path)
        namesFiles ||= typeof item === 'string'
      }
    }
    return { paths: [...paths], inline, namesFiles }
  }

  async #resolve(kind: LoadedKind, written: string, file: string): Promise<RelativePath | undefined> {
    try {
      const path = await resolveDeclared(this.#root, written)
      if (path === undefined)
        this.warnings.push(
          msg('{file}: `{kind}` names {written}, which does not exist.', { file, kind, written }),
        )
      return path
    } catch (error) {
      throw new GatehouseError(
        'unsafe-path',
        msg('{file}, `{kind}`: {cause}', {
          file: join(this.#root, file),
          kind,
          cause: messageOf(toProblem(error)),
        }),
      )
    }
  }
}
