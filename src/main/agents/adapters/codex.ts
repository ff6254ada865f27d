import { join, resolve } from 'node:path'
import { gatewayName } from '../../config/launcher.ts'
import { listCommands } from '../../manifest/commands.ts'
import { handlerTypeOf, type Hook, isForeignHook } from '../../manifest/hooks.ts'
import { rootSkill } from '../../manifest/load-table.ts'
import type { Part } from '../../manifest/part.ts'
import type { PluginContent } from '../../manifest/read-plugin.ts'
import type { Table } from '../../storage/documents.ts'
import { canonicalOrResolved, listFolder, readText, removeTree } from '../../storage/files.ts'
import { viewsFolder } from '../../storage/homes.ts'
import { setAt } from '../../storage/json-file.ts'
import { tableAt } from '../../storage/toml-file.ts'
import { copyView } from '../../trust/views.ts'
import type { Adapter, PluginDeliverer, DeliveredPlugin, Site } from '../adapter.ts'
import { projectsWhere, readConfig, tableIn } from '../config-file.ts'
import { hookMatchers } from '../rules.ts'
import { keepOnly, keyOf, nameTaken } from '../view-marketplace.ts'
import { commandSkills } from './codex-commands.ts'
import { dialect } from './codex-dialect.ts'

function copies({ folder }: Site): string {
  return join(folder, 'plugins', 'cache', gatewayName)
}

/** The name that Codex gives a copy. Under any other it would make its own beside ours. */
function versionOf({ permit }: DeliveredPlugin): string {
  return /^\w[\w.+-]*$/.exec(permit.plugin.version ?? '')?.[0] ?? 'local'
}

const hookEvents = new Set(
  `PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart SessionEnd UserPromptSubmit
  SubagentStart SubagentStop Stop Interrupt`.split(/\s+/),
)
const knownHooks = { events: (event: string) => hookEvents.has(event), types: ['command', 'mcp_tool'] }
/** It passes over these two, but refuses a hooks file that holds any other. */
const readableHooks = [...knownHooks.types, 'prompt', 'agent']

async function skips(parts: readonly Part[], content: PluginContent): Promise<Part[]> {
  const read = async (file: string): Promise<string> => (await readText(join(content.tree.root, file))) ?? ''
  const skills = commandSkills(await listCommands(content, parts, read))
  const converted = new Set(skills.map(({ command }) => command.component))
  const refusesHooks = parts.some(
    ({ component: { kind, within }, definition }) =>
      kind === 'hooks' && !within && !readableHooks.includes(handlerTypeOf(definition as Hook)),
  )
  return parts.filter((part) => {
    const { kind, file } = part.component
    if (kind === 'commands') return !converted.has(part.component)
    if (kind === 'skills') return file === rootSkill
    return kind === 'hooks' && (refusesHooks || isForeignHook(part, knownHooks))
  })
}

/** Codex loads a copy in its cache, and follows no link there. */
const deliverer: PluginDeliverer = {
  files: ({ file }) => [file],
  copies,
  skips,
  projectSwitches: {
    file: (project) => join(project, '.codex', 'config.toml'),
    switchesOn: false,
    keyOf,
    read: (document, key) => tableIn(document, 'plugins', key).enabled,
    write: (document, key, on) => setAt(document, ['plugins', key, 'enabled'], on),
  },
  hooksNeed: 'Its hooks stay silent until you approve them in Codex, with `/hooks`.',
  dataFolders: ({ folder }) => join(folder, 'plugins', 'data'),

  async loaded(_homes, { file }, plugins) {
    const config = await readConfig(file)
    return plugins.filter((plugin) => tableIn(config, 'plugins', keyOf(plugin)).enabled === true)
  },

  async edits(homes, { file }, plugins) {
    const source = viewsFolder(homes)
    const known = tableIn(await readConfig(file), 'marketplaces', gatewayName)
    if ((known.source ?? source) !== source) {
      if (plugins.length === 0) return []
      throw nameTaken(file)
    }
    const change = (document: Table): void => {
      const marketplace = plugins.length > 0 ? { source_type: 'local', source, ...known } : undefined
      setAt(document, ['marketplaces', gatewayName], marketplace)
      keepOnly(document, 'plugins', plugins)
      // One that the user has switched off in Codex stays off there.
      for (const plugin of plugins) tableAt(tableAt(document, 'plugins'), keyOf(plugin)).enabled ??= true
    }
    return [{ file, change, last: false }]
  },

  async prepare(homes, site, plugins, checks) {
    for (const plugin of plugins) {
      const version = versionOf(plugin)
      const mend = async (): Promise<void> => {
        const folder = await canonicalOrResolved(join(copies(site), plugin.name))
        for (const other of await listFolder(folder))
          if (other !== version) await removeTree(join(folder, other))
        await copyView(
          homes,
          plugin.permit,
          join(folder, version),
          join(site.folder, 'plugins'),
          commandSkills,
        )
      }
      // Another version may appear in the folder above.
      await checks.unlessUnchanged(join(copies(site), plugin.name, version), plugin.permit, mend, ['..'])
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
  entryExtras: (variables) => ({
    // Its own 10 s may not be enough for a host that must first start the servers.
    startup_timeout_sec: 60,
    // Its own limit would end a call that the server's settings allow.
    tool_timeout_sec: 86_400,
    // It passes a server only the variables that are listed.
    ...(variables.length > 0 && { env_vars: variables }),
  }),
  launchKeys: ['bearer_token_env_var', 'http_headers', 'env_http_headers', 'scopes'],
  rules: {
    files: ({ folder, file }) => [file, join(folder, 'hooks.json')],
    texts: hookMatchers,
  },
  dialect,
  clientName: 'codex-mcp-client',
  folderTrust: {
    folders: (config) => projectsWhere(config, ({ trust_level: level }) => level === 'trusted'),
    coversSubfolders: false,
  },
  reload: 'Restart Codex. It asks you to approve new hooks before it runs them.',
  deliverer,
  hookCaller: { prefix: '', usesLoginShell: true },
}
