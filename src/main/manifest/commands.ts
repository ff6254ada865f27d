import { posix } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import type { Component } from '#shared/components.ts'
import { findLoadedFiles } from './find-files.ts'
import { splitDocument } from './header.ts'
import { namedCommandOf } from './named-commands.ts'
import type { Part } from './part.ts'
import type { PluginContent } from './read-plugin.ts'

/** A command with its text, for an agent that has to be given it in another form. */
export interface Command {
  component: Component
  /** Inside its folder of commands. */
  path: string
  body: string
}

/** The commands among `parts`. `read` gives the text of one of the plugin's files. */
export async function listCommands(
  { tree, folders }: PluginContent,
  parts: readonly Part[],
  read: (file: string) => Promise<string>,
): Promise<Command[]> {
  const located: { real: string; path: string }[] = []
  for (const folder of folders.commands) {
    for (const { path, real } of await findLoadedFiles(tree.root, 'commands', [folder]))
      located.push({ real, path: posix.relative(`/${folder}`, `/${path}`) || posix.basename(path) })
  }
  const byFile = groupBy(located, ({ real }) => real)
  const commands: Command[] = []
  for (const part of parts.filter(({ component }) => component.kind === 'commands')) {
    const { component } = part
    const named = namedCommandOf(part)
    const path = named?.path ?? byFile.get(component.file)?.[0]?.path
    if (path === undefined) continue
    commands.push({
      component,
      path,
      body: splitDocument(named?.content ?? (await read(component.file))).body,
    })
  }
  return commands
}
