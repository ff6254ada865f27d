import { execa } from 'execa'
import { expect, it } from 'vitest'
import { fixture } from '../support/fixture.ts'
import { createSandbox } from '../support/host.ts'
import { builtCli } from '../support/sandbox.ts'

it.each([
  ['is read-only', 'mount -o remount,ro "$HOME"'],
  ['the disk is full', 'cat /dev/zero >"$HOME/filler" 2>/dev/null'],
])('says of the home that %s, when a server is started or added', async (cause, spoil) => {
  const sandbox = createSandbox()
  sandbox.configure({ mcp_servers: { notes: fixture(sandbox, 'notes').entry } })
  // The mount is seen by this shell alone, and ends with it.
  const script = `set -e; config=$(cat "$GROK_HOME/config.toml"); mount -t tmpfs -o size=64k home "$HOME"
    mkdir "$GROK_HOME"; echo "$config" >"$GROK_HOME/config.toml"; set +e; ${spoil}
    "$@" mcp doctor; "$@" mcp add other -- other`
  const { stdout, stderr } = await execa(
    'unshare',
    ['--mount', 'sh', '-c', script, 'sh', process.execPath, builtCli],
    {
      cwd: sandbox.project,
      env: sandbox.env,
      extendEnv: false,
      reject: false,
    },
  )
  expect(stdout).toMatch(new RegExp(`could not start: .*${cause}`))
  expect(stderr).toContain(cause)
})
