import { basename, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { gatewayName } from '../config/launcher.ts'
import type { Table } from '../storage/documents.ts'
import { readText, writeAtomically } from '../storage/files.ts'
import { type Homes, viewsFolder } from '../storage/homes.ts'
import { setAt } from '../storage/json-file.ts'
import type { DeliveredPlugin } from './adapter.ts'
import { tableIn } from './config-file.ts'

function viewCatalogFile(homes: Homes): string {
  return join(viewsFolder(homes), '.claude-plugin', 'marketplace.json')
}

/**
 * Presents the views as a marketplace, which is how Claude Code and Codex take plugins. They are not under
 * `plugins/`, where Grok would pick them up from Claude Code's settings without being connected.
 */
export async function writeViewCatalog(homes: Homes, plugins: readonly DeliveredPlugin[]): Promise<void> {
  const file = viewCatalogFile(homes)
  const catalog = {
    name: gatewayName,
    owner: { name: 'Gatehouse' },
    metadata: { description: 'Written by Gatehouse, format version 1. Changes are overwritten.' },
    plugins: plugins.map(({ name, view }) => ({ name, source: `./${basename(view)}` })),
  }
  const text = `${JSON.stringify(catalog, null, 2)}\n`
  if ((await readText(file)) !== text) await writeAtomically(file, text)
}

export function keyOf({ name }: DeliveredPlugin): string {
  return `${name}@${gatewayName}`
}

/** Takes out of the table under `key` every plugin of our marketplace but these. */
export function keepOnly(document: Table, key: string, plugins: readonly DeliveredPlugin[]): void {
  const kept = new Set(plugins.map(keyOf))
  for (const listed of Object.keys(tableIn(document, key))) {
    if (listed.endsWith(`@${gatewayName}`) && !kept.has(listed)) setAt(document, [key, listed], undefined)
  }
}

export function nameTaken(file: string): GatehouseError {
  return new GatehouseError(
    'conflict',
    msg('{file} already has a marketplace named `{gatewayName}`, so no plugin can be delivered.', {
      file,
      gatewayName,
    }),
    'Remove that marketplace there.',
  )
}
