import { join, resolve } from 'node:path'
import { gatewayName } from '../../config/launcher.ts'
import { mapValues } from '../../config/variables.ts'
import type { Table } from '../../storage/documents.ts'
import { canonicalOrResolved, listFolder, removeTree } from '../../storage/files.ts'
import { viewsFolder } from '../../storage/homes.ts'
import { setAt } from '../../storage/json-file.ts'
import { tableAt } from '../../storage/toml-file.ts'
import { copyView } from '../../trust/views.ts'
import type { Adapter, Courier, Parcel, Site } from '../adapter.ts'
import { readConfig, tableIn } from '../config-file.ts'
import { refuseAllowList, wholeSeconds } from '../dialects.ts'
import { keepOnly, keyOf, nameTaken } from '../view-marketplace.ts'

function copies({ folder }: Site): string {
  return join(folder, 'plugins', 'cache', gatewayName)
}

/** The name that Codex gives a copy. Under any other it would make its own beside ours. */
function versionOf({ permit }: Parcel): string {
  return /^\w[\w.+-]*$/.exec(permit.plugin.version ?? '')?.[0] ?? 'local'
}

/** Codex loads a copy in its cache, and follows no link there. */
const courier: Courier = {
  copies,

  async loaded(_homes, { file }, parcels) {
    const config = await readConfig(file)
    return parcels.filter((parcel) => tableIn(config, 'plugins', keyOf(parcel)).enabled === true)
  },

  async edits(homes, { file }, parcels) {
    const source = viewsFolder(homes)
    const known = tableIn(await readConfig(file), 'marketplaces', gatewayName)
    if ((known.source ?? source) !== source) {
      if (parcels.length === 0) return []
      throw nameTaken(file)
    }
    const change = (document: Table): void => {
      const marketplace = parcels.length > 0 ? { source_type: 'local', source, ...known } : undefined
      setAt(document, ['marketplaces', gatewayName], marketplace)
      keepOnly(document, 'plugins', parcels)
      // One that the user has switched off in Codex stays off there.
      for (const parcel of parcels) tableAt(tableAt(document, 'plugins'), keyOf(parcel)).enabled ??= true
    }
    return [{ file, change, last: false }]
  },

  async prepare(homes, site, parcels, checks) {
    for (const parcel of parcels) {
      const version = versionOf(parcel)
      const mend = async (): Promise<void> => {
        const folder = await canonicalOrResolved(join(copies(site), parcel.name))
        for (const other of await listFolder(folder))
          if (other !== version) await removeTree(join(folder, other))
        await copyView(homes, parcel.permit, join(folder, version), join(site.folder, 'plugins'))
      }
      // Another version may appear in the folder above.
      await checks.unlessUnchanged(join(copies(site), parcel.name, version), parcel.permit, mend, ['..'])
    }
  },
}

export const codex: Adapter = {
  id: 'codex',
  name: 'Codex',
  locate: ({ homes, env }) => {
    const folder = resolve(env.CODEX_HOME || join(homes.user, '.codex'))
    return { folder, file: join(folder, 'config.toml') }
  },
  serversKey: 'mcp_servers',
  // Its own 10 s may not be enough for a host that must first start the servers.
  entryExtras: { startup_timeout_sec: 60 },
  translate: (written) => {
    refuseAllowList(written, 'enabled_tools')
    return {
      ...written,
      headers: {
        ...tableIn(written, 'http_headers'),
        ...mapValues(tableIn(written, 'env_http_headers'), (variable) => `\${${String(variable)}}`),
      },
      oauth: undefined,
      oauth_client_id: tableIn(written, 'oauth').client_id,
      oauth_scopes: written.scopes,
      startup_timeout_sec:
        wholeSeconds(written.startup_timeout_sec, 1) ?? wholeSeconds(written.startup_timeout_ms, 1000),
      tool_timeout_sec: wholeSeconds(written.tool_timeout_sec, 1),
    }
  },
  reload: 'Restart Codex. It asks you to approve new hooks before it runs them.',
  courier,
}
