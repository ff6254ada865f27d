// Refuses regular expressions whose time can grow faster than their input, in src or the folder given.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { type Argument, type CallExpression, type NewExpression, parseSync, Visitor } from 'oxc-parser'
import { check, type Parameters } from 'recheck'

interface Pattern {
  place: string
  /** Missing when it is only known at run time. */
  source: string | undefined
  flags: string | undefined
}

// Steps are counted and no clock is read, so a busy machine reaches the same verdict.
const parameters: Parameters = {
  randomSeed: 1,
  timeout: null,
  seedingTimeout: null,
  incubationTimeout: null,
  attackTimeout: null,
}
const { version } = createRequire(import.meta.url)('recheck/package.json') as { version: string }
const cache = join(import.meta.dirname, '..', 'node_modules', '.cache', 'linear-patterns')

function patternsIn(file: string): Pattern[] {
  const text = readFileSync(file, 'utf8')
  const { program } = parseSync(file, text)
  const constants = new Map<string, Argument | null>()
  for (const statement of program.body) {
    const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement
    if (node?.type !== 'VariableDeclaration' || node.kind !== 'const') continue
    for (const { id, init } of node.declarations) if (id.type === 'Identifier') constants.set(id.name, init)
  }

  /** Follows strings, templates and the file's top-level constants. */
  function evaluate(
    node: Argument | null | undefined,
    form: 'cooked' | 'raw' = 'cooked',
  ): string | undefined {
    if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined
    if (node?.type === 'Identifier') return evaluate(constants.get(node.name))
    if (node?.type === 'TaggedTemplateExpression')
      return text.slice(node.tag.start, node.tag.end) === 'String.raw'
        ? evaluate(node.quasi, 'raw')
        : undefined
    if (node?.type !== 'TemplateLiteral') return undefined
    const values = node.expressions.map((expression) => evaluate(expression))
    if (values.includes(undefined)) return undefined
    return node.quasis.map(({ value }, at) => `${value[form]}${values[at] ?? ''}`).join('')
  }

  const patterns: Pattern[] = []
  const add = (start: number, source: string | undefined, flags: string | undefined): void =>
    void patterns.push({ place: `${file}:${text.slice(0, start).split('\n').length}`, source, flags })
  const built = ({ callee, arguments: [source, flags], start }: CallExpression | NewExpression): void => {
    if (callee.type === 'Identifier' && callee.name === 'RegExp')
      add(start, evaluate(source), flags ? evaluate(flags) : '')
  }
  new Visitor({
    Literal: (node) => 'regex' in node && add(node.start, node.regex.pattern, node.regex.flags),
    NewExpression: built,
    CallExpression: built,
  }).visit(program)
  return patterns
}

async function faultOf({ source, flags }: Pattern): Promise<string | undefined> {
  if (source === undefined || flags === undefined)
    return 'A pattern built at run time cannot be checked. Build it from top-level constants, or use string methods.'
  const key = JSON.stringify([version, parameters, source, flags])
  const passed = join(cache, createHash('sha256').update(key).digest('hex'))
  if (existsSync(passed)) return undefined
  const verdict = await check(source, flags, parameters)
  if (verdict.status === 'vulnerable')
    return `/${source}/${flags} takes ${verdict.complexity.type} time on ${verdict.attack.pattern}.`
  if (verdict.status === 'unknown') return `/${source}/${flags} could not be checked (${verdict.error.kind}).`
  writeFileSync(passed, '')
  return undefined
}

const folder = process.argv[2] ?? 'src'
const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
  /\.tsx?$/.test(name),
)
mkdirSync(cache, { recursive: true })
for (const pattern of files.toSorted().flatMap((name) => patternsIn(join(folder, name)))) {
  const fault = await faultOf(pattern)
  if (fault === undefined) continue
  console.error(`${pattern.place}: ${fault}`)
  process.exitCode = 1
}
