import { serverId } from '../config/names.ts'
import { everyServer, type Selection } from '../tools/caller-servers.ts'
import type { Address } from './wire.ts'

/** The servers that an address means, among those of the caller's folder. */
export function selectionOf({ server, plugin, agent }: Address): Selection {
  if (server === undefined) {
    return (records) => {
      const direct = new Set(records.loadedBy.get(agent ?? ''))
      return everyServer(records).filter(({ identity }) => !direct.has(identity.id))
    }
  }
  if (plugin !== undefined) {
    return ({ servers }) =>
      servers.filter(({ pluginKey, identity }) => pluginKey === plugin && serverId(identity.name) === server)
  }
  return (records) => {
    const servers = everyServer(records)
    const found =
      servers.find(({ identity }) => identity.id === server) ??
      servers.find(({ identity }) => identity.name === server)
    return found ? [found] : []
  }
}
