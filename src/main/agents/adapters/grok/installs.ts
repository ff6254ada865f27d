import { basename, isAbsolute, join, resolve } from 'node:path'
import { z } from 'zod'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import type { GrokConfig } from '../../../config/grok-config.ts'
import type { AgentCopy, AgentInstall, Candidate } from '../../../plugins/plugin.ts'
import { readJson } from '../../../storage/documents.ts'
import { canonicalOrResolved, isWithin, removeTree, writeAtomically } from '../../../storage/files.ts'
import { withGrokLock } from '../../../storage/flock.ts'
import { expandTilde, type Homes } from '../../../storage/homes.ts'
import { editJsonFile } from '../../../storage/json-file.ts'
import type { ReadTracker } from '../../../storage/read-tracker.ts'

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined)
const registrySchema = z.object({
  version: z.literal(1),
  repos: z.record(
    z.string(),
    z.object({
      kind: z.object({ url: text, source_path: text, git_ref: text, commit: text, subdir: text }),
      path: z.string(),
      plugins: z.record(z.string(), z.object({ subdir: text })),
      marketplace: z.object({ source_display_name: text }).nullish(),
    }),
  ),
})

function installFolder(homes: Homes, config: GrokConfig): string {
  return resolve(homes.grok, expandTilde(config.plugins.install_dir ?? 'installed-plugins', homes))
}

export async function grokInstalls(
  homes: Homes,
  config: GrokConfig,
  tracker: ReadTracker,
): Promise<Candidate[]> {
  const file = join(installFolder(homes, config), 'registry.json')
  const repos = (await tracker.read(file, () => readJson(file, registrySchema)))?.repos ?? {}
  return Object.entries(repos).flatMap(([key, { kind, path, plugins, marketplace }]) =>
    Object.entries(plugins).map(([member, { subdir }]): Candidate => {
      const origin = {
        source: kind.url ?? kind.source_path ?? path,
        ref: kind.git_ref,
        commit: kind.commit,
        subdir: subdir ?? kind.subdir,
      }
      return {
        path: join(path, subdir ?? ''),
        scope: 'install',
        origin: 'Installed by Grok',
        agentInstall: { agent: 'grok', key, member, marketplace: marketplace?.source_display_name, origin },
      }
    }),
  )
}

/** Takes one plugin out of Grok's registry. Its files go with the last plugin of their record. */
export function releaseFromGrok(
  homes: Homes,
  config: GrokConfig,
  { key, member = '' }: AgentInstall,
): Promise<void> {
  const folder = installFolder(homes, config)
  const file = join(folder, 'registry.json')
  return withGrokLock(file, join(folder, 'registry.lock'), async () => {
    const repo = (await readJson(file, registrySchema))?.repos[key]
    if (!repo)
      throw new GatehouseError('not-found', msg('{file} no longer lists `{member}`.', { file, member }))
    const last = Object.keys(repo.plugins).every((name) => name === member)
    await editJsonFile(file, last ? ['repos', key] : ['repos', key, 'plugins', member], undefined)
    const [store, files] = await Promise.all([canonicalOrResolved(folder), canonicalOrResolved(repo.path)])
    if (last && files !== store && isWithin(store, files)) await removeTree(files)
  })
}

export function grokCopyFolder(homes: Homes, config: GrokConfig, key: string): string {
  return join(installFolder(homes, config), key)
}

/** The copy gets a record of its own, since the one that it came from may still hold other plugins. */
export function restoreToGrok(
  homes: Homes,
  config: GrokConfig,
  { source, ref, commit, subdir }: AgentInstall['origin'],
  { root, name, version }: AgentCopy,
): Promise<void> {
  const folder = installFolder(homes, config)
  const file = join(folder, 'registry.json')
  const now = new Date().toISOString()
  const kind =
    isAbsolute(source) || !commit
      ? { type: 'Local', source_path: source, subdir }
      : { type: 'Git', url: source, git_ref: ref, commit, subdir }
  const record = { kind, installed_at: now, updated_at: now, path: root, plugins: { [name]: { version } } }
  return withGrokLock(file, join(folder, 'registry.lock'), async () => {
    if (!(await readJson(file, registrySchema)))
      await writeAtomically(file, '{\n  "version": 1,\n  "repos": {}\n}\n')
    await editJsonFile(file, ['repos', basename(root)], JSON.parse(JSON.stringify(record)))
  })
}
