import { HostServer } from '#main/host/control/host-server.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'

/** A host in this process that listens at its sockets, with a fixture server for each behaviour and `more` beside them. */
export async function withGateway(behaviours: Record<string, object>, more: object = {}) {
  const sandbox = createSandbox()
  const fixtures = Object.fromEntries(
    Object.entries(behaviours).map(([name, how]) => [name, fixture(sandbox, name, how)]),
  )
  const entries = Object.fromEntries(Object.entries(fixtures).map(([name, { entry }]) => [name, entry]))
  sandbox.configure({ mcp_servers: { ...entries, ...more } })
  const host = await startHost(sandbox, {}, async (options) => {
    const hostServer = await HostServer.claim({ ...options, kind: 'headless' })
    sandbox.onDispose(() => hostServer.stop())
    return hostServer.host
  })
  return { sandbox, fixtures, ...host }
}
