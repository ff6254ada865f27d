export const comfortHandlers = {}
