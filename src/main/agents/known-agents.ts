import type { Variables } from '../config/variables.ts'
import type { Homes } from '../storage/homes.ts'
import type { Adapter } from './adapter.ts'
import { claudeDesktop } from './adapters/claude-desktop.ts'
import { claude } from './adapters/claude/adapter.ts'
import { codex } from './adapters/codex.ts'
import { cursor } from './adapters/cursor.ts'
import { gemini } from './adapters/gemini.ts'
import { grok } from './adapters/grok/adapter.ts'
import { vscode, vscodeInsiders } from './adapters/vscode.ts'

export const adapters: readonly Adapter[] = [
  grok,
  claude,
  codex,
  claudeDesktop,
  cursor,
  vscode,
  gemini,
  vscodeInsiders,
]

/** The folders and files that hold the agents' own settings. */
export async function agentPlaces(homes: Homes, env: Variables): Promise<string[]> {
  const sites = await Promise.all(
    adapters.map(async ({ locate }) => locate({ homes, env, platform: process.platform })),
  )
  return sites.flatMap(({ folder, file }) => [folder, file])
}

/** The id of the agent that introduces itself to servers by this name. */
export function agentNamed(clientName: string): string | undefined {
  return adapters.find((adapter) => adapter.clientName === clientName)?.id
}
