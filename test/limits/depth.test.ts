import { describe, expect, it } from 'vitest'
import { parseJson, parseToml } from '#main/storage/documents.ts'
import { joinGateway, ways } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { rawClient, withNoisyServer } from './raw-client.ts'

const limit = 'nested deeper than the limit of 256 levels'
const lists = (levels: number) => '['.repeat(levels) + ']'.repeat(levels)
const dotted = (parts: number) => Array.from({ length: parts }, () => 'a').join('.')

describe('a file', () => {
  it.each([
    ['JSON lists', parseJson, lists(100_000)],
    ['JSON one level too deep', parseJson, lists(257)],
    ['JSON objects', parseJson, `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`],
    ['JSON that is never closed', parseJson, '['.repeat(100_000)],
    ['JSON after a comment', parseJson, `// "\n${lists(100_000)}`],
    ['TOML lists', parseToml, `a = ${lists(100_000)}`],
    ['TOML inline tables', parseToml, `a = ${'{a='.repeat(100_000)}1${'}'.repeat(100_000)}`],
    ['a dotted key', parseToml, `${dotted(100_000)} = 1`],
    ['a quoted dotted key', parseToml, `${'"=".'.repeat(100_000)}a = 1`],
    ['a table header', parseToml, `[${dotted(100_000)}]`],
    ['the header of a list of tables', parseToml, `[[${dotted(100_000)}]]`],
    ['a header and a key together', parseToml, `[${dotted(200)}]\n${dotted(200)} = 1`],
  ])('is refused by name for %s', (_form, parse, text) => {
    expect(() => parse(text, 'deep.file')).toThrow(`deep.file: it is ${limit}.`)
  })

  it('is refused for too many TOML tables', () => {
    const text = Array.from({ length: 3000 }, (_, at) => `k${at}.${dotted(200)} = 1`).join('\n')
    expect(() => parseToml(text, 'wide.toml')).toThrow('wide.toml: it is over the limit of 500,000 tables')
  })

  it('is read at the limit, and whatever its strings and comments hold', () => {
    const noise = '[{.'.repeat(1000)
    expect(parseJson(lists(256), 'f')).toHaveLength(1)
    expect(parseJson(`/* ${noise} */ ${lists(256)}`, 'f')).toHaveLength(1)
    expect(parseJson(JSON.stringify(['\\', `"${noise}`]), 'f')).toEqual(['\\', `"${noise}`])
    const toml = `# ${noise}\na = "\\"${noise}"\nb = '\\'\nc = """\n"${noise}""""\nd = '''${noise}'''\ne = '${noise}'`
    expect(Object.keys(parseToml(toml, 'f'))).toEqual(['a', 'b', 'c', 'd', 'e'])
  })

  it('of a project is reported by the command, which lists the rest', async () => {
    const sandbox = createSandbox()
    sandbox.configure({ mcp_servers: { mine: { command: 'mine', enabled: false } } })
    sandbox.write(sandbox.project, {
      '.mcp.json': `{"a":${lists(100_000)},}`,
      '.grok/config.toml': `[${dotted(100_000)}]`,
    })
    const { stdout, stderr } = await sandbox.run('mcp', 'list')
    expect(stdout).toContain('mine')
    expect(stdout + stderr).toContain(`.mcp.json: it is ${limit}`)
    expect(stdout + stderr).toContain(`config.toml: it is ${limit}`)
  })
})

describe('a message', () => {
  it('from a server fails its own call, and the server goes on', async () => {
    const { other } = await withNoisyServer(createSandbox())
    const said = await other.call('deep', { levels: 100_000 }).catch(String)
    expect(said).toContain(`The answer is ${limit}`)
    expect(await other.call('echo')).toBe('echo')
  })

  it.each(ways)('from a $era client on $transport is refused, and its session goes on', async (way) => {
    const sandbox = createSandbox()
    const { count } = await withNoisyServer(sandbox)
    const client = await rawClient(sandbox, way)
    const id = client.call('wait', `{"a":${lists(100_000)}}`)
    expect((await client.answer(way.transport === 'http' ? null : id)).error.message).toContain(limit)
    expect(await client.answer(client.call('echo'))).toHaveProperty('result')
    expect(count('wait')).toBe(0)
  })

  it('is refused when the depth hides in the text of `tool_input`', async () => {
    const sandbox = createSandbox()
    await withNoisyServer(sandbox)
    const { call } = await joinGateway(sandbox, { transport: 'http' })
    expect(
      await call('use_tool', { tool_name: 'noisy__echo', tool_input: `{"a":${lists(100_000)}}` }),
    ).toContain(limit)
  })
})
