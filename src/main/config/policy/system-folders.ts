/** Where an administrator puts each agent's files. */
export interface SystemFolders {
  /** Grok documents none for Windows. */
  grok?: string
  claude: string
}

/** No variable moves these, or a user could point them at an empty folder. */
export function systemFolders(): SystemFolders {
  if (process.platform === 'win32') return { claude: String.raw`C:\Program Files\ClaudeCode` }
  const claude =
    process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'
  return { grok: '/etc/grok', claude }
}
