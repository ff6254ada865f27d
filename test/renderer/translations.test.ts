import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseSync } from 'vite'
import { describe, expect, it } from 'vitest'
import { repository } from '../support/sandbox.ts'

const catalogIn = (folder: string): Record<string, string> =>
  JSON.parse(readFileSync(join(repository, 'src', folder, 'i18n', 'zh-cn.json'), 'utf8'))
const [windowCatalog, sharedCatalog] = [catalogIn('renderer'), catalogIn('shared')]
const catalog = { ...sharedCatalog, ...windowCatalog }

const sameEverywhere = /^(Gatehouse|Docker|English|Macintosh|Enter|Escape|Ctrl )$/
const readsLikeProse = /^[A-Z][a-z]+\b|^[A-Z]+ [a-z]/

function* nodesOf(node: any): Generator<any> {
  if (typeof node !== 'object' || node === null) return
  if (node.type) yield node
  for (const child of Object.values(node)) yield* nodesOf(child)
}

function nodesIn(name: string): any[] {
  const folder = join(repository, 'src', name)
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => [...nodesOf(parseSync(file, readFileSync(join(folder, file), 'utf8')).program)])
}

const nodes = nodesIn('renderer')
const ofType = (wanted: string) => nodes.filter(({ type }) => type === wanted)
const strings: string[] = ofType('Literal').flatMap(({ value }) => (typeof value === 'string' ? value : []))
const isProse = (text: string) => readsLikeProse.test(text) && !sameEverywhere.test(text)

describe('the window’s text', () => {
  it('has a Chinese translation for every phrase', () => {
    const passed = ofType('CallExpression')
      .filter(({ callee }) => callee.name === 't')
      .flatMap((call) => call.arguments[0].value ?? [])
    expect(passed.length).toBeGreaterThan(300)
    const phrases = new Set<string>([...passed, ...strings.filter(isProse)])
    expect([...phrases].filter((phrase) => !catalog[phrase])).toEqual([])
  })

  it('is never written where it would be shown untranslated', () => {
    const betweenTags = ofType('JSXText').map(({ value }) => value.trim())
    const inTemplates = ofType('TemplateElement').map(({ value }) => value.raw)
    const inAttributes = ofType('JSXOpeningElement')
      // A status translates its own label.
      .filter(({ name }) => name.name !== 'Status')
      .flatMap(({ attributes }) => attributes.map(({ value }: any) => value?.value ?? ''))
    expect(betweenTags.filter((text) => /\p{L}/u.test(text) && !sameEverywhere.test(text))).toEqual([])
    expect([...inTemplates, ...inAttributes].filter(isProse)).toEqual([])
  })

  it('leaves no translation unused', () => {
    const used = new Set([...strings, ...ofType('Property').map(({ key }) => key.name)])
    expect(Object.keys(windowCatalog).filter((phrase) => !used.has(phrase))).toEqual([])
  })
})

describe('the catalogs', () => {
  it('share only what the main process says', () => {
    const used = new Set([...nodesIn('main'), ...nodesIn('shared')].map(({ value }) => value))
    expect(Object.keys(sharedCatalog).filter((phrase) => !used.has(phrase))).toEqual([])
  })

  it('translate each phrase once', () => {
    expect(Object.keys(windowCatalog).filter((phrase) => phrase in sharedCatalog)).toEqual([])
    expect(Object.keys(catalog).filter((phrase) => !catalog[phrase])).toEqual([])
  })

  it('fill the same blanks in both languages', () => {
    const blanks = (text: string) =>
      text
        .match(/\{\w+\}/g)
        ?.toSorted()
        .join()
    expect(
      Object.entries(catalog).filter(([english, chinese]) => blanks(english) !== blanks(chinese)),
    ).toEqual([])
  })
})
