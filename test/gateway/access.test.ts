import { once } from 'node:events'
import { statSync } from 'node:fs'
import { type IncomingMessage, request } from 'node:http'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, it } from 'vitest'
import { socketAddress } from '#main/storage/sockets.ts'
import { gatewayAccess, joinGateway } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { withGateway } from './world.ts'

const initialize = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
})

it('serves HTTP only to a caller with the token, who names this computer and comes from no other origin', async () => {
  const { sandbox, run } = await withGateway({ atlas: {} })
  const { origin, token } = gatewayAccess(sandbox)
  expect(await run('gateway.status', {})).toMatchObject({ url: `${origin}/mcp` })
  const post = async (changes: object, path = '/mcp', body = initialize) => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...changes }
    const [response] = (await once(
      request(origin + path, { method: 'POST', headers }).end(body),
      'response',
    )) as [IncomingMessage]
    return `${response.statusCode} ${JSON.parse(await text(response)).error?.message ?? 'served'}`
  }
  expect(await post({})).toBe('200 served')
  expect(await post({ origin: 'http://localhost:5173' })).toBe('200 served')
  expect(await post({ authorization: '' })).toMatch(/^401 .*token/)
  expect(await post({ authorization: `Bearer ${'x'.repeat(token.length)}` })).toMatch(/^401/)
  expect(await post({ host: 'localhost.example.test' })).toMatch(/^403 .*Host/)
  expect(await post({ origin: 'https://example.test' })).toMatch(/^403 .*origin/)
  expect(await post({ origin: 'null' })).toMatch(/^403/)
  expect(await post({}, '/servers/nobody/mcp')).toMatch(/^404 .*nobody/)
  expect(await post({}, '/mcp', '{')).toMatch(/^400 .*JSON/)
  for (const body of ['null', '[]', '[1]', '"text"', '{}'])
    expect(await post({}, '/mcp', body)).toMatch(/^400/)
  expect(await post({ 'content-length': 65 * 1024 * 1024 })).toMatch(/^413 .*64 MiB/)
})

it('keeps its sockets and its token to the user', async () => {
  const { sandbox, host } = await withGateway({})
  const sockets = [await socketAddress(host.homes, 'host'), await socketAddress(host.homes, 'gateway')]
  const modes = [...sockets, join(sandbox.gatehouse, 'gateway.json'), dirname(sockets[0]!)].map(
    (path) => statSync(path).mode & 0o777,
  )
  expect(modes).toEqual([0o600, 0o600, 0o600, 0o700])
})

it.each(['stdio', 'http'] as const)(
  "takes none of the user's commands from a client over %s",
  async (transport) => {
    const { sandbox } = await withGateway({})
    const { client, call } = await joinGateway(sandbox, { transport })
    const asked = client.request(
      { method: 'plugins.trust', params: { plugin: 'tide', except: [] } },
      { '~standard': { version: 1, vendor: 'test', validate: (value) => ({ value }) } },
    )
    await expect(asked).rejects.toThrow('Method not found')
    expect(await call('use_tool', { tool_name: 'plugins.trust' })).toContain('There is no tool')
  },
)

it('keeps its port from one run to the next, and says so when that port is taken', async () => {
  const sandbox = createSandbox()
  await sandbox.serve()
  const { url } = await sandbox.json('gateway')
  await sandbox.run('stop')
  await sandbox.serve()
  expect((await sandbox.json('gateway')).url).toBe(url)
  await sandbox.run('stop')

  const { port } = gatewayAccess(sandbox)
  const squatter = createServer().listen(port, '127.0.0.1')
  sandbox.onDispose(() => squatter.close())
  await once(squatter, 'listening')
  expect(await sandbox.run('serve', '--port', String(port))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('in use'),
  })
  await sandbox.serve()
  expect((await sandbox.json('gateway')).problem.message).toContain(`Port ${port} is in use`)
})
