import { existsSync } from 'node:fs'
import { execaSync } from 'execa'
import { expect, it } from 'vitest'
import { quotePlaceholders } from '#main/connect/shell-line.ts'
import { createSandbox } from '../support/host.ts'

const value = `a  b * '"; touch ran; $(touch ran) \`touch ran\` \\ $HOME\nc`
const lookup = (name: string) =>
  ['user_config.x', 'X'].includes(name) ? { variable: 'X', filledIn: true } : undefined

it.each([
  ['printf %s ${user_config.x}', value],
  ['printf %s "<${user_config.x}>"', `<${value}>`],
  ["printf %s '<${user_config.x}>'", `<${value}>`],
  ["bash -ec 'printf %s ${user_config.x}/run' && printf %s ${X}", `${value}/run${value}`],
  ['printf %s $X/run', `${value}/run`],
  ['printf %s ${X:-.}/run', `${value}/run`],
  ['printf %s ${UNSET:-${X}}/run', `${value}/run`],
  ["printf %s '$X' \\$X $XY", '$X$X'],
  [`printf %s "it's" \${X}`, `it's${value}`],
  ['printf %s "\\"${X}"', `"${value}`],
  ['printf %s "$(printf %s ${X})"', value],
  ['printf %s "`printf %s ${X}`"', value],
  ['(printf %s $((1 << 2)) ${X})', `4${value}`],
  ["# it's a comment\nprintf %s ${X}", value],
  ["cat <<END\nit's ${user_config.x}\nEND\nprintf %s ${X}", `it's ${value}\n${value}`],
  ["cat <<'END'\n$X\nEND", '$X\n'],
])('keeps a value one piece of text in %j', (line, printed) => {
  const { project: cwd } = createSandbox()
  for (const shell of ['sh', 'bash']) {
    const options = { cwd, env: { X: value }, stripFinalNewline: false }
    expect(execaSync(shell, ['-c', quotePlaceholders(line, lookup)], options).stdout).toBe(printed)
  }
  expect(existsSync(`${cwd}/ran`)).toBe(false)
})
