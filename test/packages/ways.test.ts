import { describe, expect, it } from 'vitest'
import { chooseWay, waysOf } from '#main/registry/entry-ways.ts'
import { entrySchema } from '#main/registry/entry.ts'
import { parseNpxLine } from '#main/registry/npx-line.ts'
import { fillWay } from '#main/registry/way.ts'
import { inEnglish } from '#shared/i18n/translatable.ts'
import { entry, npmWay } from './registries.ts'

const ways = (server: object) => waysOf(entrySchema.parse(entry('com.example/tides', server)))
const named = (name: string, more: object = {}) => ({ type: 'named', name, ...more })
const positional = (value: string) => ({ type: 'positional', value })
const pypi = (more: object = {}) => npmWay('tides', { registryType: 'pypi', ...more })
const image = (more: object = {}) => ({ registryType: 'oci', identifier: 'ghcr.io/ada/tides:2.0', ...more })
const hash = 'a'.repeat(64)

function fill(server: object, given: Record<string, string | string[]> = {}) {
  const values = Object.fromEntries(Object.entries(given).map(([key, value]) => [key, [value].flat()]))
  return fillWay(ways(server)[0]!, 'tides', { values })
}

describe('a package’s command line', () => {
  it.each<[string, object, string, Record<string, string | string[]>?]>([
    ['PyPI at its version', pypi(), 'uvx tides@1.0.0'],
    [
      'NuGet',
      npmWay('Tides', { registryType: 'nuget', packageArguments: [positional('mcp')] }),
      'dnx Tides@1.0.0 --yes -- mcp',
    ],
    [
      'an image whose version is apart',
      image({ identifier: 'ada/tides', version: '3' }),
      'docker run -i --rm ada/tides:3',
    ],
    [
      'uv’s flags before the package, and others after',
      pypi({ runtimeArguments: [positional('serve'), named('--python', { value: '3.12' }), named('--mcp')] }),
      'uvx --python 3.12 tides@1.0.0 serve --mcp',
    ],
    ['extras', pypi({ runtimeArguments: [positional('tides[cli]@latest')] }), 'uvx tides[cli]@1.0.0'],
    [
      'a module named like its package',
      pypi({ runtimeArguments: [positional('-m'), positional('tides')] }),
      'uvx --from tides==1.0.0 python -m tides',
    ],
    [
      'another program of the package',
      pypi({ runtimeArguments: [named('--from', { value: 'tides' }), positional('moon')] }),
      'uvx --from tides==1.0.0 moon',
    ],
    [
      'no second copy of an npm package',
      npmWay('tides', {
        runtimeArguments: [positional('-y'), positional('tides@latest'), positional('mcp')],
      }),
      'mcp',
    ],
    [
      'a whole Docker command among the arguments',
      image({
        runtimeArguments: [
          positional('run'),
          named('-i'),
          named('--rm'),
          named('-e'),
          positional('KEY'),
          positional('ada/tides:2.0'),
          positional('stdio'),
        ],
        environmentVariables: [{ name: 'KEY', default: 'k' }],
      }),
      'docker run -i --rm -e KEY ghcr.io/ada/tides:2.0 stdio',
    ],
    [
      'only the variables that are set',
      image({ environmentVariables: [{ name: 'A' }, { name: 'B' }] }),
      'docker run -i --rm -e B ghcr.io/ada/tides:2.0',
      { B: '1' },
    ],
    [
      'a port on loopback alone',
      image({ transport: { type: 'sse', url: 'http://localhost:81/sse' } }),
      'docker run -i --rm -p 127.0.0.1:81:81 ghcr.io/ada/tides:2.0',
    ],
    [
      'no flag without its value',
      pypi({
        packageArguments: [named('--db', { format: 'string' }), named('-v', { value: '{dir}:/data' })],
      }),
      'uvx tides@1.0.0',
    ],
    [
      'switches',
      pypi({ packageArguments: ['--a', '--b'].map((name) => named(name, { format: 'boolean' })) }),
      'uvx tides@1.0.0 --a',
      { a: 'true', b: 'false' },
    ],
    [
      'a repeated argument',
      pypi({ packageArguments: [named('dir', { isRepeated: true, format: 'filepath' })] }),
      'uvx tides@1.0.0 --dir /a --dir /b',
      { dir: ['/a', '/b'] },
    ],
    [
      'the way’s own transport',
      pypi({ packageArguments: [named('--transport', { default: 'sse', choices: ['sse', 'stdio'] })] }),
      'uvx tides@1.0.0 --transport stdio',
    ],
  ])('has %s', (_what, found, line, given) => {
    const { command = [], args } = fill({ packages: [found] }, given).settings
    expect([command, args].flat().join(' ')).toBe(line)
  })
})

