import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { type Searchable, ToolIndex } from '#main/tools/search/tool-index.ts'

function tool(id: string, description = '', inputSchema: Searchable['inputSchema'] = {}): Searchable {
  const [server = '', name = ''] = id.split('__')
  return { id, server, name, description, inputSchema }
}

const everyday = [
  tool('tracker__create_issue', 'Opens an issue in a project.'),
  tool('tracker__list_issue_comments', 'Lists what people wrote.'),
  tool('tracker__list_issues', 'Lists what people reported.'),
  tool('tracker__delete_issue', 'Gets rid of an issue for good.'),
  tool('files__read_file', 'Returns the text of a file.'),
  tool('backup__read_file', 'Returns an archived copy.'),
  tool('clock__get_timezone', 'Says how far a city is from UTC.'),
  tool('shell__install', 'Applies the configuration of a package.'),
]

function find(query: string, extra: Searchable[] = [], limit = 10): string[] {
  return new ToolIndex([...everyday, ...extra]).search(query, limit).map((hit) => hit.tool.id)
}

describe('a query that is a name', () => {
  it('puts the tool with that id first, whatever the case and the space around it', () => {
    const louder = tool('files__read_files', 'files read file '.repeat(20))
    expect(find('  FILES__Read_File\n', [louder])[0]).toBe('files__read_file')
  })

  it('puts every tool of a bare name before the rest, once each', () => {
    const found = find('read_file', [tool('file__read', 'Read a file.')])
    expect(found.slice(0, 3)).toEqual(['files__read_file', 'backup__read_file', 'file__read'])
    expect(new Set(found).size).toBe(found.length)
  })

  it('finds a tool with an alias by the alias and by its own names', () => {
    const aliased = { ...tool('my docs__???'), id: 'my-docs-1a2b3c__tool-4d5e6f' }
    for (const query of [aliased.id, 'my docs__???', '???'])
      expect(find(query, [aliased])[0]).toBe(aliased.id)
  })

  it('does not let a tool take the place of another by being named after its id', () => {
    const impostor = { ...tool('other__x'), name: 'files__read_file' }
    const [first] = new ToolIndex([impostor, ...everyday]).search('files__read_file', 1)
    expect(first?.tool.id).toBe('files__read_file')
  })
})

describe('a query in words', () => {
  it.each([
    ['another form of a word', 'creating issues', 'tracker__create_issue'],
    ['a synonym', 'remove an issue', 'tracker__delete_issue'],
    ['the name with nothing left over', 'list issues', 'tracker__list_issues'],
    ['the server', 'read a file from the backup', 'backup__read_file'],
    ['words that a name runs together', 'time zone', 'clock__get_timezone'],
    ['the request rather than the path in it', 'install /backup/archived', 'shell__install'],
  ])('goes by %s', (_, query, id) => {
    expect(find(query)[0]).toBe(id)
  })

  it.each(['http', 'server', 'urls', 'github', 'hub'])('finds %s inside an identifier', (query) => {
    expect(find(query, [tool('x__getHTTPServerURLs', 'For GitHub.')])).toEqual(['x__getHTTPServerURLs'])
  })

  it('ranks a name above a description, and that above a parameter', () => {
    const tools = [
      tool('x__first', 'Sends mail.', { properties: { invoice: {} } }),
      tool('x__second', 'Sends invoices.', { properties: { mail: {} } }),
      tool('x__invoice', 'Sends mail.', { properties: { mail: {} } }),
    ]
    expect(find('invoice', tools)).toEqual(['x__invoice', 'x__second', 'x__first'])
  })

  it.each(['recipient', 'postal', 'express'])('finds %s in a nested parameter', (query) => {
    const parcel = {
      properties: { recipient: { description: 'A postal address' }, speed: { enum: ['express'] } },
    }
    const schema = { properties: { parcels: { items: { anyOf: [parcel] } } } }
    expect(find(query, [tool('x__ship', '', schema)])).toEqual(['x__ship'])
  })

  it('prefers the word asked for to a rarer synonym', () => {
    const common = ['a', 'b', 'c', 'd', 'e', 'f'].map((server) => tool(`${server}__delete_row`))
    expect(find('delete', [tool('x__erase_row'), ...common]).at(-1)).toBe('x__erase_row')
  })

  it('leads from an everyday word to its topic, and not back', () => {
    const tools = [tool('sky__get_forecast'), tool('shop__order_umbrella'), tool('office__read_document')]
    expect(find('will it rain in Lisbon', tools)).toEqual(['sky__get_forecast'])
    expect(find('summarise /tmp/offer.docx', tools)[0]).toBe('office__read_document')
    expect(find('forecast', tools)).toEqual(['sky__get_forecast'])
  })

  it('prefers the tool whose server is about the rest of the query', () => {
    const tools = ['a__move', 'a__other', 'b__move'].map((id) => tool(id))
    const found = find('move the knight', [...tools, tool('b__board', 'Shows each knight.')])
    expect(found.indexOf('b__move')).toBeLessThan(found.indexOf('a__move'))
  })

  it('finds a name made of nothing but small words', () => {
    expect(find('who am I', [tool('x__who_am_i')])[0]).toBe('x__who_am_i')
  })

  it.each(['', '   ', '?!', 'zebra'])('finds nothing for %j', (query) => {
    expect(find(query)).toEqual([])
  })
})

