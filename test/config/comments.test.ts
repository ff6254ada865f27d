import fc from 'fast-check'
import { parse } from 'smol-toml'
import { expect, it } from 'vitest'
import { editToml } from '#main/storage/toml-file.ts'
import { createSandbox, startHost } from '../support/host.ts'

const written = `# Mine
[mcp_servers.db] # the ledger
# pinned on purpose
command = "db" # not npx
args = [
  # never take this out
  "--read-only", # safety
  "--port", # where
  "5432",
]

# for staging
[mcp_servers.db.env]
# rotated in May
API_KEY = "planted-old" # from the vault

# The next one
[mcp_servers.other]
command = "other"
`

it('keeps the comment of each argument that stays, whatever is added, changed or removed around it', () => {
  const all = ['a', 'b', 'c', 'd', 'e', 'f']
  fc.assert(
    fc.property(fc.subarray(all, { minLength: 1 }), fc.subarray(all), (before, after) => {
      const text = `args = [\n${before.map((arg) => `  "${arg}", # about ${arg}\n`).join('')}]\n`
      const edited = editToml(text, 'config.toml', (document) => void (document.args = after))
      expect(parse(edited).args).toEqual(after)
      for (const arg of after) if (before.includes(arg)) expect(edited).toContain(`"${arg}", # about ${arg}`)
    }),
    { seed: 14, numRuns: 300 },
  )
})

it.each([
  ['LF', written],
  ['CRLF and a BOM', `\uFEFF${written.replaceAll('\n', '\r\n')}`],
])('hands a routed server back as it was written, in a file with %s', async (_form, text) => {
  const sandbox = createSandbox()
  sandbox.write(sandbox.grok, { 'config.toml': text })
  const { run } = await startHost(sandbox, { role: 'one-shot' })
  const route = (routed: boolean) => run('servers.setMode', { server: 'db', mode: { routed } })
  await route(true)
  expect(sandbox.read(sandbox.configFile)).not.toContain('planted')
  await route(false)
  expect(sandbox.read(sandbox.configFile)).toBe(text)

  await route(true)
  const { settings } = await run('servers.settings', { server: 'db' })
  const args = ['--read-only', '--port', '6543']
  await run('servers.update', {
    server: 'db',
    settings: { ...settings, args, env: { API_KEY: 'planted-new' } },
  })
  expect(sandbox.read(`${sandbox.gatehouse}/routed-servers.json`)).not.toContain('planted-old')
  await route(false)
  expect(sandbox.read(sandbox.configFile)).toBe(text.replace('5432', '6543').replace('-old', '-new'))
})
