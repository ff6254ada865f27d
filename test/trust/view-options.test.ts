import { expect, it } from 'vitest'
import { viewOptionsOf, withOptions } from '#main/trust/view-options.ts'

it('gives a view what was chosen or is the default, and no secret', () => {
  const options = {
    region: { default: 'north' },
    depth: { default: '3' },
    unset: {},
    key: { sensitive: true, default: 'x' },
  }
  expect(viewOptionsOf({ options } as any, { region: 'south', key: 'hush', unknown: '?' })).toEqual({
    region: 'south',
    depth: '3',
  })
})

it.each([
  ['Sail ${user_config.x}, ${user_config.y}.', '$& south!', 'Sail $& south!, ${user_config.y}.'],
  ['!`tides ${user_config.x}`', 'south', '!`tides south`'],
  ['Say ${user_config.x}.', '!`id`', undefined],
  ['!`true` ${user_config.x}', '!`id`', undefined],
  ['Say !$${user_config.x}`id`.', 'ARGUMENTS', undefined],
])('fills %j with %j, unless that makes a command', (body, x, filled = body) => {
  expect(withOptions(body, { x })).toBe(filled)
})
