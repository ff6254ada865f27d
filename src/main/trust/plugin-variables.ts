import { folderVariable, type Variables } from '../config/variables.ts'
import type { Place } from './views.ts'

/** The variables by which a plugin's commands find its files and its data. */
export function pluginVariables({ root, data }: Place): Variables {
  return {
    GROK_PLUGIN_ROOT: root,
    CLAUDE_PLUGIN_ROOT: root,
    GROK_PLUGIN_DATA: data,
    CLAUDE_PLUGIN_DATA: data,
    // Codex's names.
    PLUGIN_ROOT: root,
    PLUGIN_DATA: data,
  }
}

/** Those, the folder of a bundle, and a plugin's options, whose names hold a dot. */
export function isPluginVariable(name: string): boolean {
  return name === folderVariable || /^(?:GROK_|CLAUDE_)?PLUGIN_(?:ROOT|DATA)$|\./.test(name)
}
