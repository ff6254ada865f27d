import { dirname } from 'node:path'
import { expect } from '@playwright/test'
import { execa } from 'execa'
import { test } from '../e2e/support/test.ts'
import { repository } from '../support/sandbox.ts'

test('gives the deb target all that it asks of the project', async ({ sandbox }) => {
  // The real fpm is a download. This one records its arguments, and leaves an empty package.
  const fpm = `#!/bin/sh
printf '%s\\n' "$@" > '${sandbox.path('arguments')}'
while [ "$1" != --package ]; do shift; done
touch "$2"
`
  sandbox.write('.', { fpm })
  const app = dirname(process.env.GATEHOUSE_SHIPPED_APP!)
  const flags = [
    '--installers',
    '--linux',
    'deb',
    `--prepackaged=${app}`,
    `--config.directories.output=${sandbox.path('dist')}`,
  ]
  await execa(process.execPath, ['scripts/package.mjs', ...flags], {
    cwd: repository,
    env: { CUSTOM_FPM_PATH: sandbox.path('fpm') },
  })
  expect(sandbox.read('arguments')).toMatch(/^--url\nhttps:/m)
  for (const name of ['bubblewrap', 'socat', 'ripgrep', 'libnss3'])
    expect(sandbox.read('arguments')).toMatch(new RegExp(`^(--depends=|-d\n)${name}$`, 'm'))
  expect(sandbox.read('arguments')).toContain('/usr/share/applications/gatehouse-desktop.desktop')
})
