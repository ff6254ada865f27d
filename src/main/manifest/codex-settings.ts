import { join, posix } from 'node:path'
import { isTable, type Table } from '../storage/documents.ts'
import { readText } from '../storage/files.ts'
import { parseYaml } from './header.ts'
import { type RelativePath, relativePath, resolveInside } from './relative-path.ts'

/** What Codex reads beside a skill: how to show it, when to use it, and servers to install for it. */
export interface CodexSettings {
  file: RelativePath
  /** Without the servers, which Codex would start outside the gate. */
  kept: Table
  namesServers: boolean
}

export function codexSettingsPath(skill: string): RelativePath {
  return relativePath(posix.join(posix.dirname(skill), 'agents/openai.yaml'))
}

export async function readCodexSettings(root: string, skill: string): Promise<CodexSettings | undefined> {
  const file = await resolveInside(root, codexSettingsPath(skill))
  if (file === undefined) return undefined
  const parsed = await parseYaml((await readText(join(root, file))) ?? '')
  const { interface: looks, policy, dependencies } = isTable(parsed) ? parsed : {}
  return { file, kept: { interface: looks, policy }, namesServers: dependencies !== undefined }
}
