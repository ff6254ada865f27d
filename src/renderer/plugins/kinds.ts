import {
  Activity,
  Blocks,
  BookOpen,
  Bot,
  Braces,
  FileCode,
  type LucideIcon,
  MessageSquareText,
  Palette,
  Server,
  Settings,
  SquareSlash,
  Terminal,
  Webhook,
  Workflow,
} from 'lucide-react'
import { type Kind, kindCounts, kinds } from '#shared/components.ts'
import { type Label, listOf, t } from '../i18n/translate.ts'

interface KindLook {
  title: Label
  icon: LucideIcon
}

export const kindLooks: Record<Kind, KindLook> = {
  skills: { title: 'Skill', icon: BookOpen },
  commands: { title: 'Command', icon: SquareSlash },
  agents: { title: 'Agent', icon: Bot },
  hooks: { title: 'Hook', icon: Webhook },
  mcpServers: { title: 'MCP server', icon: Server },
  lspServers: { title: 'Language server', icon: Braces },
  scripts: { title: 'Script', icon: FileCode },
  outputStyles: { title: 'Output style', icon: MessageSquareText },
  bin: { title: 'Program on the PATH', icon: Terminal },
  monitors: { title: 'Monitor', icon: Activity },
  workflows: { title: 'Workflow', icon: Workflow },
  settings: { title: 'Setting', icon: Settings },
  themes: { title: 'Theme', icon: Palette },
  apps: { title: 'App', icon: Blocks },
}

/** For example "2 skills, 1 hook". */
export function describeCounts(countOf: (kind: Kind) => number): string {
  return listOf(kinds.map((kind) => countOf(kind) > 0 && t(kindCounts[kind], { count: countOf(kind) })))
}

export function describeComponents(components: readonly { kind: Kind }[]): string {
  return describeCounts((kind) => components.filter((component) => component.kind === kind).length)
}
