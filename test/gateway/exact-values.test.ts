import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { approximate, markNumbers, parseExact, stringifyExact } from '#shared/exact-json.ts'
import { ways } from '../support/gateway.ts'
import { scriptedServer, textClient } from './scripted.ts'
import { withGateway } from './world.ts'

const seed = 13
const number = fc.oneof(
  fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,3})?$/),
  fc.constantFrom('1234567890123456789', '1.0', '-0', '1e400', '0.10', '7'),
)
const awkward = fc.constantFrom(
  '__proto__',
  '_meta',
  'null',
  '\udc00',
  '\udc001.0',
  '"\udc001',
  '\\',
  '1.0 ',
  '\u2028',
)
const string = fc.oneof(
  fc.string({ unit: 'binary' }),
  awkward,
  fc.array(awkward).map((all) => all.join('')),
)
/** JavaScript puts the keys that look like indexes first, and order has no meaning in JSON. */
const key = string.filter((text) => !/^\d+$/.test(text))
/** As compact text, so that equal values are equal strings. */
const { json, object } = fc.letrec<{ json: string; object: string }>((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    number,
    fc.constantFrom('null', 'true', 'false'),
    string.map((text) => JSON.stringify(text)),
    fc.array(tie('json'), { maxLength: 4 }).map((items) => `[${items.join()}]`),
    tie('object'),
  ),
  object: fc
    .uniqueArray(fc.tuple(key, tie('json')), { maxLength: 4, selector: ([name]) => name })
    .map((pairs) => `{${pairs.map(([name, value]) => `${JSON.stringify(name)}:${value}`).join()}}`),
}))

describe('exact JSON', () => {
  it('writes what it read, also after a trip through the plain functions', () => {
    fc.assert(
      fc.property(json, (text) => stringifyExact(JSON.parse(JSON.stringify(parseExact(text)))) === text),
      { seed, numRuns: 1000 },
    )
    expect(stringifyExact(parseExact(String.raw`[ "\uDC001" , 1.0 ]`))).toBe(String.raw`["\udc001",1.0]`)
    expect(approximate(parseExact('{"a":[1.0,1e2,"1.0"]}'))).toEqual({ a: [1, 100, '1.0'] })
  })

  it.each(['{1.0:2}', '{1.0 :2}', '01.0', '1.', '-', '[1.0 2.0]', '1.0.0'])('still refuses %s', (text) => {
    expect(() => parseExact(text)).toThrow(SyntaxError)
  })

  it('leaves ordinary text as it is', () => {
    const text = '{"a":[1,-2.5,1e+21,"1.0"]}'
    expect(markNumbers(text)).toBe(text)
  })
})

const servers = {
  legacy: {},
  modern: { era: 'modern' },
  legacyhttp: { over: 'http' },
  legacysse: { over: 'sse' },
  modernhttp: { era: 'modern', over: 'http' },
  modernsse: { era: 'modern', over: 'sse' },
} as const

async function withServers(names: readonly (keyof typeof servers)[]) {
  const world = await withGateway({})
  const started = await Promise.all(
    names.map(async (name) => ({ name, ...(await scriptedServer(world.sandbox, name, servers[name])) })),
  )
  world.sandbox.configure({
    mcp_servers: Object.fromEntries(started.map(({ name, entry }) => [name, entry])),
  })
  await world.run('host.refresh', {})
  return { ...world, started }
}

