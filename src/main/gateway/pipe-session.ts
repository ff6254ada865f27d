import type { Socket } from 'node:net'
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { screenDepth } from '../mcp/deep-messages.ts'
import { parseJsonToLimit } from '../storage/nesting.ts'
import type { GatewayClient } from './client.ts'
import { createSessionEndpoint, followListen } from './endpoint.ts'

/** Serves either era over a socket, and returns the taker of its lines. `connect` sends nothing but JSON objects. */
export function servePipe(socket: Socket, client: GatewayClient): (line: string) => void {
  const transport: Transport = {
    start: async () => undefined,
    send: async (message) => {
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`)
    },
    close: async () => socket.destroySoon(),
  }
  serveStdio(({ era }) => createSessionEndpoint(client, era === 'modern'), { transport })
  const end = (): void => {
    transport.onclose?.()
    client.close()
  }
  if (socket.destroyed) end()
  else socket.once('close', end)

  return (line) => {
    try {
      const { deliver, reply } = screenDepth(parseJsonToLimit(line) as JSONRPCMessage)
      if (reply) void transport.send(reply)
      if (!deliver) return
      followListen(client, deliver)
      transport.onmessage?.(deliver)
    } catch {
      socket.destroy()
    }
  }
}
