import { expect, it } from 'vitest'
import { readPlugin } from '#main/manifest/read-plugin.ts'
import { createSandbox } from '../support/host.ts'
import { hooks, skillPlugin } from '../support/plugins.ts'

const skill = (header: string) => ({ 'skills/x/SKILL.md': `---\n${header}\n---\n` })
const many = (count: number, item: (number: number) => any) =>
  Array.from({ length: count }, (_, number) => item(number))

it.each([
  [
    'a header of 200,000 blank lines',
    skill('\n'.repeat(200_000)),
    /^skills\/x\/SKILL\.md: .* 32,768 characters/,
  ],
  ['a header of 101 keys', skill(many(101, (number) => `k${number}: a: b`).join('\n')), /100 keys/],
  ['a deep header', skill(`a: ${'['.repeat(40)}${']'.repeat(40)}`), /16 deep/],
  ['a header that holds itself', skill('a: &a [*a]'), /16 deep/],
  [
    'a header that aliases inflate',
    skill(`a: &a ${'x'.repeat(9000)}\nb: [*a, *a, *a, *a]`),
    /32,768 characters/,
  ],
  [
    '20,000 hooks',
    { 'hooks/hooks.json': hooks({ Stop: many(20_000, String) }) },
    /^hooks\/hooks\.json: .* 1,000 entries/,
  ],
  [
    '1,001 servers',
    { '.mcp.json': Object.fromEntries(many(1001, (number) => [`s${number}`, { url: '' }])) },
    /1,000 entries/,
  ],
])('leaves out %s, names the limit, and reads the rest', async (_what, files, warning) => {
  const { parts, warnings } = await readPlugin(createSandbox().write('tide', skillPlugin('tide', files)))
  expect([parts.map(({ component }) => component.name), warnings]).toEqual([
    ['note'],
    [expect.stringMatching(warning)],
  ])
})
