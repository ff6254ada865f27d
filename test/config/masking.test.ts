import { expect, it } from 'vitest'
import { maskSettings, unmaskSettings } from '#main/config/masked-settings.ts'
import { definitionMasker, writtenSecretsOf } from '#main/config/masking.ts'
import { describeEndpoint, parseServerDefinition } from '#main/config/server-definition.ts'

function show(settings: object) {
  const written = { command: 'atlas', ...settings }
  const { endpoint } = parseServerDefinition('atlas', written, 'config.toml')
  const form = maskSettings(written)
  expect(unmaskSettings(form, written)).toMatchObject(written)
  return `${definitionMasker(writtenSecretsOf(endpoint))(describeEndpoint(endpoint))} ${JSON.stringify(form)}`
}

it.each([
  ["a container's variable", { args: ['run', '-e', 'API_KEY=planted', '--env=DB_PASSWORD=planted2'] }],
  ["a bridge's header", { args: ['--header', 'X-Api-Key: planted', '--header', 'Authorization:planted2'] }],
  ['a password with punctuation', { args: ['--password', "p@ss'planted", '--token=a!planted'] }],
  ['a connection string', { env: { DSN: 'Server=a;Password=planted;', ODBC: 'Uid=a;Pwd=planted2' } }],
  ['JSON', { args: ['--config', '{"apiKey": "planted"}'] }],
  ['a key that begins like a path', { env: { AWS_SECRET_ACCESS_KEY: `/planted${'A1'.repeat(16)}` } }],
])('hides a secret in %s', (_form, settings) => expect(show(settings)).not.toContain('planted'))

it('hides nothing that only stands near the word', () => {
  const args = ['--auth', 'none', '--max-tokens', '4096', '-e', 'API_KEY', 'image', '--key', '/keys/a.pem']
  const env = { CREDENTIALS: String.raw`C:\keys\a.json` }
  expect(show({ args: [...args, '--header', 'Authorization: Bearer ${TOKEN}'], env })).not.toContain('•')
})

it('shows a number that is named as a quantity, and no other', () => {
  const env = { MAX_TOKENS: '4096', AUTH_TIMEOUT_MS: '30000', ADMIN_PASSWORD: '7351', MAX_API_KEY: 'planted' }
  const shown = show({ env })
  expect(Object.values(env).filter((value) => shown.includes(value))).toEqual(['4096', '30000'])
})

it("hides a script's secret, and not its commands", () => {
  expect(
    show({ command: 'sh', args: ['-c', 'API_KEY=planted;./setup && TOKEN=planted2 npx atlas'] }),
  ).toContain("sh -c 'API_KEY=••••••;./setup && TOKEN=•••••• npx atlas'")
})
