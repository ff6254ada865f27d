import type { Label } from '#shared/i18n/translatable.ts'
import { visible } from '#shared/text.ts'

const commandRisks: [(command: string) => boolean, Label][] = [
  [fetchesUnpinned, 'Fetches unpinned code each time it starts'],
  [(command) => command.split('\n').some(pipesDownloadToShell), 'Pipes a download to a shell'],
  [(command) => /(^|[\s;&|'])sudo\s/.test(command), 'Asks for administrator rights'],
  [(command) => /^http:\/\/(?!localhost[:/]|127\.|\[::1\])/.test(command), 'Sends data without encryption'],
]

/** Finding no risk says nothing about safety. */
export function risksOfCommand(command: string): Label[] {
  return commandRisks.filter(([applies]) => applies(command)).map(([, risk]) => risk)
}

export function risksOfText(text: string): Label[] {
  return visible(text) === text.replaceAll('\r\n', '\n') ? [] : ['Holds hidden characters']
}

function pipesDownloadToShell(line: string): boolean {
  const follows = (first: RegExp, then: RegExp): boolean => {
    const at = line.search(first)
    return at >= 0 && then.test(line.slice(at))
  }
  return (
    follows(/\b(curl|wget|iwr|irm)\b/, /\|\s*(sudo\s+)?((ba|z|da)?sh|python3?|node|iex)\b/) ||
    follows(/sh\b/, /[<$]\((curl|wget)\b/)
  )
}

function fetchesUnpinned(command: string): boolean {
  const [, ...launches] = command.split(/\b(?:npx|bunx|uvx|pipx run|(?:pnpm|yarn) dlx)(?=\s)/)
  return launches.some((rest) => {
    const name = rest.split(/[\s']+/).find((word) => word !== '' && !word.startsWith('-'))
    return name !== undefined && !/^[.$/]|.(@|==)v?\d+\.\d+\.\d|[@#][0-9a-f]{40}/.test(name)
  })
}
