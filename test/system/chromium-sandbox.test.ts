import { execa } from 'execa'
import { expect, it } from 'vitest'
import { createSandbox } from '../support/host.ts'
import { builtCli } from '../support/sandbox.ts'

it('explains why the window cannot start where user namespaces are refused', async () => {
  const sandbox = createSandbox()
  const { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY } = process.env
  // A user with no mapping is not root, and may make no namespace: what Ubuntu's restriction comes to.
  const { exitCode, stderr } = await execa('unshare', ['--user', process.execPath, builtCli], {
    cwd: sandbox.project,
    env: { DISPLAY, XAUTHORITY, WAYLAND_DISPLAY, ...sandbox.env },
    extendEnv: false,
    reject: false,
  })
  expect(exitCode).toBe(1)
  expect(stderr).toMatch(/FATAL.*sandbox.*restricts user namespaces.*sudo chmod 4755 '\/.*\/chrome-sandbox'/s)
})