describe('a query still being typed', () => {
  it('finds the tool at every letter of a word, past the end of its stem too', () => {
    for (const word of ['configuration', 'install']) {
      for (let length = 1; length <= word.length; length++)
        expect(find(word.slice(0, length))).toContain('shell__install')
    }
  })

  it('narrows the whole words by the unfinished one', () => {
    expect(find('issue comm')[0]).toBe('tracker__list_issue_comments')
  })

  it('does not complete a word that matches as it stands', () => {
    expect(find('log', [tool('x__show_log'), tool('x__login')])).toEqual(['x__show_log'])
  })
})

describe('other languages', () => {
  it.each([
    ['Chinese', '查询城市的天气预报', '天气'],
    ['one Chinese character', '查询城市的天气预报', '天'],
    ['Latin letters inside Chinese', '把网页转成PDF文件', 'pdf'],
    ['Japanese', 'カレンダーに予定を追加します', 'カレンダー'],
    ['Korean', '날씨를 알려줍니다', '날씨'],
    ['Thai', 'ค้นหาสภาพอากาศ', 'อากาศ'],
    ['Russian', 'Прогноз погоды', 'прогноз'],
    ['Arabic', 'توقعات الطقس', 'الطقس'],
    ['Hindi', 'मौसम की जानकारी', 'मौसम'],
    ['French without its accents', 'Prévisions météo', 'meteo'],
    ['full-width letters', 'Exports ＣＳＶ', 'csv'],
  ])('searches %s', (_, description, query) => {
    expect(find(query, [tool('x__y', description)])).toEqual(['x__y'])
  })

  it('prefers Chinese characters that stand together as in the query', () => {
    expect(find('上海', [tool('x__sea', '海上天气'), tool('x__city', '上海天气')])).toEqual([
      'x__city',
      'x__sea',
    ])
  })
})

describe('whatever a server sends', () => {
  it('indexes schemas that are cyclic, bottomless, vast or not schemas', () => {
    const cyclic: Searchable['inputSchema'] = {}
    cyclic.properties = { self: cyclic }
    let deep = {}
    for (let depth = 0; depth < 50_000; depth++) deep = { items: deep }
    const vast = { enum: Array.from({ length: 200_000 }, String), anyOf: Array(200_000).fill(null) }
    const schemas = [cyclic, deep, vast, { properties: 'none', description: 7, items: [true], $defs: null }]
    expect(
      find(
        'odd',
        schemas.map((schema, number) => tool(`odd__t${number}`, '', schema)),
      ),
    ).toHaveLength(4)
  })

  it('reads only the start of a huge description or query', () => {
    const huge = `Harbour ${'a'.repeat(5_000_000)} lighthouse`
    expect(find(huge, [tool('x__y', huge)])).toEqual(['x__y'])
    expect(find('lighthouse', [tool('x__y', huge)])).toEqual([])
  })

  it('answers within the limit, best first, with positive scores', () => {
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('constructor', '__proto__', 'read file'),
    )
    const tools = fc.array(
      fc.record({ id: text, server: text, name: text, description: text, inputSchema: fc.object() }),
    )
    fc.assert(
      fc.property(tools, text, fc.nat(5), (all, query, limit) => {
        const scores = new ToolIndex(all).search(query, limit).map(({ score }) => score)
        expect(scores.length).toBeLessThanOrEqual(limit)
        expect(scores).toEqual(scores.filter((score) => score > 0 && score < Infinity).sort((a, b) => b - a))
      }),
    )
  })
})
