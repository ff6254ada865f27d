import { describe, expect, it } from 'vitest'
import { readSnippet } from '#main/agents/import/snippet.ts'
import { mapEndpoint } from '#main/config/server-definition.ts'
import { expand } from '#main/config/variables.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'

const home = '/home/ada'
const url = 'https://a.invalid/mcp'

function paste(text: string) {
  return readSnippet(text, home).map(({ name, draft }) => ({ name, settings: draft.settings }))
}

/** The one server of a text, with its variables filled in. */
function started(text: string) {
  const [{ endpoint }] = readSnippet(text, home) as [ReturnType<typeof readSnippet>[number]]
  return mapEndpoint(endpoint, (each) => expand(each, { USER: 'bob', TOKEN: 's3cret', PWD: '/work' }))
}

function fates(text: string) {
  return Object.fromEntries(readSnippet(text, home)[0]!.fields.map(({ key, fate }) => [key, fate]))
}

describe('pasting from a README', () => {
  const entry = '{ "command": "npx", "args": ["-y", "@acme/tide-mcp"], "env": { "PORT": 80 } }'

  it.each([
    ['wrapped JSON', `{ "mcpServers": { "tide": ${entry} } }`],
    ["VS Code's JSON", `{ "mcp": { "servers": { "tide": ${entry} } } }`],
    [
      "OpenCode's JSON",
      '{ "mcp": { "tide": { "command": ["npx", "-y", "@acme/tide-mcp"], "environment": { "PORT": 80 } } } }',
    ],
    [
      "Zed's JSON",
      '{ "context_servers": { "tide": { "command": { "path": "npx", "args": ["-y", "@acme/tide-mcp"], "env": { "PORT": "80" } }, "settings": {} } } }',
    ],
    ['a list', `{ "mcpServers": [{ "name": "tide", "transport": ${entry} }] }`],
    [
      'a whole command line as the command',
      '{ "tide": { "command": "npx -y @acme/tide-mcp", "env": { "PORT": 80 } } }',
    ],
    [
      'a block between sentences',
      `Add this to your config:\n\`\`\`json\n\u00A0\u00A0${entry}\n\`\`\`\nThen restart.`,
    ],
    ['a command in one pair of quotes', 'x mcp add tide -e PORT=80 "npx -y @acme/tide-mcp"'],
    ['options after the command', 'claude mcp add tide npx -y @acme/tide-mcp -e PORT=80 --scope user'],
    [
      'a variable that the text sets itself',
      'export PORT=80\nclaude mcp add tide -e PORT=$PORT -- npx -y @acme/tide-mcp',
    ],
    ["PowerShell's variables", '$env:PORT = "80"; npx -y @acme/tide-mcp'],
    ["PowerShell's escaped quotes", `claude mcp add-json tide "${entry.replaceAll('"', '`"')}"`],
    ["cmd's escaped quotes", `code --add-mcp "${entry.replaceAll('"', '\\"')}"`],
    ['a bare map', `{ "tide": ${entry} }`],
    ['a fragment', `"tide": ${entry},`],
    ['an entry alone', entry],
    [
      'a fenced block with comments and trailing commas',
      `\`\`\`jsonc\r\n// Add this\r\n{ "mcpServers": { "tide": ${entry}, }, }\r\n\`\`\``,
    ],
    ['TOML', '[mcp_servers.tide]\ncommand = "npx"\nargs = ["-y", "@acme/tide-mcp"]\nenv = { PORT = "80" }'],
    [
      'TOML from a web page',
      '[mcp_servers.tide]\ncommand\u00A0=\u00A0"npx -y @acme/tide-mcp"\nenv.PORT = "80"',
    ],
    ['a command line', '$ PORT=80 npx -y \\\n  @acme/tide-mcp'],
    ["another agent's command", 'claude mcp add tide -s user -e PORT=80 -- npx -y @acme/tide-mcp'],
    ['its arguments after the separator', 'grok mcp add tide -e PORT=80 npx -- -y @acme/tide-mcp'],
    [
      'options that we have no use for',
      'gemini mcp add --description tides --trust -e PORT=80 tide npx -y @acme/tide-mcp',
    ],
    ['JSON in a command', `claude mcp add-json -s user tide '${entry.replaceAll(', "', ',\n"')}'`],
    ["VS Code's command", `code --add-mcp '${entry}'`],
    ['a script', "export PORT=80 # it's free\r\n\r\n# That's all\r\nnpx -y @acme/tide-mcp"],
    ["PowerShell's continued lines", 'claude mcp add tide `\r\n  -e PORT=80 -- npx -y @acme/tide-mcp'],
  ])('takes %s', (_form, text) => {
    expect(paste(text)).toEqual([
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
    expect(paste(text)).toMatchObject([{ name: 'tide', settings }]),
  )

  it("turns VS Code's placeholders into variables", () => {
    const text = '{ "url": "https://${env:Host}/mcp", "headers": { "Key": "Bearer ${input:tide-pat}" } }'
    expect(paste(text)[0]?.settings).toEqual({
      url: 'https://${Host}/mcp',
      headers: { Key: 'Bearer ${TIDE_PAT}' },
    })
  })

  it('names a URL after its site', () => {
    expect(paste(' https://mcp.atlas.example/mcp\n')).toEqual([
      { name: 'atlas', settings: { url: 'https://mcp.atlas.example/mcp' } },
    ])
  })

  it.each([
    ['{ "mcpServers": { "a": ', /invalid JSON at line 1/],
    ['{ "theme": "dark" }', /describes no server/],
    ['npm install -g tide\ntide --stdio', /several commands/],
    ['npx a | tee log', /without a shell/],
    ['127.0.0.1:3000/mcp', /looks like an address/],
    ['mcp.atlas.com/mcp', /looks like an address/],
    ['claude mcp add n localhost:3000', /looks like an address/],
    ['ws://127.0.0.1:3000', /not an http/],
    ['{ "type": "ws", "url": "https://a.invalid" }', /`type` should be stdio, http or sse/],
    ['Add the following to your config', /like a sentence/],
    ["don't forget to set the key", /like a sentence/],
    ['在配置文件中添加以下内容', /like a sentence/],
    ['npm install -g tide', /starts no server/],
    ['mcpServers:\n  - name: tide', /YAML/],
    ['{ "command": "a", "env": { "A=b": "" } }', /`A=…` cannot name a variable/],
    ['{ "mcpServers": { "a": { "command": "a" }, "b": { "comand": "b" } } }', /`b`, neither/],
    ['{ "command": "a", "args": "-y b" }', /`args` expected array/],
    ['{ "command": "a", "args": ["${config:x}"] }', /only the editor/],
    [`x mcp add n ${url} -H "Authorization: Bearer $(gh auth token)"`, /without a shell/],
    [`x mcp add n ${url} -H 'Authorization: Bearer $(gh auth token)'`, /only a shell/],
    ['tide --key `cat key`', /without a shell/],
    [`x mcp add --auth oauth n ${url}`, /cannot tell what `--auth` means/],
    [`x mcp add n ${url} extra`, /cannot tell what `extra` means/],
    ['tide --name "open', /never closed/],
    ['{ "command": "a", "env": { "ID": 12345678901234567890 } }', /needs quotes/],
    ['{ "command": "a", "env": { "KEY": "{file:~/key}" } }', /only the editor/],
    ['q mcp add --name n --command npx --args=-y', /cannot tell what `--args` means/],
    ['claude plugin install tide@shop', /starts no server/],
    ['tide –port 80', /typographic/],
    ['{ "a": { "command": "x" }, "b": { "comand": "y" } }', /`b`, neither/],
    ['{ "mcp": { "a": { "command": "x" }, "b": { "comand": "y" } } }', /`b`, neither/],
    ['{ "mcpServers": { "a": "foo bar", "b": { "command": "y" } } }', /`a`, neither/],
    ['{ "mcpServers": [{ "command": "x" }, { "name": "b", "comand": "y" }] }', /`b`, neither/],
    ['foo *.db', /holds `\*`/],
    ['foo data/{a,b}', /holds `\{a,b\}`/],
    ['foo ~bob/y', /holds `~bob`/],
    ['x'.repeat(100_001), /longer than/],
  ])('says what is wrong with bad text %#', (text, cause) => expect(() => paste(text)).toThrow(cause))
})

describe('what a paste means', () => {
  it.each([
    ['node ~/srv.mjs "~/quoted" a~b', { args: ['/home/ada/srv.mjs', '~/quoted', 'a~b'] }],
    [`"${url}" # hosted`, { url }],
    [`<${url}>`, { url }],
    [String.raw`& "C:\my tools\tide.exe" -x`, { command: String.raw`C:\my tools\tide.exe`, args: ['-x'] }],
    [
      '{ "command": "sh", "args": ["-c", "a $TOKEN ${USER}"], "env": { "TOKEN": "own" } }',
      { args: ['-c', 'a $TOKEN bob'] },
    ],
    ['[mcp_servers.a]\ncommand = "a"\ntools.read.approval_mode = "approve"', { command: 'a' }],
    ['claude mcp add fs nofs pkg --transport stdio', { args: ['pkg'] }],
    ['grok mcp add fs nofs pkg -t stdio', { args: ['pkg'] }],
    ['claude mcp add fs docker run -t image --timeout 5', { args: ['run', '-t', 'image', '--timeout', '5'] }],
    ['codex mcp add fs nofs --transport stdio', { args: ['--transport', 'stdio'] }],
    [`foo '*.db' "{a,b}" --allow=* {id}`, { args: ['*.db', '{a,b}', '--allow=*', '{id}'] }],
    [`foo ${url}/a%ABC%DE ${url}/%USER%/a`, { args: [`${url}/a%ABC%DE`, `${url}/bob/a`] }],
    [
      '{ "command": "sh", "args": ["-c", "USER=ada; echo $USER $TOKEN"] }',
      { args: ['-c', 'USER=ada; echo $USER s3cret'] },
    ],
    ['{ "servers": { "a": { "command": "a", "args": ["~/docs"] } } }', { args: ['/home/ada/docs'] }],
    [`code --add-mcp '{ "command": "a", "args": ["~/docs"] }'`, { args: ['/home/ada/docs'] }],
    [
      `export TOKEN=abc\nclaude mcp add-json n '{ "command": "a", "args": ["\${TOKEN}"] }'`,
      { args: ['abc'], env: { TOKEN: 'abc' } },
    ],
    [`export TOKEN=abc\nclaude mcp add n ${url} -H 'Key: \${TOKEN}'`, { headers: { Key: 'abc' } }],
    ['cd /srv && cd app && claude mcp add n node a.js', { cwd: '/srv/app' }],
    ['{ "mcpServers": { "//": "Yours go here", "...": "...", "a": { "command": "a" } } }', { command: 'a' }],
    ['DATA=~/data tide', { env: { DATA: '/home/ada/data' } }],
    [
      `tide 'pa$$w0rd$USER' "$USER" \\$USER '\${TOKEN}' a$"$USER"`,
      { args: ['pa$$w0rd$USER', 'bob', '$USER', '${TOKEN}', 'a$bob'] },
    ],
    ['docker run -v $(pwd):/src image', { args: ['run', '-v', '/work:/src', 'image'] }],
    ['cd ~/tide && node .', { command: 'node', cwd: '/home/ada/tide' }],
    [String.raw`node C:\tide\a.js %USER%`, { args: [String.raw`C:\tide\a.js`, 'bob'] }],
    ['claude mcp add n docker run -e A=1 image', { args: ['run', '-e', 'A=1', 'image'], env: {} }],
    [`claude mcp add n -e 'A=\${TOKEN}$USER' -- tide`, { env: { A: 's3cret$USER' } }],
    [`gemini mcp add -e 'A=\${TOKEN}$USER' n tide`, { env: { A: 's3cretbob' } }],
    [`codex mcp add n --env 'A=\${TOKEN}$USER' -- tide`, { env: { A: '${TOKEN}$USER' } }],
    [`x mcp add n --url ${url} --auth oauth`, { url }],
    [`x mcp add n ${url} --header "K=a:b" -H "L: c=d" "M: e"`, { headers: { K: 'a:b', L: 'c=d', M: 'e' } }],
    [`claude mcp add -t http n ${url}?a=1&b=2`, { url: `${url}?a=1&b=2` }],
    ['{ "command": "/my tools/tide" }', { command: '/my tools/tide', args: [] }],
    [
      '{ "command": "a", "args": ["${userHome}", "${env:TOKEN}", "${workspaceFolder}", "{env:USER}", "$TOKEN", "pa$$w0rd$USER", "a$b"] }',
      { args: [home, 's3cret', '/work', 'bob', 's3cret', 'pa$$w0rd$USER', 'a$b'] },
    ],
    [
      '{ "inputs": [{ "id": "port", "default": "80" }], "servers": { "a": { "command": "a", "args": ["${input:port}"] } } }',
      { args: ['80'] },
    ],
    [
      '[mcp_servers.a]\ncommand = "a"\nargs = ["$TOKEN"]\nenv_vars = ["USER"]',
      { args: ['$TOKEN'], env: { USER: 'bob' } },
    ],
    [`{ "type": "http", "command": "a", "url": "${url}" }`, { url }],
  ])('%s', (text, endpoint) => expect(started(text)).toMatchObject(endpoint))

  it.each([
    '{ "a": { "command": "a", "disabled": true } }',
    '{ "a": { "command": "a", "disabled": "true" } }',
    '[mcp_servers.a]\ncommand = "a"\nenabled = false',
    'disabled_mcp_servers = ["a"]\n[mcp_servers.a]\ncommand = "a"',
    '{ "mcp": { "excluded": ["a"] }, "mcpServers": { "a": { "command": "a" } } }',
  ])('stays off: %s', (text) =>
    expect(readSnippet(text, home)).toMatchObject([{ draft: { enabled: false } }]),
  )

  it.each([
    ['{ "command": "/usr/bin/node server.js" }', /holds a space/],
    ['{ "mcpServers": { "a": { "command": "a", "args": ["~/docs"] } } }', /`~` in its arguments/],
    ['{ "command": "a", "args": ["$HOME"] }', /`\$HOME` is read as a variable/],
    ['cd /srv/app && claude mcp add n a', /adds it in \/srv\/app/],
    [`export TOKEN=abc\nclaude mcp add n ${url}`, /Nothing in it uses TOKEN/],
  ])('says what it made of %s', (text, note) => {
    const [{ notes, fields }] = readSnippet(text, home) as [ReturnType<typeof readSnippet>[number]]
    expect([...notes.map(inEnglish), ...fields.map((each) => each.note?.reason)].join()).toMatch(note)
  })

  it("takes Gemini CLI's own options after the command", () =>
    expect(
      paste('gemini mcp add py python s.py --timeout 5000 --include-tools a,b --port 1')[0]?.settings,
    ).toEqual({
      command: 'python',
      args: ['s.py', '--port', '1'],
      tool_timeout_sec: 5,
      enabled_tools: ['a', 'b'],
    }))

  it("keeps the tools off that Grok's list has off", () =>
    expect(
      readSnippet('[mcp_servers.a]\ncommand = "a"\n[disabled_mcp_tools]\na = ["drop"]', home),
    ).toMatchObject([{ draft: { disabledTools: ['drop'] }, fields: [{}, { key: 'disabled_mcp_tools' }] }]))

  it("reads the projects of Claude Code's file beside its main list, with their switches", () => {
    const projects = { '/p': { mcpServers: { b: { command: 'b' } }, disabledMcpServers: ['a', 'b'] } }
    const found = readSnippet(JSON.stringify({ mcpServers: { a: { command: 'a' } }, projects }), home)
    expect(found.map(({ name, draft, notes }) => [name, draft.enabled, notes.map(inEnglish).join()])).toEqual(
      [
        ['a', undefined, expect.stringContaining('switched off in /p')],
        ['b', false, expect.stringContaining('for /p alone')],
      ],
    )
  })

  it('accounts for every field', () => {
    const text = JSON.stringify({
      url,
      headersHelper: 'x',
      authProviderType: 'y',
      tools: ['read'],
      disabled_tools: ['wipe'],
      timeout: 30_000,
      env: { A: '1' },
      colour: 'red',
    })
    expect(fates(text)).toEqual({
      url: 'kept',
      headersHelper: 'left-out',
      authProviderType: 'left-out',
      tools: 'translated',
      disabled_tools: 'translated',
      timeout: 'translated',
      env: 'left-out',
      colour: 'left-out',
    })
    expect(readSnippet(text, home)[0]?.draft).toMatchObject({
      settings: { enabled_tools: ['read'], tool_timeout_sec: 30 },
      disabledTools: ['wipe'],
    })
  })

  it('accounts for every option', () => {
    const text = `x mcp add n --url ${url} --auth oauth --transport sse -s project`
    expect(fates(text)).toEqual({ url: 'kept', '--auth': 'left-out', type: 'kept', '--scope': 'left-out' })
    expect(paste(text)).toEqual([{ name: 'n', settings: { url, type: 'sse' } }])
  })

  it('gives no two servers one name', () => {
    const names = (text: string) => paste(text).map(({ name }) => name)
    expect(names('{ "my db": { "command": "a" }, "my.db": { "command": "b" } }')).toEqual([
      'my-db',
      'my-db-2',
    ])
    expect(names(`claude mcp add a ${url}\nclaude mcp add b -- tide`)).toEqual(['a', 'b'])
  })
})
