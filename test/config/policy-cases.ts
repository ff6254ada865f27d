import { stringify } from 'smol-toml'
import { originRefusal } from '#main/config/policy/marketplaces.ts'
import { readPolicy } from '#main/config/policy/sources.ts'
import { findHomes } from '#main/storage/homes.ts'
import { ReadTracker } from '#main/storage/read-tracker.ts'
import { startHost } from '../support/host.ts'
import type { Sandbox } from '../support/sandbox.ts'

/** Policy files by their place: under `etc`, which stands for /etc, or under the home. */
export type PolicyFiles = Record<string, object | string>

export const system = 'etc/grok/requirements.toml'
export const fleet = 'etc/grok/managed_config.toml'
export const own = 'home/.grok/requirements.toml'
const claude = 'etc/claude-code/managed-settings.json'
export const dropIn = 'etc/claude-code/managed-settings.d/10-team.json'

/** No case can reach anything: the hosts are reserved names, and the commands end at once or do not exist. */
export const servers: Record<string, { url: string } | { command: string; args?: string[] }> = {
  corp: { url: 'https://a.corp.example/mcp' },
  corpPort: { url: 'https://a.corp.example:443/mcp' },
  corpCase: { url: 'https://A.Corp.Example./mcp' },
  corpOther: { url: 'https://a.corp.example:8443/mcp' },
  corpPlain: { url: 'http://a.corp.example/mcp' },
  corpAdmin: { url: 'https://a.corp.example/admin/x' },
  corpDots: { url: 'https://a.corp.example/mcp/../admin/x' },
  corpEscaped: { url: 'https://a.corp.example/%61dmin/x' },
  corpUpper: { url: 'https://a.corp.example/ADMIN/x' },
  corpQuery: { url: 'https://a.corp.example/mcp?x=1' },
  lookalike: { url: 'https://other.example/x.corp.example/mcp' },
  bad: { url: 'https://bad.example/mcp' },
  badPort: { url: 'https://bad.example:443/mcp' },
  badCase: { url: 'http://BAD.example.:8080/mcp' },
  badUser: { url: 'https://a.corp.example@bad.example/mcp' },
  badVariable: { url: 'https://${TARGET}/mcp' },
  bare: { command: 'true' },
  flagged: { command: 'true', args: ['--flag'] },
  variable: { command: '${PROGRAM}' },
  other: { command: 'false' },
}
export const variables = { TARGET: 'bad.example', PROGRAM: 'true' }
/** The one server of the project. */
export const projectServers = { local: { command: 'true', args: ['--local'] } }

const all = [...Object.keys(servers), 'local']
const named = (prefix: string) => all.filter((name) => name.startsWith(prefix))
const except = (...names: string[]) => all.filter((name) => !names.includes(name))
const stdio = ['bare', 'flagged', 'variable', 'other', 'local']
const remote = except(...stdio)
const secure = named('corp').filter((name) => !['corpOther', 'corpPlain'].includes(name))
const allow = (...rules: unknown[]) => ({ allowed_mcp_servers: rules })
const deny = (...rules: unknown[]) => ({ denied_mcp_servers: rules })
const url = (pattern: string) => ({ serverUrl: pattern })

export type ServerCase = [title: string, files: PolicyFiles, allowed: string[]]