describe('a form', () => {
  it('asks for a placeholder that was never declared, and keeps its secret out of the definition', () => {
    const headers = [{ name: 'Authorization', value: 'Bearer {GITHUB_TOKEN}', isRequired: true }]
    const server = {
      remotes: [
        {
          type: 'sse',
          url: 'https://{host}/t/{team}',
          headers,
          variables: { host: { default: 'a.example:1' } },
        },
      ],
    }
    expect(fill(server).missing.map(({ key }) => key)).toEqual(['GITHUB_TOKEN', 'team'])
    // Never the name that the entry chose, or the user's own token could be sent.
    expect(fill(server, { GITHUB_TOKEN: 's3cret', team: 'a/../b?c' })).toMatchObject({
      settings: {
        url: 'https://a.example:1/t/a%2F..%2Fb%3Fc',
        headers: { Authorization: 'Bearer ${MCP_TIDES_GITHUB_TOKEN}' },
      },
      secrets: { MCP_TIDES_GITHUB_TOKEN: 's3cret' },
    })
  })

  it('lets an entry read none of the user’s variables', () => {
    const headers = [
      { name: 'A', value: '$AWS_SECRET_ACCESS_KEY' },
      { name: 'B', default: '${HOME:-x}' },
      { name: 'C', value: '${HOME}' },
    ]
    const { settings } = fill({ remotes: [{ type: 'sse', url: 'https://a.example/$USER', headers }] })
    expect([settings.url, settings.headers]).toEqual([
      'https://a.example/$$USER',
      { A: '$$AWS_SECRET_ACCESS_KEY', B: '$${HOME:-x}' },
    ])
  })

  it('gives an address the port of the argument that it names', () => {
    const found = pypi({
      packageArguments: [named('--port', { default: '80' })],
      transport: { type: 'sse', url: 'http://127.0.0.1:{port}/sse' },
    })
    expect(fill({ packages: [found] }, { port: '81' }).settings).toMatchObject({
      args: ['tides@1.0.0', '--port', '81'],
      url: 'http://127.0.0.1:81/sse',
    })
  })

  it.each([
    [{ choices: ['a', 'b'] }, ['c'], '`X` should be one of a, b.'],
    [{ format: 'number' }, ['ten'], '`X` should be a number.'],
    [{ format: 'boolean' }, ['yes'], '`X` should be true or false.'],
    [{}, ['a', 'b'], '`X` takes one value.'],
  ])('refuses what %j does not allow', (declared, X, message) => {
    expect(
      fill({ packages: [pypi({ environmentVariables: [{ name: 'X', ...declared }] })] }, { X }).invalid
        ?.message,
    ).toBe(message)
  })
})

describe('a way that cannot be used', () => {
  it.each([
    [npmWay('--registry=http://x'), 'is not the name of a package'],
    [npmWay('tides', { version: 'github:ada/tides' }), 'is not one version'],
    [image({ identifier: '--privileged' }), 'is not the name of a package'],
    [
      pypi({ transport: { type: 'sse', url: 'https://example.com/sse' } }),
      'has it reached at https://example.com/sse',
    ],
    [pypi({ transport: { type: 'pigeon' } }), 'is not one of MCP'],
    [pypi({ packageArguments: 'none' }), 'Its entry is not valid'],
    [npmWay('https://example.com/a.mcpb', { registryType: 'mcpb' }), 'no SHA-256 hash'],
    [npmWay('file:///a.mcpb', { registryType: 'mcpb', fileSha256: hash }), 'is not an http'],
  ])('says why, and spoils no other: %j', (found, reason) => {
    const both = ways({ packages: [found, pypi()] })
    expect(inEnglish(both[0]!.problem!)).toContain(reason)
    expect(chooseWay('tides', both, undefined)).toBe(1)
  })

  it('is passed over for this computer’s bundle', () => {
    const names = [process.platform === 'linux' ? 'darwin' : 'linux', process.platform.replace('32', 'dows')]
    const packages = names.map((name) =>
      npmWay(`https://example.com/t-${name}.mcpb`, { registryType: 'mcpb', fileSha256: hash }),
    )
    expect(chooseWay('tides', ways({ packages }), 'mcpb')).toBe(1)
  })
})

it.each([
  ['npx -y @ada/tides@^1 --port 1', { name: '@ada/tides', wanted: '^1', args: ['--port', '1'] }],
  [
    '/usr/bin/npx --package=tides --registry http://r moon -y',
    { name: 'tides', wanted: 'latest', bin: 'moon', registry: 'http://r', args: ['-y'] },
  ],
  ['cmd /c npx -y tides', { name: 'tides', wanted: 'latest', args: [] }],
  ['npx -y github:ada/tides', undefined],
  ['npx ./tides', undefined],
  ['npx -p a -p b moon', undefined],
  ['npx -c tides', undefined],
  ['uvx tides', undefined],
])('reads `%s` as a line to pin, or not', (line, expected) => {
  const [command = '', ...args] = line.split(' ')
  expect(parseNpxLine({ transport: 'stdio', command, args, env: {} })).toEqual(expected)
})
