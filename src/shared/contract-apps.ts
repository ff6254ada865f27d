export const appsCommands = {}
