import { join, resolve } from 'node:path'
import { z } from 'zod'
import type { GrokConfig } from '../../../config/grok-config.ts'
import type { Candidate } from '../../../plugins/plugin.ts'
import { readJson } from '../../../storage/documents.ts'
import { expandTilde, type Homes } from '../../../storage/homes.ts'
import type { ReadTracker } from '../../../storage/read-tracker.ts'

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined)
export const registrySchema = z.object({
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

export function installFolder(homes: Homes, config: GrokConfig): string {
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
