import type { Endpoint } from '../config/server-definition.ts'

/** An `npx` command that a locked install can take the place of. */
export interface NpxLine {
  name: string
  /** A version, a tag or a range. */
  wanted: string
  bin: string | undefined
  registry: string | undefined
  args: string[]
}

const harmless =
  /^(?:-y|--yes(?:=true)?|-q|--quiet|--silent|--prefer-(?:online|offline)|--ignore-scripts|--)$/
const spec = /^((?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*)(?:@([\w*^~<>=][\w.+*^~<>=| -]*))?$/i

/** Nothing for any other command, or for one that has npx do more than run one package from a registry. */
export function parseNpxLine(endpoint: Endpoint): NpxLine | undefined {
  if (endpoint.transport !== 'stdio') return undefined
  const words = [endpoint.command, ...endpoint.args]
  // READMEs give this form for Windows.
  if (/^cmd(?:\.exe)?$/i.test(words[0] ?? '') && /^\/c$/i.test(words[1] ?? '')) words.splice(0, 2)
  if (!/(?:^|[\\/])npx(?:\.cmd)?$/i.test(words.shift() ?? '')) return undefined
  const options = new Map<string, string | undefined>()
  while (words[0]?.startsWith('-')) {
    const word = words.shift() ?? ''
    if (harmless.test(word)) continue
    const [, flag, value] = /^(-p|--package|--registry)(?:=(.*))?$/.exec(word) ?? []
    const option = flag === '--registry' ? 'registry' : 'package'
    if (!flag || options.has(option)) return undefined
    options.set(option, value ?? words.shift())
  }
  const [first, ...args] = words
  const [, name, wanted = 'latest'] = spec.exec(options.get('package') ?? first ?? '') ?? []
  if (!name || first === undefined || name.endsWith('.tgz')) return undefined
  return {
    name,
    wanted,
    bin: options.has('package') ? first : undefined,
    registry: options.get('registry'),
    args,
  }
}
