import { describe, expect, it } from 'vitest'
import { extractSecrets } from '#main/config/secret-extraction.ts'
import { parseServerSnippet } from '#main/config/server-snippet.ts'
import { createSandbox, startHost } from '../support/host.ts'

describe('pasting from a README', () => {
  const entry = '{ "command": "npx", "args": ["-y", "@acme/tide-mcp"], "env": { "PORT": 80 } }'

  it.each([
    ['wrapped JSON', `{ "mcpServers": { "tide": ${entry} } }`],
    ["VS Code's JSON", `{ "mcp": { "servers": { "tide": ${entry} } } }`],
    [
      "OpenCode's JSON",
      '{ "mcp": { "tide": { "command": ["npx", "-y", "@acme/tide-mcp"], "environment": { "PORT": 80 } } } }',
    ],
    ['a bare map', `{ "tide": ${entry} }`],
    ['a fragment', `"tide": ${entry},`],
    ['an entry alone', entry],
    [
      'a fenced block with comments and trailing commas',
      `\`\`\`jsonc\r\n// Add this\r\n{ "mcpServers": { "tide": ${entry}, }, }\r\n\`\`\``,
    ],
    ['TOML', '[mcp_servers.tide]\ncommand = "npx"\nargs = ["-y", "@acme/tide-mcp"]\nenv = { PORT = "80" }'],
    ['a command line', '$ PORT=80 npx -y \\\n  @acme/tide-mcp'],
    ["another agent's command", 'claude mcp add tide -s user -e PORT=80 -- npx -y @acme/tide-mcp'],
    ['its arguments after the separator', 'grok mcp add tide -e PORT=80 npx -- -y @acme/tide-mcp'],
    ['options that we have no use for', 'gemini mcp add --timeout 50 -e PORT=80 tide npx -y @acme/tide-mcp'],
    ['JSON in a command', `claude mcp add-json -s user tide '${entry.replaceAll(', "', ',\n"')}'`],
    ["VS Code's command", `code --add-mcp '${entry}'`],
    ['a script', "export PORT=80 # it's free\r\n\r\n# That's all\r\nnpx -y @acme/tide-mcp"],
    ["PowerShell's continued lines", 'claude mcp add tide `\r\n  -e PORT=80 -- npx -y @acme/tide-mcp'],
  ])('takes %s', (_form, text) => {
    expect(parseServerSnippet(text)).toEqual([
      { name: 'tide', settings: { command: 'npx', args: ['-y', '@acme/tide-mcp'], env: { PORT: '80' } } },
    ])
  })

  it.each([
    [
      'codex mcp add tide --url https://a.invalid --bearer-token-env-var KEY',
      { url: 'https://a.invalid', bearer_token_env_var: 'KEY' },
    ],
    [
      'claude mcp add --client-id abc --callback-port 8080 tide https://a.invalid',
      { url: 'https://a.invalid', oauth: { clientId: 'abc', callbackPort: 8080 } },
    ],
    ['claude mcp add tide -e A=1 B=2 -- tide', { command: 'tide', env: { A: '1', B: '2' } }],
    ['gatehouse mcp add tide --cwd /srv -- tide -- x', { command: 'tide', args: ['--', 'x'], cwd: '/srv' }],
    [String.raw`.\bin\tide.exe`, { command: String.raw`.\bin\tide.exe` }],
  ])('loses nothing of %s', (text, settings) =>
    expect(parseServerSnippet(text)).toMatchObject([{ name: 'tide', settings }]),
  )

  it("turns VS Code's placeholders into variables", () => {
    const text = '{ "url": "https://${env:Host}/mcp", "headers": { "Key": "Bearer ${input:tide-pat}" } }'
    expect(parseServerSnippet(text)[0]?.settings).toEqual({
      url: 'https://${Host}/mcp',
      headers: { Key: 'Bearer ${TIDE_PAT}' },
    })
  })

  it('names a URL after its site', () => {
    expect(parseServerSnippet(' https://mcp.atlas.example/mcp\n')).toEqual([
      { name: 'atlas', settings: { url: 'https://mcp.atlas.example/mcp' } },
    ])
  })

  it.each([
    ['{ "mcpServers": { "a": ', /invalid JSON at line 1/],
    ['{ "theme": "dark" }', /describes no server/],
    ['npm install -g tide\ntide --stdio', /several commands/],
    ['npx a | tee log', /without a shell/],
    ['x'.repeat(100_001), /longer than/],
  ])('says what is wrong with bad text %#', (text, cause) =>
    expect(() => parseServerSnippet(text)).toThrow(cause),
  )
})

