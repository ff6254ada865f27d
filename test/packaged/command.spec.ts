import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { execa } from 'execa'
import { test } from '../e2e/support/test.ts'
import { createRepository } from '../support/git.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'
import { repository, type Sandbox } from '../support/sandbox.ts'
import { expectSandboxedPlugin } from './sandboxed-plugin.ts'

/** A repository of what the checkout holds now, committed or not: no build, and no dependencies. */
async function copyOfProject(sandbox: Sandbox): Promise<string> {
  const folder = sandbox.path('clone')
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: repository,
  })
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(repository, name))))
    cpSync(join(repository, file), join(folder, file))
  return `git+${createRepository(folder, {}).url}`
}

async function tarball(sandbox: Sandbox): Promise<string> {
  const { stdout } = await execa('npm', ['pack', '--silent', '--pack-destination', sandbox.root], {
    cwd: repository,
    lines: true,
  })
  return sandbox.path(stdout.at(-1)!)
}

for (const [origin, obtain] of Object.entries({ 'npm pack': tarball, 'a git URL': copyOfProject })) {
  test(`the command, installed from ${origin}, runs a plugin once trusted, and one in the sandbox`, async ({
    sandbox,
  }) => {
    test.setTimeout(600_000)
    const prefix = sandbox.path('global')
    const quiet = ['--prefer-offline', '--no-audit', '--no-fund']
    await execa('npm', ['install', '--global', '--prefix', prefix, ...quiet, await obtain(sandbox)], {
      cwd: sandbox.project,
    })
    const gatehouse = (...args: string[]) =>
      execa(join(prefix, 'bin', 'gatehouse'), args, {
        cwd: sandbox.project,
        env: sandbox.env,
        extendEnv: false,
      })
    const { files, server } = fullPlugin(sandbox, 'greeter')
    const { url } = createRepository(sandbox.path('acme'), marketplace('acme', { greeter: files }))

    await gatehouse('marketplace', 'add', url)
    await gatehouse('plugin', 'install', 'greeter')
    await gatehouse('plugin', 'enable', 'greeter')
    await expect(gatehouse('tool', 'call', 'greeter__echo')).rejects.toMatchObject({ exitCode: 1 })
    expect(server.starts()).toBe(0)
    await gatehouse('plugin', 'trust', 'greeter', '--yes')
    expect((await gatehouse('tool', 'call', 'greeter__echo', '{"message":"Ada"}')).stdout).toBe('echo: Ada')
    await gatehouse('plugin', 'uninstall', 'greeter')
    await expectSandboxedPlugin(sandbox, gatehouse)
  })
}
