import { describe, expect, it } from 'vitest'
import { readPlugin } from '#main/manifest/read-plugin.ts'
import { createSandbox } from '../support/host.ts'

async function skill(text: string) {
  const { parts } = await readPlugin(createSandbox().write('tide', { 'skills/x/SKILL.md': text }))
  return parts[0]!.component
}

describe('an exclamation mark before a backtick', () => {
  it.each([
    'Start with `#!` and use `set -e`.',
    'Avoid `map.get(k)!` and check `x`.',
    'Write `Hi ${name}!` in `greet`.',
  ])('is only text in %j', async (text) =>
    expect(await skill(text)).toMatchObject({ runs: undefined, needsScripts: false }),
  )

  it.each([
    '!`date`',
    'Now:\u00A0!`date`',
    '---\nname: x\n# ---!`date`\n---\n',
    'a$0!$1`date`',
    '``$ARGUMENTS`!\ndate\n```',
  ])('starts a command in %j', async (text) =>
    expect(await skill(text)).toMatchObject({ runs: 'date', needsScripts: true }),
  )
})

describe('a header that is not valid YAML', () => {
  it.each([
    ['description: Fixes #123 and more\ncolor: #f00', { description: 'Fixes #123 and more', color: '#f00' }],
    ['model: opus # the best\nbackground: true #always\n# A note', { model: 'opus', background: true }],
    ['disable-model-invocation: true\nA stray line\n  and more', { 'disable-model-invocation': true }],
    [
      'disallowed-tools: Bash,\nWrite\npaths: [\na,\nb\n]',
      { 'disallowed-tools': 'Bash, Write', paths: ['a', 'b'] },
    ],
    [
      'description: Reviews.\nExamples:\n<example>\nContext: A change\nuser: "Look"\n</example>\ntools: Read',
      {
        description: 'Reviews. Examples: <example> Context: A change user: "Look" </example>',
        tools: 'Read',
      },
    ],
    [
      'description: An <example> without an end\ntools: Read',
      { description: 'An <example> without an end', tools: 'Read' },
    ],
    ['tools: Read\n<example>\nmodel: any\n</example>\ncolor: red', { tools: 'Read', color: 'red' }],
  ])('keeps the meaning of %j', async (lines, fields) => {
    expect((await skill(`---\ntitle: a: b\n${lines}\n---\nHi.\n`)).header).toEqual({
      title: 'a: b',
      ...fields,
    })
  })
})

it('reads a header whose lines end in a carriage return alone', async () => {
  expect((await skill('---\rname: x\ruser-invocable: false\r---\rHi.\r')).header).toEqual({
    name: 'x',
    'user-invocable': false,
  })
})
