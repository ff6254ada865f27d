import { join } from 'node:path'
import { execa } from 'execa'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { table } from '#main/cli/terminal.ts'
import { mask, maskForReview, maskText } from '#main/config/masking.ts'
import { SecretFinder } from '#main/config/secret-finder.ts'
import { parseServerDefinition } from '#main/config/server-definition.ts'
import { expand } from '#main/config/variables.ts'
import { ServerLog } from '#main/mcp/server-log.ts'
import { findHomes } from '#main/storage/homes.ts'
import { ToolIndex } from '#main/tools/search/tool-index.ts'
import { isAffordable } from '../../src/renderer/widgets/markdown-cost.ts'
import { fixture } from '../support/fixture.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { repository } from '../support/sandbox.ts'

it('has the check refuse each kind of slow pattern, and no other', async () => {
  const lines = [
    'const exponential = /^(a+)+$/',
    'const polynomial = /^a *.*$/',
    'const moving = /-+$/',
    'const afterWord = /curl .*x/',
    'const built = new RegExp(String.raw`--${word}=`, "g")',
    'const unknown = (text: string) => RegExp(text)',
    'const word = String.raw`[\\w-]*`',
    'const linear = [/^a+b/, new RegExp(`^${word}=`)]',
  ]
  const folder = createSandbox().write('source', { 'patterns.ts': lines.join('\n') })
  const script = join(repository, 'scripts', 'check-patterns.ts')
  const { exitCode, stderr } = await execa(process.execPath, ['--import', 'tsx', script, folder], {
    cwd: repository,
    reject: false,
  })
  expect(exitCode).toBe(1)
  expect([...stderr.matchAll(/patterns\.ts:(\d)/g)].map(([, line]) => Number(line))).toEqual([
    1, 2, 3, 4, 5, 6,
  ])
})

describe('masking', () => {
  it('finds what a search for each secret in turn would', () => {
    const word = (maxLength: number) =>
      fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength: 1, maxLength })
    const property = fc.property(fc.uniqueArray(word(5), { minLength: 1 }), word(40), (secrets, text) => {
      const finder = new SecretFinder(secrets)
      const starting = text.split('').map((_, at) => secrets.filter((secret) => text.startsWith(secret, at)))
      expect([...finder.lengthsIn(text)]).toEqual(
        starting.map((all) => Math.max(0, ...all.map(({ length }) => length))),
      )
      expect(new Set(finder.onceIn(text))).toEqual(
        new Set(secrets.filter((secret) => starting.filter((all) => all.includes(secret)).length === 1)),
      )
    })
    fc.assert(property, { seed: 7, numRuns: 2000 })
  })

  it.each([
    ['--api-key planted', '--api-key '],
    [
      `${'-'.repeat(100)}long${'-name'.repeat(100)}-token=planted`,
      `${'-'.repeat(100)}long${'-name'.repeat(100)}-token=`,
    ],
    ['id-eyJhbGc.eyJzdWI.c2ln', 'id-'],
    ['eyJ-sk-0123456789abcdef', 'eyJ-'],
  ])('hides the secret in form %#', (text, shown) => expect(mask(text)).toBe(shown + maskText))

  it.each(['Bearer ', 'sk-', 'ghp_'])('hides a secret of 16 MB after %s', (start) => {
    expect(mask(start + 'a'.repeat(16_000_000)).length).toBeLessThan(20)
  })

  it('hides all of two secrets that overlap', () => {
    expect(mask('<abcdefgh>', ['abcde', 'defgh'])).toBe(`<${maskText}>`)
  })

  it('shows for review a secret that also stands inside another', () => {
    expect(maskForReview('a=evil b=evil2', ['evil', 'evil2'])).toBe(`a=evil b=${maskText}`)
  })

  it("hides a secret in a server's log that terminal escapes break up", async () => {
    const log = new ServerLog(await findHomes(createSandbox().env), 'atlas', () => {})
    log.conceal(['planted'])
    expect(log.mask('\x1B]8;;http://a\x07pl\x1B[1;31man\x9B0mt\x1B(Bed\x1B]8;;\x1B\\!')).toBe(`${maskText}!`)
  })
})

it("drops the older of long lines that come faster than a server's log is written", async () => {
  const log = new ServerLog(await findHomes(createSandbox().env), 'atlas', () => {})
  for (let line = 0; line < 200; line++) log.add('stderr', `${line} `.padEnd(60_000))
  const kept = (await log.read(500)).map(({ text }) => text.trim())
  expect([kept[0], kept.at(-1)]).toEqual([expect.stringContaining('too fast to keep'), '199'])
})

it('leaves a reference that is never closed as it is, and expands the others', () => {
  expect(expand('${B:-x} ${A} ${C:-$A $$', { A: 'a' })).toBe('x a ${C:-a $')
})

it('refuses a server with too many arguments, and names the first of many faults', () => {
  const parse = (length: number) => () =>
    parseServerDefinition('x', { command: 'x', args: Array.from({ length }, () => []) }, 'f')
  expect(parse(10_001)).toThrow('`args` is over the limit of 10,000 entries')
  expect(parse(10_000)).toThrow('in the server `x`, `args.0` should be text.')
})

it('shows as plain text only a README that would freeze the window', () => {
  const ordinary = '- [**A** `link`](https://example.invalid/a_b)\n'.repeat(30)
  expect(isAffordable(`${ordinary}\n${'-'.repeat(100)}\n\n`.repeat(30))).toBe(true)
  expect(['*_', '>', '- ', '[\n'].map((unit) => isAffordable(unit.repeat(3000)))).not.toContain(true)
})

it('does not pad every row of a table to one huge cell', () => {
  expect(
    table([
      ['a', 'b'],
      ['x'.repeat(100_000), 'c'],
    ])[0],
  ).toBe('a  b')
})

it('indexes a tool whose name has more words than a call can take arguments', () => {
  const tool = {
    id: 'a__b',
    server: 'a',
    name: 'aB'.repeat(300_000),
    description: 'Finds maps',
    inputSchema: {},
  }
  expect(new ToolIndex([tool]).search('maps', 1)).toHaveLength(1)
})

it.each(['.mcp.json', '.cursor/mcp.json', '.grok/config.toml'])(
  "refuses a project's %s of too many servers",
  async (file) => {
    const sandbox = createSandbox()
    const names = Array.from({ length: 1001 }, (_, at) => `s${at}`)
    const text = file.endsWith('.json')
      ? JSON.stringify({ mcpServers: Object.fromEntries(names.map((name) => [name, { command: 'x' }])) })
      : names.map((name) => `mcp_servers.${name}.command = "x"`).join('\n')
    sandbox.write(sandbox.project, { [file]: text })
    const { stdout, stderr } = await sandbox.run('mcp', 'list')
    expect(stdout + stderr).toContain(`${file} is over the limit of 1,000 servers`)
  },
)

it('stops reading a list of tools at the limit, and says so', async () => {
  const sandbox = createSandbox()
  const tools = Array.from({ length: 10_001 }, (_, at) => `t${at}`)
  sandbox.configure({ mcp_servers: { atlas: fixture(sandbox, 'atlas', { tools }).entry } })
  const host = await startHost(sandbox)
  expect((await host.reaches('atlas', 'ready')).warnings).toEqual([expect.stringContaining('10,000 tools')])
  await expect.poll(() => host.toolIds().length).toBe(10_000)
})
