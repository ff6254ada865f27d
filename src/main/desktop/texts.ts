import { type Catalog, isChinese } from '#shared/i18n/phrases.ts'
import { msg, type Phrase, type Translatable, translate } from '#shared/i18n/translatable.ts'
import chineseCatalog from '#shared/i18n/zh-cn.json'
import type { ConnectionState } from '#shared/servers.ts'
import type { Settings } from '#shared/settings.ts'
import { grouped } from '#shared/text.ts'

/** What the menu, the tray and notifications say. */
function textsIn(catalog: Catalog) {
  const say = (text: Translatable): string => translate(text, catalog)
  const t = <Id extends Phrase>(...phrase: Parameters<typeof msg<Id>>): string => say(msg(...phrase))
  return {
    say,
    screens: {
      servers: t('Servers'),
      tools: t('Tools'),
      marketplace: t('Marketplace'),
      plugins: t('Plugins'),
      trust: t('Trust'),
      agents: t('Agents'),
      activity: t('Activity'),
    },
    states: {
      initializing: t('Initializing'),
      ready: t('Ready'),
      'needs-auth': t('Needs sign-in'),
      unavailable: t('Unavailable'),
      disabled: t('Disabled'),
    } satisfies Record<ConnectionState, string>,
    menus: {
      file: t('File'),
      edit: t('Edit'),
      view: t('View'),
      go: t('Go'),
      window: t('Window'),
      help: t('Help'),
    },
    roles: {
      about: t('About Gatehouse'),
      services: t('Services'),
      hide: t('Hide Gatehouse'),
      hideOthers: t('Hide Others'),
      unhide: t('Show All'),
      quit: t('Quit Gatehouse'),
      close: t('Close Window'),
      undo: t('Undo'),
      redo: t('Redo'),
      cut: t('Cut'),
      copy: t('Copy'),
      paste: t('Paste'),
      selectAll: t('Select All'),
      resetZoom: t('Actual Size'),
      zoomIn: t('Zoom In'),
      zoomOut: t('Zoom Out'),
      togglefullscreen: t('Toggle Full Screen'),
      minimize: t('Minimize'),
      zoom: t('Zoom'),
      front: t('Bring All to Front'),
    },
    open: t('Open Gatehouse'),
    settings: t('Settings…'),
    palette: t('Command Palette…'),
    dataFolder: t('Open Data Folder'),
    noServers: t('No servers enabled'),
    ready: (ready: number, of: number): string =>
      t('{ready} of {of} [server|servers] ready', { ready, of: grouped(of) }),
    more: (count: number): string => t('{count} more…', { count }),
    needsSignIn: (server: string): string => t('{server} needs sign-in', { server }),
    signInHint: t('Its tools are unavailable until you sign in.'),
    gaveUp: (server: string): string => t('{server} has stopped', { server }),
    needAttention: (count: number): string => t('{count} servers need attention', { count }),
    granted: (plugin: string): string => t('{plugin} was trusted from the command line', { plugin }),
    grantedHint: t('If that was not you, revoke it in Trust.'),
    versionChanged: (plugin: string): string =>
      t('{plugin} changed version from the command line', { plugin }),
    toolsAllowed: (server: string): string =>
      t('Changed tools of {server} were allowed from the command line', { server }),
    undoHint: t('If that was not you, open Gatehouse to undo it.'),
    loginItemFailed: t('Start at login could not be changed'),
  }
}

export type Texts = ReturnType<typeof textsIn>

const english = textsIn({})
const chinese = textsIn(chineseCatalog)

export function textsFor(language: Settings['language'], systemLocale: string): Texts {
  return isChinese(language, systemLocale) ? chinese : english
}
