import type { Phrase } from '#shared/i18n/translatable.ts'
import type { Phrase as WindowPhrase } from './translate.ts'

export type StepName =
  | 'sign-in'
  | 'enable-tool'
  | 'review-tools'
  | 'disable-plugin'
  | 'project'
  | 'sources'
  | 'install'
  | 'add-server'
  | 'other-client'
  | 'show-file'
  | 'servers'
  | 'tools'
  | 'marketplace'
  | 'plugins'
  | 'trust'
  | 'agents'

export interface Rewording {
  says: WindowPhrase
  step?: StepName
  /** The phrase's parameter that holds the step's subject. */
  on?: string
}

/** The host's advice names a command to type. The window has its own words for each, and a button. */
export const rewordings: Partial<Record<Phrase, Rewording>> = {
  'Run `gatehouse mcp login {id}`.': { says: 'Sign in, and try again.', step: 'sign-in', on: 'id' },
  'Run `gatehouse tool enable {id}`.': {
    says: 'Nothing can call it until you switch it on.',
    step: 'enable-tool',
    on: 'id',
  },
  'Run `gatehouse tool review {server}`.': {
    says: 'Review the changes first.',
    step: 'review-tools',
    on: 'server',
  },
  'Run `gatehouse plugin adopt {name}` first.': { says: 'Adopt it first.', step: 'plugins', on: 'name' },
  'Run `gatehouse plugin update {id}` for a newer version.': {
    says: 'Check it for an update to get a newer version.',
    step: 'plugins',
    on: 'id',
  },
  'Run `gatehouse project trust` in {folder}, or give the full path.': {
    says: 'Trust the project in {folder}, or give the full path.',
    step: 'project',
  },
  'A shared process has none. Give the full path, or run `gatehouse mcp mode {id} --no-shared`.': {
    says: 'A shared process has none. Give the full path, or stop sharing it in its settings.',
    step: 'servers',
    on: 'id',
  },
  'Add it with `gatehouse mcp add` first.': { says: 'Add it to your own config first.', step: 'add-server' },
  'To copy it, run `gatehouse plugin install {root}`.': {
    says: 'To copy it, install it from `{root}`.',
    step: 'install',
    on: 'root',
  },
  'Choose one of {list}. For any other, see `gatehouse agent snippet`.': {
    says: 'Choose one of {list}. Any other can be connected by hand.',
    step: 'other-client',
  },
  'Make it writable, or change it by hand; `gatehouse agent snippet` prints the entry.': {
    says: 'Make it writable, or add the entry by hand.',
    step: 'other-client',
  },
  'Restore the file, or set the switches again with `gatehouse plugin trust`.': {
    says: 'Restore the file, or review the plugin and set its switches again.',
    step: 'trust',
  },
  "Export the value in your shell's profile, and remove it with `{command}`.": {
    says: 'Export the value in your shell’s profile, and forget it under the server’s Variables.',
    step: 'servers',
  },
  '`{id}` is not delivered: Grok would take that as switching on {dormant}. Run `gatehouse plugin disable {dormantId}`.':
    {
      says: '`{id}` is not delivered: Grok would take that as switching on {dormant}. Disable that one first.',
      step: 'disable-plugin',
      on: 'dormantId',
    },
  '{name} has rules or hooks for {list}, which do not match calls through the `gatehouse` entry. Run `gatehouse agent connect {id} --tools each`.':
    {
      says: '{name} has rules or hooks for {list}, which do not match calls through the `gatehouse` entry. Change its tool mode to “Each server”.',
      step: 'agents',
      on: 'id',
    },
  'See `gatehouse marketplace list`.': { says: 'It may have been renamed or removed.', step: 'sources' },
  'See `gatehouse mcp list`.': { says: 'It may have been renamed or removed.', step: 'servers' },
  'See `gatehouse tool list`.': { says: 'It may have been renamed or removed.', step: 'tools' },
  'See `gatehouse plugin list`.': { says: 'It may have been renamed or removed.', step: 'plugins' },
  'See `gatehouse plugin list --available`.': { says: 'Your sources do not offer it.', step: 'marketplace' },
  'See `gatehouse plugin show {id}`.': { says: 'Its options may have changed.', step: 'plugins', on: 'id' },
  'Read its log, or run its command in a terminal.': { says: 'Its log may say why.' },
  'Run `gatehouse stop` first.': { says: 'Quit the other copy of Gatehouse first.' },
  'Choose another with --port.': { says: 'Close the program that uses it, and start Gatehouse again.' },
  'Check that `git clone` of it works in a terminal without asking anything.': {
    says: 'Check the address. A private repository needs an SSH key, or a sign-in that git has stored.',
  },
}