it('leaves a config as people save it byte for byte as it was, after adding and removing', async () => {
  const sandbox = createSandbox()
  const saved =
    '\uFEFF# 我的设置\r\nmodel = "grok"  # keep\r\n\r\n[mcp_servers.old]\r\ncommand = "/my tools/old"\r\nunknown = 1\r\n'
  sandbox.write(sandbox.grok, { 'config.toml': saved })
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  await run('servers.add', {
    drafts: [{ name: 'new', settings: { command: 'x', env: { TOKEN: '${TOKEN}' } } }],
  })
  expect(sandbox.read(sandbox.configFile)).toContain('${TOKEN}')
  for (const enabled of [false, true]) {
    await run('servers.setEnabled', { server: 'old', enabled })
    expect(server('old')).toMatchObject({ enabled, target: "'/my tools/old'" })
  }
  await run('servers.remove', { server: 'new' })
  expect(sandbox.read(sandbox.configFile)).toBe(saved)
})

it('keeps a secret through an edit in a form that never saw it', async () => {
  const sandbox = createSandbox()
  sandbox.configure({
    mcp_servers: { a: { command: 'a', env: { API_KEY: 'planted' }, tool_timeouts: { slow: 9 } } },
  })
  const { run, host } = await startHost(sandbox, { role: 'one-shot' })
  const { settings } = await run('servers.settings', { server: 'a' })
  expect(settings.env).toEqual({ API_KEY: '••••••' })
  await run('servers.update', { server: 'a', settings: { ...settings, command: 'b' } })
  expect(host.workspace.config.mcp_servers).toEqual({
    a: { command: 'b', env: { API_KEY: 'planted' }, tool_timeouts: { slow: 9 } },
  })
})

it('turns written secrets into variables', () => {
  const local = extractSecrets({
    name: 'a',
    settings: { command: 'a', args: ['--token=one-two'], env: { API_KEY: 'k.e+y!', MODE: 'fast' } },
  })
  expect(local.secrets).toEqual({ API_KEY: 'k.e+y!', A_SECRET: 'one-two' })
  expect(local.draft.settings).toMatchObject({
    args: ['--token=${A_SECRET}'],
    env: { API_KEY: '${API_KEY}', MODE: 'fast' },
  })
  const remote = extractSecrets({
    name: 'my-api',
    settings: { url: 'https://a.invalid', headers: { Authorization: 'Bearer abcd1234' } },
  })
  expect(remote.draft.settings.headers).toEqual({ Authorization: 'Bearer ${MY_API_SECRET}' })
})

it('gives a server the same values once its secrets are variables', () => {
  const env = { API_KEY: '${KEY:-}', TOKEN: '${ID}:${PIN}', PASSWORD: 'pa$$word' }
  const { draft, secrets } = extractSecrets({ name: 'a', settings: { command: 'a', env } })
  expect(secrets).toEqual({ PASSWORD: 'pa$word' })
  expect(draft.settings.env).toEqual({ ...env, PASSWORD: '${PASSWORD}' })
})

it('removes a server while the file of tokens is damaged, and leaves that file as it is', async () => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { a: { command: 'a' } } })
  sandbox.write(sandbox.grok, { 'mcp_credentials.json': '{damaged' })
  const { run, server } = await startHost(sandbox, { role: 'one-shot' })
  await run('servers.remove', { server: 'a' })
  expect(server('a')).toBeUndefined()
  expect(sandbox.read(`${sandbox.grok}/mcp_credentials.json`)).toBe('{damaged')
})
