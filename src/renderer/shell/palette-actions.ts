import {
  Bot,
  Copy,
  Download,
  Import,
  Languages,
  LogOut,
  type LucideIcon,
  RefreshCw,
  Stethoscope,
  Store,
  SunMoon,
} from 'lucide-react'
import type { AgentStatus } from '#shared/agents.ts'
import type { WorkspaceStatus } from '#shared/contract.ts'
import type { MarketplaceStatus } from '#shared/marketplaces.ts'
import type { PluginStatus } from '#shared/plugins.ts'
import { isOwnSource, type ProjectStatus, type ServerStatus } from '#shared/servers.ts'
import type { Settings } from '#shared/settings.ts'
import { presets } from '#shared/tool-policy.ts'
import type { Tool } from '#shared/tools.ts'
import { isOurs } from '#shared/updates.ts'
import { exportActivity } from '../activity/entries.ts'
import { showConnect } from '../agents/connect-dialog.tsx'
import { copyToken } from '../agents/other-clients.tsx'
import { act } from '../host/bridge.ts'
import { runTask } from '../host/use-task.ts'
import { type Label, t } from '../i18n/translate.ts'
import { confirmRemoveSource } from '../marketplace/sources-dialog.tsx'
import { canAdopt, showAdopt } from '../plugins/adopt.tsx'
import { showFiles } from '../plugins/files-dialog.tsx'
import { showUpdate } from '../plugins/update-dialog.tsx'
import { announceCheck, confirmRollback, confirmUninstall } from '../plugins/versions.tsx'
import { chooseProject, showProject } from '../project/project.tsx'
import { hasProcesses } from '../rights/looks.ts'
import { editRights, pluginSubject, serverSubject } from '../rights/section.tsx'
import { signOut } from '../servers/account.tsx'
import { showImport } from '../servers/import-dialog.tsx'
import { checkPackage, showPin } from '../servers/package.tsx'
import { confirmRemove } from '../servers/server-detail.tsx'
import { saveSetup } from '../setup/setup-notice.tsx'
import { showToolChanges } from '../tools/changes-dialog.tsx'
import { presetLabels } from '../tools/rules.tsx'
import { isRefused } from '../trust/access.ts'
import { showReview } from '../trust/review-dialog.tsx'
import { toast } from '../widgets/toasts.tsx'
import { openDialog } from './dialogs.ts'
import { goTo, type ScreenId, showTab } from './navigation.ts'

interface Action {
  label: string
  keywords: string
  icon?: LucideIcon
  run: () => unknown
}

/** One that does not apply just now is left as a gap. */
export type Actions = (Action | false | undefined)[]

function action(label: Label, keywords: string, run: Action['run'], icon?: LucideIcon): Action {
  return { label: t(label), keywords: `${label} ${keywords}`, run, ...(icon && { icon }) }
}

/** Makes the actions on one row. Each first shows the row, which is where its effect will be seen. */
function actionsOn(
  screen: ScreenId,
  { id, name }: { id: string; name: string },
): (verb: Label, keywords: string, run?: Action['run']) => Action {
  return (verb, keywords, run) => ({
    label: t('{verb}: {name}', { verb: t(verb), name }),
    keywords: `${verb} ${keywords}`,
    run: () => {
      goTo(screen, id)
      return run?.()
    },
  })
}

export function generalActions({ agents, plugins, project, setupFile }: WorkspaceStatus): Actions {
  return [
    action('Add a server', 'new create paste import mcp json url', () => openDialog('add-server')),
    action('Install a plugin from a git URL or folder', 'add', () => openDialog('install')),
    action('Install a bundle', 'add server mcpb dxt file extension', () => openDialog('bundle')),
    action(
      'Manage marketplace sources',
      'add remove update repository registry',
      () => openDialog('sources'),
      Store,
    ),
    action(
      'Import servers from an agent',
      'migrate move',
      () => importFrom(agents.filter((agent) => toImport(agent).length > 0)),
      Import,
    ),
    action(
      'Adopt a plugin that an agent installed',
      'import migrate take over',
      () => adoptOneOf(plugins.filter(canAdopt)),
      Import,
    ),
    action(
      'Connect any other client',
      'snippet gateway http address url',
      () => goTo('agents', 'other'),
      Bot,
    ),
    action('Show waiting updates', 'inbox upgrade new versions', () => openDialog('updates')),
    action('What it costs the model', 'tokens context unused usage', () => openDialog('costs')),
    action('Check every server', 'doctor diagnose test health', checkServers, Stethoscope),
    action('Edit tool rules', 'policy allow ask deny permissions', () => openDialog('rules')),
    action('Edit profiles', 'narrow agent project', () => openDialog('profiles')),
    setupFile && action('Apply a set-up file', 'gatehouse.json setup team import', () => openDialog('setup')),
    project && action('Save the set-up as gatehouse.json', 'setup team export share', saveSetup),
    action('Copy the gateway’s token', 'bearer key', copyToken, Copy),
    action('Export the activity log', 'save download csv json history', exportActivity, Download),
    action(
      'Eject from every agent',
      'uninstall disconnect all leave undo',
      () => openDialog('eject'),
      LogOut,
    ),
    action('Read the files again', 'reload refresh rescan', () => act('host.refresh', {}), RefreshCw),
  ]
}

