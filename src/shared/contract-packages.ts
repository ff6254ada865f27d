export const packagesCommands = {}
