/** The dialogs that can be opened from any screen. Each is loaded when it is first wanted. */
const dialogs = {
  'add-server': async () => (await import('../servers/add-server-dialog.tsx')).showAddServer,
  sources: async () => (await import('../marketplace/sources-dialog.tsx')).showSources,
  install: async () => (await import('../plugins/install-dialog.tsx')).showInstall,
  bundle: async () => (await import('../marketplace/bundle-dialog.tsx')).chooseBundle,
  rules: async () => (await import('../tools/rules-dialog.tsx')).showRules,
  profiles: async () => (await import('../profiles/profiles-dialog.tsx')).showProfiles,
  setup: async () => (await import('../setup/setup-dialog.tsx')).showSetup,
  updates: async () => (await import('../updates/inbox-dialog.tsx')).showInbox,
  costs: async () => (await import('../costs/costs-dialog.tsx')).showCosts,
  eject: async () => (await import('../agents/eject-dialog.tsx')).showEject,
}
type DialogName = keyof typeof dialogs

export function isDialogName(name: string): name is DialogName {
  return Object.hasOwn(dialogs, name)
}

export function openDialog(name: DialogName): void {
  void dialogs[name]().then((show) => show())
}