/** Where there is a choice, the user makes it on the screen. */
function importFrom([agent, ...others]: AgentStatus[]): void {
  goTo('agents', agent?.id)
  if (agent && others.length === 0) showImport({ agent: agent.id, servers: toImport(agent) })
}

function adoptOneOf([plugin, ...others]: PluginStatus[]): void {
  goTo('plugins', plugin?.id)
  if (plugin && others.length === 0) showAdopt(plugin)
}

async function checkServers(): Promise<void> {
  goTo('servers')
  const checked = await act('servers.check', {})
  if (!checked.ok) return
  const list = checked.value
    .filter(({ connection: { state } }) => state === 'unavailable' || state === 'needs-auth')
    .map(({ name }) => name)
    .join(', ')
  toast(
    list
      ? { tone: 'warn', message: t('These servers need attention: {list}.', { list }) }
      : { tone: 'good', message: t('Every server that is switched on answers.') },
  )
}

export function projectActions(project: ProjectStatus | undefined): Actions {
  return [
    action('Open or review a project', 'folder workspace trust approve', showProject),
    project && action('Open another project', 'folder workspace switch', chooseProject),
    project && action('Close project', 'folder workspace', () => act('project.open', { folder: null })),
    project?.trusted &&
      action('Stop trusting this project', 'revoke untrust folder', () => act('project.untrust', {})),
  ]
}

const switches = {
  keepRunning: ['Keep running when the window closes', 'tray background'],
  startAtLogin: ['Start at login', 'autostart startup boot'],
  notifications: ['Notifications', 'alerts'],
  logArguments: ['Log the arguments of calls', 'privacy'],
} as const satisfies Record<Exclude<keyof Settings, 'language' | 'theme'>, [Label, string]>

export function settingActions(current: Settings): Actions {
  const set = (settings: Partial<Settings>) => () => act('settings.update', { settings })
  const language = (name: string, keywords: string, value: Settings['language']): Action => ({
    label: t('{verb}: {name}', { verb: t('Language'), name }),
    keywords: `language 语言 locale ${keywords}`,
    icon: Languages,
    run: set({ language: value }),
  })
  return [
    action('Use the light theme', 'appearance mode', set({ theme: 'light' }), SunMoon),
    action('Use the dark theme', 'appearance mode', set({ theme: 'dark' }), SunMoon),
    action('Use the system’s theme', 'appearance mode auto', set({ theme: 'system' }), SunMoon),
    language('English', '英文 英语', 'en'),
    language('简体中文', 'chinese', 'zh-CN'),
    language(t('System'), 'system auto', 'system'),
    ...(Object.keys(switches) as (keyof typeof switches)[]).map((key) => {
      const [label, keywords] = switches[key]
      const verb = current[key] ? 'Turn off' : 'Turn on'
      return {
        label: t('{verb}: {name}', { verb: t(verb), name: t(label) }),
        keywords: `${verb} ${current[key] ? 'disable' : 'enable'} ${label} ${keywords}`,
        run: () => {
          goTo('settings')
          return set({ [key]: !current[key] })()
        },
      }
    }),
  ]
}

function toImport({ importable }: AgentStatus): string[] {
  return importable.filter(({ imported }) => !imported).map(({ id }) => id)
}

export function agentActions(agent: AgentStatus): Actions {
  const on = actionsOn('agents', agent)
  const servers = toImport(agent)
  return [
    !agent.connected && on('Connect', 'agent add set up', () => showConnect(agent, true)),
    agent.connected && on('Change tool mode', 'agent connection search', () => showConnect(agent, true)),
    agent.connected && on('Disconnect', 'agent remove', () => showConnect(agent, false)),
    servers.length > 0 &&
      on('Import servers', 'from agent migrate', () => showImport({ agent: agent.id, servers })),
  ]
}

