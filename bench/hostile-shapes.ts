import { fixture } from '../test/support/fixture.ts'
import type { Sandbox } from '../test/support/sandbox.ts'

const size = 1_000_000

/** Somewhere that others' text reaches Gatehouse. */
export interface Place {
  name: string
  /** Puts the text there, and returns the command that reads it. */
  put: (sandbox: Sandbox, text: string) => string[]
  harmless: string
  hostile: Record<string, string>
}

const fill = (unit: string, length = size): string =>
  unit.repeat(Math.ceil(length / unit.length)).slice(0, length)
const times = <T>(length: number, make: (at: number) => T): T[] => Array.from({ length }, (_, at) => make(at))
const prose = fill('Plain words, as people write them. ')
/** Lines as long as the host will read of one. */
const lines = (unit: string, start = ''): string => fill(`${start}${fill(unit, 64_000)}\n`)

const inProject =
  (file: string, others: Record<string, object | string> = {}): Place['put'] =>
  (sandbox, text) => {
    sandbox.write(sandbox.project, { [file]: text, ...others })
    return ['mcp', 'list']
  }
const inPlugin = (file: string): Place['put'] =>
  inProject(`.grok/plugins/x/${file}`, { '.grok/plugins/x/.claude-plugin/plugin.json': { name: 'x' } })

const servers = (mcpServers: object): string => JSON.stringify({ mcpServers })
const withArguments = (...args: string[]): string => servers({ x: { command: 'x', args } })
const skill = (header: string, body: string): string => `---\nname: x\ndescription: x\n${header}---\n${body}`
const hooks = (...commands: string[]): string =>
  JSON.stringify({ hooks: { Stop: [{ hooks: commands.map((command) => ({ type: 'command', command })) }] } })

export const places: Place[] = [
  {
    name: '.mcp.json',
    put: inProject('.mcp.json'),
    harmless: withArguments(prose),
    hostile: {
      dashes: withArguments(fill('-')),
      'token prefixes': withArguments(fill('eyJ-')),
      'open variables': withArguments(`--token=${fill('${A:-')}`),
      '10,000 secrets': withArguments(...times(10_000, (at) => `--token=s${at}`.padEnd(97, 'x'))),
      'a secret that nearly repeats': withArguments(
        `--token=b${fill('a', size / 4)}`,
        fill('a', (size * 3) / 4),
      ),
      'secrets in one script': withArguments(
        '-c',
        times(55_000, (at) => `--token=s${at}`.padEnd(17, 'x')).join(' '),
      ),
      'wrong arguments': servers(
        Object.fromEntries(times(50, (at) => [`s${at}`, { command: 'x', args: times(6666, () => []) }])),
      ),
      'a name of quantities': servers({ x: { command: 'x', env: { [fill('_MAX')]: 'value' } } }),
      'a name of accents': servers({ [fill('\u0301\u0316', size / 2)]: { command: 'x' } }),
      '1,000 servers': servers(
        Object.fromEntries(times(1000, (at) => [`s${at}`, { command: fill('-', 975) }])),
      ),
      '40,000 servers': servers(Object.fromEntries(times(40_000, (at) => [`s${at}`, { command: 'x' }]))),
      'deep JSON': fill('[', size / 2) + fill(']', size / 2),
    },
  },
  {
    name: 'config.toml',
    put: inProject('.grok/config.toml'),
    harmless: `a = "${prose}"`,
    hostile: { 'a dotted key': `${fill('a.')}a = 1` },
  },
  {
    name: 'stderr',
    put: (sandbox, stderr) => {
      sandbox.configure({ mcp_servers: { x: fixture(sandbox, 'x', { stderr }).entry } })
      return ['tool', 'call', 'x__echo']
    },
    harmless: lines('Plain words. '),
    hostile: { dashes: lines('-'), 'token prefixes': lines('eyJ-'), 'terminal escapes': lines(';#', '\x1B') },
  },
  {
    name: 'SKILL.md',
    put: inPlugin('skills/x/SKILL.md'),
    harmless: skill('', prose),
    hostile: {
      'a header of blank lines': skill(fill('\n'), ''),
      backticks: skill('', fill('`')),
      'inline commands': skill('', fill(' !`')),
      'command blocks': skill('', times(100_000, (at) => `\`\`\`!${at}`.padEnd(10)).join('')),
      placeholders: skill('', fill('$A')),
      'hidden characters': skill('', fill('\u0007')),
    },
  },
  {
    name: '32 headers',
    put: (sandbox, text) =>
      inProject(
        '.grok/plugins/x/plugin.json',
        Object.fromEntries(times(32, (at) => [`.grok/plugins/x/commands/${at}.md`, text])),
      )(sandbox, '{"name":"x"}'),
    harmless: skill(`notes: ${prose.slice(0, size / 32)}\n`, ''),
    hostile: {
      'a long list': skill(`notes: [${fill('a,', size / 32)}]\n`, ''),
      'open brackets': skill(`notes: ${fill('[', size / 32)}\n`, ''),
      'broken lines': skill(`${fill('a: b: c\n', size / 32)}\n`, ''),
      'blank lines': skill(fill('\n', size / 32), ''),
    },
  },
  {
    name: 'plugin.json',
    put: inPlugin('plugin.json'),
    harmless: JSON.stringify({ name: 'x', description: prose }),
    hostile: {
      'unknown keys': JSON.stringify({
        name: 'x',
        ...Object.fromEntries(times(90_000, (at) => [`k${at}`, 0])),
      }),
      'declared paths': JSON.stringify({ name: 'x', themes: times(100_000, (at) => `./${at}`) }),
    },
  },
  {
    name: 'hooks.json',
    put: inPlugin('hooks/hooks.json'),
    harmless: hooks(prose),
    hostile: {
      '20,000 hooks': hooks(...times(20_000, (at) => `echo ${at}`.padEnd(18, 'x'))),
      '`curl ` repeated': hooks(fill('curl ')),
      '`npx -` repeated': hooks(fill('npx -')),
      'one-letter words': hooks(fill('a ')),
    },
  },
]
