export const profilesHandlers = {}
