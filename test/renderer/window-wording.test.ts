import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createProblem, descriptionOf } from '#shared/errors.ts'
import { inEnglish, joined, msg } from '#shared/i18n/translatable.ts'
import chinese from '#shared/i18n/zh-cn.json'
import { rewordings } from '../../src/renderer/i18n/rewordings.ts'
import { fileIn, forWindow, stepsIn } from '../../src/renderer/i18n/window-wording.ts'
import { repository } from '../support/sandbox.ts'

const namesCommand = /`gatehouse [a-z-]| --[a-z]/
/** These speak only to a terminal, or to an agent. */
const neverInWindow = /^(cli|connect)\/|^gateway\/pipe-hello|^host\/control\/client/

const main = join(repository, 'src', 'main')
const hostCode = readdirSync(main, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && !neverInWindow.test(file.replaceAll('\\', '/')))
  .map((file) => readFileSync(join(main, file), 'utf8'))
  .join('\n')

it('has its own words for every phrase of the host that names a command to type', () => {
  const phrases = Object.keys(chinese).filter(
    (phrase) => namesCommand.test(phrase) && hostCode.includes(phrase),
  )
  expect(phrases.length).toBeGreaterThan(15)
  expect(phrases.filter((phrase) => !(phrase in rewordings))).toEqual([])
})

it('names no command itself, and uses only what the host’s phrase gives it', () => {
  for (const [phrase, { says, on }] of Object.entries(rewordings)) {
    const needed = [...(says.match(/\{\w+\}/g) ?? []), ...(on ? [`{${on}}`] : [])]
    expect(says).not.toMatch(namesCommand)
    expect(needed.filter((blank) => !phrase.includes(blank))).toEqual([])
    expect(hostCode.includes(phrase), phrase).toBe(true)
  }
})

it('finds advice at any depth, and leaves other people’s text alone', () => {
  const theirs = 'Run `gatehouse stop` first.'
  const hint = joined([theirs, msg('Run `gatehouse mcp login {id}`.', { id: 'ledger' })], ' ')
  const text = descriptionOf(
    createProblem('invalid-file', msg('{file}: {cause}', { file: '/a.json', cause: 'bad.' }), hint),
  )
  expect(inEnglish(forWindow(text))).toBe(`/a.json: bad. ${theirs} Sign in, and try again.`)
  expect(stepsIn(text)).toEqual([{ name: 'sign-in', subject: 'ledger' }])
  expect(fileIn(text)).toBe('/a.json')
})
