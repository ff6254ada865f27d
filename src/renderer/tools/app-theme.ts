import type { McpUiHostContext, McpUiStyleVariableKey } from '@modelcontextprotocol/ext-apps/app-bridge'

export const darkMode = matchMedia('(prefers-color-scheme: dark)')

/** Our colours under the names that MCP Apps use. */
const colours: Partial<Record<McpUiStyleVariableKey, string>> = {
  '--color-background-primary': 'canvas',
  '--color-background-secondary': 'sunken',
  '--color-background-tertiary': 'hover',
  '--color-background-inverse': 'ink',
  '--color-text-primary': 'ink',
  '--color-text-secondary': 'muted',
  '--color-text-inverse': 'canvas',
  '--color-text-info': 'accent',
  '--color-text-danger': 'bad',
  '--color-text-success': 'good',
  '--color-text-warning': 'warn',
  '--color-border-primary': 'edge',
  '--color-border-secondary': 'line',
  '--color-ring-primary': 'accent',
}

/** `probe` is any element of ours. Each of our colours is a pair, which only an element turns into one. */
export function currentTheme(probe: HTMLElement): Pick<McpUiHostContext, 'theme' | 'styles'> {
  const variables = Object.entries(colours).map(([name, colour]) => {
    probe.style.color = `var(--color-${colour})`
    return [name, getComputedStyle(probe).color]
  })
  return { theme: darkMode.matches ? 'dark' : 'light', styles: { variables: Object.fromEntries(variables) } }
}
