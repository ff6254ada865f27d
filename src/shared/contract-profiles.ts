export const profilesCommands = {}
