import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import {
  createProblem,
  descriptionOf,
  GatehouseError,
  messageOf,
  problemSchema,
  toProblem,
  withHint,
} from '#shared/errors.ts'
import { inEnglish, msg, rewrite, translate } from '#shared/i18n/translatable.ts'
import chinese from '#shared/i18n/zh-cn.json'
import { createSandbox } from '../support/host.ts'
import { builtCli } from '../support/sandbox.ts'

const notStarted = (command: string) =>
  msg('`{name}` could not start: {cause}.', {
    name: 'ledger',
    cause: msg('`{command}` is not on your PATH', { command }),
  })

describe('a problem', () => {
  it('stays English and translatable, with its cause, after it crosses a socket', () => {
    const sent = toProblem(new GatehouseError('missing-command', notStarted('git'), 'Install git.'))
    const problem = toProblem(GatehouseError.from(problemSchema.parse(JSON.parse(JSON.stringify(sent)))))
    expect(problem).toMatchObject({
      message: '`ledger` could not start: `git` is not on your PATH.',
      hint: 'Install git.',
    })
    expect(translate(descriptionOf(problem), chinese)).toBe(
      '`ledger` 无法启动：`git` 不在你的 PATH 中。请安装 git。',
    )
  })

  it.each(['{name} [a|b] $& {cause}', 'Install git.'])('leaves the parameter %s as it is', (command) => {
    expect(inEnglish(notStarted(command))).toContain(`\`${command}\``)
    expect(translate(notStarted(command), chinese)).toContain(`\`${command}\``)
  })

  it('does not group the digits of a port', () => {
    expect(inEnglish(msg('Port {port} is in use', { port: 8080 }))).toBe('Port 8080 is in use')
  })

  it('that an earlier release stored is shown as it was written', () => {
    const stored = problemSchema.parse({ code: 'refused', message: 'No {name}.' })
    expect(translate(descriptionOf(withHint(stored, 'Try again.')), chinese)).toBe('No {name}.请重试。')
  })

  it('is not translated from a message that has since been replaced', () => {
    const changed = { ...createProblem('git', 'Cancelled.'), message: 'Something else.' }
    expect(translate(messageOf(changed), chinese)).toBe('Something else.')
  })
})

describe('masking a message', () => {
  it('reaches nested parameters, and keeps it translatable', () => {
    const masked = rewrite(notStarted('planted'), (text) => text.replaceAll('planted', '•'))
    expect(JSON.stringify(masked)).not.toContain('planted')
    expect(translate(masked, chinese)).toBe('`ledger` 无法启动：`•` 不在你的 PATH 中。')
  })

  it('hides a secret that only the whole message reveals', () => {
    const text = msg('{file}: {cause}', { file: 'token', cause: 'planted' })
    const masked = rewrite(text, (whole) => whole.replace(/(?<=token: )\w+/, '•'))
    expect(JSON.stringify(masked)).not.toContain('planted')
    expect(inEnglish(masked)).toBe('token: •')
  })
})

describe('the command line', () => {
  it('reports a failure in English when the window speaks Chinese', async () => {
    const sandbox = createSandbox()
    sandbox.write(sandbox.gatehouse, { 'settings.json': { version: 1, settings: { language: 'zh-CN' } } })
    const { stdout } = await sandbox.run('--json', 'plugin', 'show', 'tide')
    expect(JSON.parse(stdout).error).toMatchObject({
      code: 'not-found',
      message: 'There is no plugin `tide` on this computer.',
      hint: 'See `gatehouse plugin list`.',
    })
  })

  it('cannot reach the Chinese catalog', () => {
    const folder = dirname(builtCli)
    const source = (file: string) => readFileSync(join(folder, file), 'utf8')
    const chunks = readdirSync(folder).filter((file) => file.endsWith('.js'))
    const reached = new Set(['cli.js'])
    for (const file of reached)
      for (const chunk of chunks) if (source(file).includes(`./${chunk}`)) reached.add(chunk)
    // The build spells the catalog's 请安装 as escapes.
    const withCatalog = chunks.filter((file) => /\\u8bf7\\u5b89\\u88c5/i.test(source(file)))
    expect([reached.size > 1, withCatalog.length]).toEqual([true, 1])
    expect(withCatalog.filter((file) => reached.has(file))).toEqual([])
  })
})