it('passes any JSON both ways digit for digit, between clients and servers of each era and transport', async () => {
  const { sandbox, started } = await withServers(Object.keys(servers) as never)
  const pairs = started.flatMap((server) => ways.map((way) => ({ server, way })))
  for (const [at, { server, way }] of pairs.entries()) {
    const client = await textClient(sandbox, { ...way, server: server.name })
    const trip = fc.asyncProperty(object, json, async (fields, value) => {
      const result = `"content":[{"type":"text","text":"","annotations":null,"x":${value}}],"structuredContent":${fields},"isError":null,"x":${value}`
      const input = `{"result":${JSON.stringify(`{${result},"_meta":{"x":${value}}}`)},"x":${fields},"__proto__":${value}}`
      const answer = await client.ask(
        'tools/call',
        `"name":"say","arguments":${input},"y":${value}`,
        `"z":${value}`,
      )
      const sent = server.received().findLast((line) => line.includes('"tools/call"'))
      for (const part of [`"arguments":${input}`, `"y":${value}`, `"z":${value}`])
        expect(sent).toContain(part)
      expect(answer).toContain(`${result},"_meta":{"x":${value}`)

      const error = `{"code":7,"message":"No","data":${value}}`
      expect(await client.ask('acme/custom', `"error":${JSON.stringify(error)},"x":${value}`)).toContain(
        error,
      )
      expect(server.received().findLast((line) => line.includes('acme/custom'))).toContain(`"x":${value}`)
    })
    await fc.assert(trip, { seed: seed + at, numRuns: 8, endOnFailure: true })

    const result = '{"contents":[{"uri":"a:b","text":"","mimeType":null}],"_meta":null}'
    const read = await client.ask('resources/read', { uri: 'a:b', result })
    expect(read).toContain(way.era === 'legacy' ? result : '"mimeType":null')
    const listed = await client.ask('tools/list', '"cursor":null')
    for (const part of ['"maximum":9223372036854775807,"default":null', '"acme":1.0', '"readOnlyHint":true'])
      expect(listed).toContain(part)
  }
})

it('keeps the digits of ids, progress, questions and answers', async () => {
  const { sandbox, started } = await withServers(['legacy'])
  const client = await textClient(sandbox, { server: 'legacy', capabilities: { elicitation: {} } })
  const progress = '"progress":1.0,"total":2.50,"message":null'
  const schema = '{"type":"object","properties":{"n":{"type":"number","minimum":0.0,"title":null}}}'
  const first = [
    `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"TOKEN",${progress},"_meta":null}}`,
    `{"jsonrpc":"2.0","id":9007199254740993,"method":"elicitation/create","params":{"message":"?","requestedSchema":${schema}}}`,
  ]
  void client.ask(
    'tools/call',
    { name: 'say', arguments: { first, result: 'never' } },
    '"progressToken":9007199254740995',
  )
  await expect.poll(() => client.heard).toHaveLength(2)
  expect(client.heard[0]).toContain(`${progress},"progressToken":9007199254740995`)
  expect(client.heard[1]).toContain(schema)
  const answer = '{"action":"accept","content":{"n":1234567890123456789}}'
  client.send(`{"jsonrpc":"2.0","id":${JSON.parse(client.heard[1]!).id},"result":${answer},"error":null}`)
  await expect.poll(() => started[0]!.received().at(-1)).toContain(answer)
  expect(started[0]!.received().at(-1)).toContain('"id":9007199254740993')
})

it('keeps digits and nulls through `use_tool` and `tool call`', async () => {
  const { sandbox, started } = await withServers(['legacy'])
  const result = '{"content":[],"structuredContent":{"id":1234567890123456789},"isError":null,"_meta":null}'
  const input = `{"id":1234567890123456789,"ratio":1.0,"none":null,"result":${JSON.stringify(result)}}`
  const lastSent = () => started[0]!.received().at(-1)
  const client = await textClient(sandbox, {})
  for (const written of [input, JSON.stringify(input)]) {
    const use = `"name":"use_tool","arguments":{"tool_name":"say","tool_input":${written}},"_meta":null`
    expect(await client.ask('tools/call', use)).toContain(result)
    expect(lastSent()).toContain(input)
  }
  const found = await client.ask('tools/call', '"name":"search_tool","arguments":{"query":"say","limit":1.0}')
  expect(found).toContain('9223372036854775807')

  for (const flags of [[], ['--json']]) {
    const { stdout } = await sandbox.run('tool', 'call', 'say', `/* 5" */ ${input}`, ...flags)
    expect(stdout).toContain('"id": 1234567890123456789')
    expect(lastSent()).toContain(input)
  }
})