export const grokCases: ServerCase[] = [
  ['no policy', {}, all],
  ['other settings', { [fleet]: 'quota = 9007199254740993' }, all],
  ['a denied host', { [own]: deny({ server_url: 'https://bad.example/*' }) }, except(...named('bad'))],
  ['a denial without a scheme', { [fleet]: deny(url('bad.example')) }, except(...named('bad'))],
  [
    'a denied path',
    { [system]: deny(url('https://*.corp.example/admin/*')) },
    except('corpAdmin', 'corpDots', 'corpEscaped', 'corpUpper'),
  ],
  [
    'allowed subdomains',
    { [system]: { allowedMcpServers: [url('https://*.corp.example/*')] } },
    [...secure, ...stdio],
  ],
  ['an allowed host', { [system]: allow(url('*://a.corp.example')) }, [...secure, 'corpPlain', ...stdio]],
  [
    'an allowed path',
    { [own]: allow(url('https://a.corp.example:443/mcp')) },
    ['corp', 'corpPort', 'corpCase', 'corpQuery', ...stdio],
  ],
  [
    'allowances that Grok does not take',
    { [own]: allow(url('https://a.corp.example:*/*'), url('http*://bad.example/*'), url('*.example/*')) },
    stdio,
  ],
  [
    'a denied program',
    { [system]: deny({ command: 'true' }) },
    except('bare', 'flagged', 'variable', 'local'),
  ],
  [
    'an allowed command line',
    { [system]: allow({ server_command: ['true'] }) },
    ['bare', 'variable', ...remote],
  ],
  ['a denied name', { [own]: deny({ server_name: 'BARE' }) }, except('bare')],
  [
    'names beside other rules',
    { [own]: allow({ server_name: 'Bad' }, url('https://other.example'), { command: 'false' }) },
    ['bad', 'lookalike', 'other'],
  ],
  [
    'two lists',
    {
      [system]: allow({ command: 'true' }, { command: 'false' }),
      [own]: allow({ command: 'false' }, url('https://*')),
    },
    ['other', ...secure, 'lookalike', 'bad', 'badPort', 'badUser', 'badVariable'],
  ],
  [
    'a denial over an allowance',
    { [own]: allow({ command: 'false' }), [fleet]: deny({ serverName: 'other' }) },
    remote,
  ],
  ['an empty list of allowed servers', { [own]: allow() }, []],
  [
    'a name beside a URL',
    { [own]: allow({ serverName: 'bare' }, url('https://other.example')) },
    ['bare', 'lookalike'],
  ],
  ['only unusable allowances', { [own]: allow({ host: 'x' }) }, []],
  ['a denial with a field too many', { [own]: deny({ command: 'false', note: 'x' }) }, except('other')],
  [
    'a variable in a denial',
    { [own]: deny({ command: '${PROGRAM}' }) },
    except('bare', 'flagged', 'variable', 'local'),
  ],
  [
    'managed servers only, with a list of URLs',
    { [system]: { allow_managed_mcp_servers_only: true, ...allow(url('https://other.example')) } },
    ['lookalike'],
  ],
  ['an empty list of denied servers', { [own]: deny() }, all],
  ['a list of the wrong type', { [system]: { denied_mcp_servers: 'bad' } }, []],
  ['a denial with an unknown field', { [system]: deny({ host: 'bad.example' }) }, []],
  ['a denial with half a command', { [system]: deny({ server_command: ['true', 1] }) }, []],
  ['a denial with no host', { [system]: deny(url('https:///mcp')) }, []],
  ['an unusable allowance', { [system]: allow({ host: 'x' }, { command: 'false' }) }, ['other', ...remote]],
  ['two spellings that differ', { [own]: { ...deny(), deniedMcpServers: [{ command: 'x' }] } }, []],
  ['managed servers only', { [system]: { allow_managed_mcp_servers_only: true } }, []],
  [
    'managed servers only, listed elsewhere',
    { [system]: { allow_managed_mcp_servers_only: true }, [fleet]: allow({ command: 'false' }) },
    ['other'],
  ],
  [
    'managed servers only, listed by the user',
    { [system]: { allow_managed_mcp_servers_only: true }, [own]: allow({ command: 'false' }) },
    [],
  ],
  ['a switch of the wrong type', { [own]: { allow_managed_mcp_servers_only: 'yes' } }, []],
  [
    'no project servers',
    { [fleet]: { enable_all_project_mcp_servers: false }, [own]: { enable_all_project_mcp_servers: true } },
    except('local'),
  ],
  [
    'a listed project server',
    { [system]: { enable_all_project_mcp_servers: false, ...allow({ serverName: 'local' }) } },
    ['local'],
  ],
]

