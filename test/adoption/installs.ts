import { readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import { parse as parseJsonc } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'
import { grokId } from '#main/plugins/enablement.ts'
import { type Files, under } from '../support/files.ts'
import { createRepository } from '../support/git.ts'
import type { Sandbox } from '../support/sandbox.ts'

// Installs as Claude Code 2.1 and Grok 1.0 write them. test/system/adoption.test.ts has the agents write their own.

const userConfig = { region: { title: 'Region' }, depth: { title: 'Depth', type: 'number' } }

export function tide(version = '1.0.0', more: object = {}): Files {
  return {
    '.claude-plugin/plugin.json': { name: 'tide', version, userConfig: { ...userConfig, ...more } },
    'skills/note/SKILL.md': 'Takes a note.\n',
    'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } },
  }
}

export const switchedOn = { enabledPlugins: { 'tide@shop': true } }

/** Without `projects`, for the user. Otherwise for each of those folders, in the scope that it names. */
export function installInClaude(
  sandbox: Sandbox,
  projects?: Record<string, 'project' | 'local'>,
  files = tide(),
) {
  const installPath = sandbox.write('home/.claude/plugins/cache/shop/tide/1.0.0', files)
  const record = {
    installPath,
    version: '1.0.0',
    installedAt: '2026-01-01T00:00:00.000Z',
    gitCommitSha: 'c'.repeat(40),
  }
  const records = Object.entries(projects ?? {}).map(([folder, scope]) => {
    const settings = scope === 'local' ? 'settings.local.json' : 'settings.json'
    return { scope, projectPath: sandbox.write(folder, { [`.claude/${settings}`]: switchedOn }), ...record }
  })
  sandbox.write('home/.claude', {
    'settings.json': {
      ...(!projects && switchedOn),
      pluginConfigs: { 'tide@shop': { options: { region: 'north', depth: 3 } } },
    },
    'plugins/installed_plugins.json': {
      version: 2,
      plugins: { 'tide@shop': projects ? records : [{ scope: 'user', ...record }] },
    },
    'plugins/data/tide-shop/notes.txt': 'Kept.',
  })
  return installPath
}

/** A clone with a commit and an edit of the user's, which holds each of `plugins` in a folder. */
export function installInGrok(sandbox: Sandbox, plugins: Record<string, Files> = { tide: tide() }) {
  const files = Object.assign({}, ...Object.entries(plugins).map(([name, own]) => under(name, own)))
  const clone = createRepository(sandbox.path('home/.grok/installed-plugins/all-1234'), files)
  const local = clone.commit({ 'NOTES.md': 'Mine.' })
  sandbox.write(clone.folder, { 'draft.md': 'Not committed.' })
  const record = {
    kind: { type: 'Git', url: 'https://example.invalid/all.git', git_ref: 'main', commit: clone.first },
    installed_at: '2026-01-01T00:00:00+00:00',
    updated_at: '2026-01-01T00:00:00+00:00',
    path: clone.folder,
    plugins: Object.fromEntries(
      Object.keys(plugins).map((name) => [name, { subdir: name, version: '1.0.0' }]),
    ),
    marketplace: {
      source_url_or_path: 'https://example.invalid/shop.git',
      source_display_name: 'shop',
      plugin_subdir: 'all',
    },
  }
  sandbox.write('home/.grok', {
    'installed-plugins/registry.json': { version: 1, repos: { 'all-1234': record } },
    [`plugin-data/${grokId('install', join(clone.folder, 'tide'), 'tide')}/notes.txt`]: 'Kept.',
  })
  sandbox.configure({ plugins: { enabled: Object.keys(plugins) } })
  return { ...clone, local }
}

/** What every file outside our home says, but for lock files, our plugins' own data and an empty list of trusted roots. */
export function agentFiles(sandbox: Sandbox): Record<string, unknown> {
  const ours = /^home\/\.gatehouse\/|plugin-data\/config\/|\.lock$/
  return Object.fromEntries(
    readdirSync(sandbox.root, { recursive: true, withFileTypes: true }).flatMap((entry) => {
      const file = relative(sandbox.root, join(entry.parentPath, entry.name))
      if (entry.isDirectory() || ours.test(file)) return []
      const text = sandbox.read(file)
      if (file.endsWith('trusted-plugins') && text === '') return []
      return [
        [file, file.endsWith('.json') ? parseJsonc(text) : file.endsWith('.toml') ? parseToml(text) : text],
      ]
    }),
  )
}
