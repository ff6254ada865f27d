import { join } from 'node:path'
import { msg } from '#shared/i18n/translatable.ts'
import type { Suggestion } from '#shared/marketplaces.ts'
import { repositoryKey } from './git-location.ts'
import type { Marketplace } from './marketplace.ts'
import { addressOf } from './source.ts'

/** Marketplaces to offer someone who does not have them yet. Official never means reviewed. */
export function suggestMarketplaces(resources: string, added: readonly Marketplace[]): Suggestion[] {
  const suggestions: Suggestion[] = [
    {
      title: 'Gatehouse examples',
      description: msg('Small, readable plugins that come with the app.'),
      source: join(resources, 'marketplace'),
      offline: true,
    },
    {
      title: 'xAI Official',
      description: msg("Grok Build's own marketplace."),
      source: 'https://github.com/xai-org/plugin-marketplace.git',
      offline: false,
    },
    {
      title: 'Claude plugins',
      description: msg("Anthropic's directory for Claude Code."),
      source: 'https://github.com/anthropics/claude-plugins-official.git',
      offline: false,
    },
  ]
  const have = new Set(added.map(({ subscription }) => repositoryKey(addressOf(subscription.source))))
  return suggestions.filter(({ source }) => !have.has(repositoryKey(source)))
}