export function serverActions(status: ServerStatus): Actions {
  const subject = serverSubject(status, [])
  const { id: server, enabled, connection, account, source } = status
  const on = actionsOn('servers', status)
  const hold = connection.state === 'disabled' ? connection.hold.kind : undefined
  return [
    connection.state === 'needs-auth' &&
      on('Sign in', 'server login log in authenticate oauth', () => act('servers.signIn', { server })),
    account && on('Sign out', 'server logout log out', () => signOut(status)),
    !hold && on('Restart', 'server reconnect retry', () => act('servers.restart', { server })),
    hold === 'import' && on('Import', 'server', () => showImport({ server })),
    hold !== 'import' &&
      on(enabled ? 'Disable' : 'Enable', enabled ? 'server turn off stop' : 'server turn on start', () =>
        act('servers.setEnabled', { server, enabled: !enabled }),
      ),
    status.unpinned !== undefined && on('Pin it', 'server lock npx version', () => showPin(status)),
    status.package && on('Check for an update', 'server upgrade version', () => checkPackage(status)),
    on('Show the log', 'server logs output', () => showTab('Log')),
    on('Edit settings', 'server configure route mode on demand per client shared hold', () =>
      showTab('Settings'),
    ),
    subject && on('Change rights', 'server sandbox permissions network files', () => editRights(subject)),
    ...presets.map(
      (preset) =>
        !hold &&
        on(presetLabels[preset], 'server tools rules preset policy', () =>
          act('tools.applyPreset', { server, preset }),
        ),
    ),
    on('Set secrets', 'server variables keychain key token', () => showTab('Overview')),
    on('Browse resources and prompts', 'server', () => showTab('Tools')),
    !hold && on('Review changes', 'server tools accept', () => showToolChanges(server)),
    isOwnSource(source) && on('Remove', 'server delete', () => confirmRemove(status)),
  ]
}

export function pluginActions(status: PluginStatus): Actions {
  const { id: plugin, enabled, trusted, update, previous } = status
  const [on, inTrust] = [actionsOn('plugins', status), actionsOn('trust', status)]
  return [
    inTrust(enabled ? 'Disable' : 'Enable', enabled ? 'plugin turn off' : 'plugin turn on', () =>
      act('plugins.setEnabled', { plugin, enabled: !enabled }),
    ),
    !trusted &&
      !isRefused(status) &&
      inTrust('Review and trust', 'plugin grant allow approve', () => showReview(status)),
    trusted && inTrust('Revoke trust', 'plugin untrust', () => act('plugins.revoke', { plugin })),
    trusted &&
      hasProcesses(status) &&
      inTrust('Change rights', 'plugin sandbox permissions network files', () =>
        editRights(pluginSubject(status)),
      ),
    status.options.length > 0 && on('Set options', 'plugin configure settings secret'),
    status.fileCount > 0 && on('View files', 'plugin read source', () => showFiles(status)),
    canAdopt(status) && on('Adopt', 'plugin import take over', () => showAdopt(status)),
    update && on('Review update', 'plugin upgrade accept skip', () => showUpdate(status, update)),
    isOurs(status) &&
      on('Check for update', 'plugin upgrade updates', () =>
        runTask('plugins.checkUpdate', plugin, { plugin }).then(announceCheck),
      ),
    previous && on('Roll back', 'plugin rollback downgrade revert', () => confirmRollback(status, previous)),
    isOurs(status) && on('Uninstall', 'plugin remove delete', () => confirmUninstall(status)),
  ]
}

export function marketplaceActions({ name, source }: MarketplaceStatus): Actions {
  const on = actionsOn('marketplace', { id: name, name })
  return [
    on('Update source', 'marketplace refresh fetch', async () => {
      const updated = await runTask('marketplaces.update', source, { marketplace: name })
      if (updated.ok) toast({ tone: 'good', message: t('{name} is up to date.', { name }) })
    }),
    on('Remove source', 'marketplace delete', () => confirmRemoveSource(name)),
  ]
}

export function toolActions({ id, enabled }: Tool): Actions {
  const on = actionsOn('tools', { id, name: id })
  return [
    on(enabled ? 'Disable' : 'Enable', 'tool', () =>
      act('tools.setEnabled', { tool: id, enabled: !enabled }),
    ),
    on('Set its rule', 'tool policy allow ask deny', () => showTab('Rules')),
  ]
}
