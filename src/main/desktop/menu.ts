import type { MenuItemConstructorOptions as Item } from 'electron'
import type { Label } from '#shared/i18n/translatable.ts'
import type { Say } from './texts.ts'

interface MenuActions {
  show: (route: string) => void
  openDataFolder: () => void
}

const screenLabels: Record<string, Label> = {
  servers: 'Servers',
  tools: 'Tools',
  marketplace: 'Marketplace',
  plugins: 'Plugins',
  trust: 'Trust',
  agents: 'Agents',
  activity: 'Activity',
}

const roleLabels = {
  about: 'About Gatehouse',
  services: 'Services',
  hide: 'Hide Gatehouse',
  hideOthers: 'Hide Others',
  unhide: 'Show All',
  quit: 'Quit Gatehouse',
  close: 'Close Window',
  undo: 'Undo',
  redo: 'Redo',
  cut: 'Cut',
  copy: 'Copy',
  paste: 'Paste',
  selectAll: 'Select All',
  resetZoom: 'Actual Size',
  zoomIn: 'Zoom In',
  zoomOut: 'Zoom Out',
  togglefullscreen: 'Toggle Full Screen',
  minimize: 'Minimize',
  zoom: 'Zoom',
  front: 'Bring All to Front',
} satisfies Record<string, Label>

export function menuTemplate(say: Say, platform: NodeJS.Platform, actions: MenuActions): Item[] {
  const line: Item = { type: 'separator' }
  const roles = (...names: (keyof typeof roleLabels)[]): Item[] =>
    names.map((role) => ({ role, label: say(roleLabels[role]) }))
  // The page handles these keys itself, since only it knows whether a dialog is open.
  const go = (label: string, route: string, key: string): Item => ({
    label,
    accelerator: `CmdOrCtrl+${key}`,
    registerAccelerator: false,
    click: () => actions.show(route),
  })
  const settings = go(say('Settings…'), 'settings', ',')
  const screens = Object.entries(screenLabels).map(([id, title], at) => go(say(title), id, String(at + 1)))
  const dataFolder: Item = { label: say('Open Data Folder'), click: actions.openDataFolder }
  const everywhere: Item[] = [
    {
      label: say('Edit'),
      submenu: [...roles('undo', 'redo'), line, ...roles('cut', 'copy', 'paste', 'selectAll')],
    },
    {
      label: say('View'),
      submenu: [...roles('resetZoom', 'zoomIn', 'zoomOut'), line, ...roles('togglefullscreen')],
    },
    { label: say('Go'), submenu: [go(say('Command Palette…'), 'palette', 'K'), line, ...screens] },
  ]
  if (platform !== 'darwin') {
    return [
      { label: say('File'), submenu: [settings, line, ...roles('close', 'quit')] },
      ...everywhere,
      { label: say('Help'), submenu: [dataFolder, ...roles('about')] },
    ]
  }
  const groups = [roles('about'), [settings], roles('services'), roles('hide', 'hideOthers', 'unhide')]
  return [
    { label: 'Gatehouse', submenu: [...groups.flatMap((group) => [...group, line]), ...roles('quit')] },
    { label: say('File'), submenu: roles('close') },
    ...everywhere,
    {
      label: say('Window'),
      role: 'window',
      submenu: [...roles('minimize', 'zoom'), line, ...roles('front')],
    },
    { label: say('Help'), role: 'help', submenu: [dataFolder] },
  ]
}