export const claudeCases: ServerCase[] = [
  ['an allowed host', { [dropIn]: { allowedMcpServers: [url('https://a.corp.example')] } }, secure],
  [
    'a denied host',
    { [claude]: { deniedMcpServers: [url('*://bad.example:*/*'), url('https://bad.example/*')] } },
    except(...named('bad')),
  ],
  [
    'a denial in a drop-in',
    {
      [claude]: { deniedMcpServers: [{ serverName: 'other' }] },
      [dropIn]: { deniedMcpServers: [{ serverCommand: ['true'] }] },
    },
    except('other', 'bare', 'variable'),
  ],
  [
    'allowed subdomains',
    { [dropIn]: { allowedMcpServers: [url('https://*.corp.example/*')] } },
    [...secure, 'corpOther'],
  ],
  [
    'any port',
    { [dropIn]: { allowedMcpServers: [url('https://a.corp.example:*/*')] } },
    [...secure, 'corpOther'],
  ],
  [
    'names beside other rules',
    {
      [claude]: {
        allowedMcpServers: [
          { serverName: 'bad' },
          { serverName: 'other' },
          { serverCommand: ['true', '--flag'] },
        ],
      },
    },
    ['bad', 'flagged'],
  ],
  [
    'drop-ins that add up',
    {
      [dropIn]: { allowedMcpServers: [{ serverName: 'bad' }] },
      [dropIn.replace('10', '20')]: { allowedMcpServers: [{ serverName: 'other' }] },
    },
    ['bad', 'other'],
  ],
  ['an empty list of allowed servers', { [claude]: { allowedMcpServers: [] } }, []],
]

export const origins = {
  listed: 'https://git.example/acme/tools.git',
  short: 'https://GIT.example/acme/tools',
  otherCase: 'https://git.example/Acme/tools.git',
  doubled: 'https://git.example/acme/tools.git.git',
  ssh: 'git@git.example:acme/tools.git',
  github: 'https://github.com/acme/tools.git',
  stranger: 'https://other.example/acme/tools.git',
}

export type OriginCase = [title: string, files: PolicyFiles, allowed: (keyof typeof origins)[]]

const listed = { source: 'git', url: origins.listed }
const github = { source: 'github', repo: 'acme/tools' }

export const grokOriginCases: OriginCase[] = [
  [
    'a strict list',
    { [system]: { strict_known_marketplaces: [listed, github] } },
    ['listed', 'short', 'github'],
  ],
  [
    'two lists',
    {
      [own]: { strictKnownMarketplaces: [listed, github] },
      [fleet]: { strict_known_marketplaces: [github] },
    },
    ['github'],
  ],
  ['an empty list', { [own]: { strict_known_marketplaces: [] } }, []],
  ['a list of the wrong type', { [own]: { strict_known_marketplaces: 'all' } }, []],
]

export const claudeOriginCases: OriginCase[] = [
  [
    'an allowed host',
    {
      [dropIn]: {
        strictKnownMarketplaces: [{ source: 'hostPattern', hostPattern: String.raw`^git\.example$` }],
      },
    },
    ['listed', 'short', 'otherCase', 'doubled', 'ssh'],
  ],
  [
    'a blocked repository',
    { [claude]: { blockedMarketplaces: [github] } },
    ['listed', 'short', 'otherCase', 'doubled', 'ssh', 'stranger'],
  ],
  ['an empty list', { [claude]: { strictKnownMarketplaces: [] } }, []],
]

/** Writes the files, and returns the folders that stand for the system's. */
export function writePolicy(sandbox: Sandbox, files: PolicyFiles) {
  sandbox.write('etc', {})
  for (const [path, content] of Object.entries(files))
    sandbox.write('.', {
      [path]: path.endsWith('.toml') && typeof content !== 'string' ? stringify(content) : content,
    })
  return { grok: sandbox.path('etc/grok'), claude: sandbox.path('etc/claude-code') }
}

/** The servers that Gatehouse would start. It starts none. */
export async function allowedServers(sandbox: Sandbox, files: PolicyFiles) {
  sandbox.configure({ mcp_servers: servers, features: { remote_fetch: false } })
  sandbox.write(sandbox.project, { '.mcp.json': { mcpServers: projectServers } })
  const env = { ...sandbox.env, ...variables }
  const { host, run } = await startHost(sandbox, {
    role: 'one-shot',
    env,
    system: writePolicy(sandbox, files),
  })
  const { root, servers: reviewed } = host.workspace.status.project!
  await run('project.trust', { root, fingerprints: reviewed.map(({ fingerprint }) => fingerprint) })
  return host.workspace.servers
    .flatMap(({ identity, plan }) => (plan.kind === 'run' ? identity.name : []))
    .toSorted()
}

export async function allowedOrigins(sandbox: Sandbox, files: PolicyFiles) {
  const policy = await readPolicy(
    await findHomes(sandbox.env),
    writePolicy(sandbox, files),
    new ReadTracker(),
  )
  return Object.entries(origins).flatMap(([name, address]) =>
    originRefusal(policy, { url: address }) ? [] : name,
  )
}
