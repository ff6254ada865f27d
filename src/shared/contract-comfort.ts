export const comfortCommands = {}
