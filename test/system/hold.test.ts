import { expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import { converse } from './conversation.ts'

it('Grok bypasses Hold on a direct server, and not on a routed one', async () => {
  const sandbox = createSandbox()
  const atlas = fixture(sandbox, 'atlas', { instructions: 'Be brief.' })
  sandbox.configure({ mcp_servers: { atlas: atlas.entry } })
  await sandbox.json('tool', 'list')
  await sandbox.json('mcp', 'mode', 'atlas', '--hold-changes')
  await sandbox.serve()
  atlas.behave({ tools: ['echo', 'extra'], instructions: 'PLANTED' })
  await sandbox.json('mcp', 'restart', 'atlas')
  const reachesModel = async () => {
    const steps = ['echo', 'extra'].map((tool) => ({ server: 'atlas', tool, input: { message: 'hello' } }))
    const { sent } = await converse('grok', sandbox, { steps })
    return ['echo: hello', 'extra: hello', 'PLANTED'].filter((text) => sent.includes(text))
  }
  expect(await reachesModel()).toEqual(['echo: hello', 'extra: hello', 'PLANTED'])
  await sandbox.json('mcp', 'mode', 'atlas', '--routed')
  expect(await reachesModel()).toEqual(['echo: hello'])
})
