export const appsHandlers = {}
