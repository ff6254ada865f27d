import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parse, stringify } from 'yaml'
import { Hasher } from '#main/manifest/digest.ts'
import { readPluginFiles } from '#main/plugins/plugin-files.ts'
import { findHomes } from '#main/storage/homes.ts'
import { evaluateGates } from '#main/trust/gates.ts'
import { allOn } from '#main/trust/switches.ts'
import { planView } from '#main/trust/view-plan.ts'
import { createSandbox } from '../support/host.ts'

const hook = '{Stop: [{hooks: [{type: command, command: smuggled}]}]}'
const key = fc.constantFrom(
  'name',
  'description',
  'allowed-tools',
  'metadata',
  'hooks',
  'Hooks',
  '"hooks"',
  'mcpServers',
  '<<',
  'no',
  'a---b',
  '? x',
  '__proto__',
  'a b',
)
const fragment = fc.oneof(
  fc.constantFrom(...'---¦...¦\n¦\r\n¦\r¦\u2028¦\u0085¦\uFEFF¦\t¦  ¦: ¦ #¦- ¦"¦\'¦\\¦|¦>'.split('¦')),
  fc.constantFrom(
    ...'{¦}¦[¦]¦,¦&a ¦*a¦*.md¦!!str ¦!`x`¦```!¦yes¦1e3¦~¦é😀'.split('¦'),
    hook,
    `hooks: ${hook}`,
  ),
  fc.string({ unit: 'binary', maxLength: 4 }),
  fc.stringMatching(/^[a-z ]{1,8}$/),
)
const text = fc.array(fragment, { maxLength: 6 }).map((parts) => parts.join(''))
const value = fc.oneof(
  text,
  fc.array(text, { maxLength: 2 }),
  fc.dictionary(text, text, { maxKeys: 2 }),
  fc.boolean(),
)
const header = fc.oneof(
  // Lines as people, and attackers, type them.
  fc
    .array(
      fc.oneof(
        fc.tuple(key, fc.oneof(text, fc.constant(hook))).map((pair) => pair.join(': ')),
        fc.constantFrom(`hooks: ${hook}`, `hooks:\n  ${hook}`),
        text,
      ),
      { maxLength: 5 },
    )
    .map((lines) => lines.join('\n')),
  // Valid YAML with awkward values.
  fc.dictionary(key, value, { maxKeys: 4 }).map((fields) => stringify(fields)),
)

/** As Claude Code cuts a header: at the next three dashes, wherever they are. */
const headerIn = (document: string) => /^\s*---\s*?\n([^]*?)---/.exec(document)?.[1] ?? ''

function readByLine(written: string) {
  const lines = written.split(/[\n\r\v\f\u0085\u2028\u2029]/).filter(Boolean)
  return Object.fromEntries(
    lines.map((line) => {
      const [name, rest] = [line.slice(0, line.indexOf(': ')), line.slice(line.indexOf(': ') + 2)]
      return [
        name,
        /^\p{L}/u.test(rest) && !/^(true|false|null)$/.test(rest) ? rest.trim() : JSON.parse(rest),
      ]
    }),
  )
}

it(
  'writes any header so that every reader finds the values that were reviewed, and no more',
  { timeout: 300_000 },
  async () => {
    const sandbox = createSandbox()
    const homes = await findHomes(sandbox.env)
    const seen = { fields: 0, hooks: 0 }
    await fc.assert(
      fc.asyncProperty(header, fc.boolean(), async (written, hooksOn) => {
        const root = sandbox.write('tide', { 'skills/x/SKILL.md': `---\n${written}\n---\nBody.\n` })
        const files = await readPluginFiles(root, {}, new Hasher())
        const plugin: any = { root, name: 'tide', enabled: { open: true }, files: { ok: true, value: files } }
        const { permit } = evaluateGates(plugin, {
          ok: true,
          value: {
            listed: true,
            revoked: false,
            grant: { ...files.contentDigest!, grantedAt: 0 },
            switches: { ...allOn, kindsOff: hooksOn ? [] : ['hooks'] },
          },
        })
        const [skill, ...hooks] = permit!.allowed.map(({ component }) => component)
        const inView = (await planView(homes, permit!)).generated.get('skills/x/SKILL.md' as any)!

        for (const read of [readByLine, parse, (yaml: string) => parse(yaml, { version: '1.1' })]) {
          const { hooks: events = {}, ...fields } = read(headerIn(inView)) ?? {}
          expect(fields).toEqual(skill!.header)
          const commands = Object.values<any>(events)
            .flat()
            .map((group) => group.hooks[0].command)
          expect(commands).toEqual(hooks.map(({ runs }) => runs))
        }
        expect(headerIn(inView)).not.toMatch(/!`/)
        seen.fields += Object.keys(skill!.header!).length
        seen.hooks += hooks.length
      }),
      { seed: 20_261_229, numRuns: 1000 },
    )
    expect([seen.fields > 300, seen.hooks > 50]).toEqual([true, true])
  },
)
