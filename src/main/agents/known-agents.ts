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

/** The id of the agent that introduces itself to servers by this name. */
export function agentNamed(clientName: string): string | undefined {
  return adapters.find((adapter) => adapter.clientName === clientName)?.id
}
