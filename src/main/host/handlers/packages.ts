export const packagesHandlers = {}
