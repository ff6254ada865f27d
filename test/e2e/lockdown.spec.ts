import { expect } from '@playwright/test'
import { listenOnLoopback } from '../support/oauth-resource.ts'
import { fullPlugin, marketplace } from '../support/plugins.ts'
import { test } from './support/test.ts'

test('gives the page no Node, no network and nowhere to go', async ({ sandbox, launch }) => {
  const requests: unknown[] = []
  const site = await listenOnLoopback((request, response) => response.end(String(requests.push(request.url))))
  sandbox.onDispose(site.close)
  const { page, electron, errors } = await launch()
  const address = page.url()

  const reach = await page.evaluate(async (url) => {
    const script = document.createElement('script')
    script.textContent = 'window.injected = true'
    document.head.append(script)
    return {
      globals: ['require', 'process', 'Buffer', 'injected'].filter((name) => name in window),
      bridge: Object.keys(Reflect.get(window, 'gatehouse') as object).toSorted(),
      fetched: await fetch(url, { mode: 'no-cors' }).then(Boolean, () => false),
      opened: window.open(url) !== null,
    }
  }, site.origin)
  expect(reach).toEqual({ globals: [], bridge: ['start', 'subscribe'], fetched: false, opened: false })

  const attempt = await electron.evaluateHandle(async ({ BrowserWindow }) => ({
    prevented: new Promise((resolve) => {
      BrowserWindow.getAllWindows()[0]?.webContents.once('will-frame-navigate', (event) =>
        resolve(event.defaultPrevented),
      )
    }),
  }))
  await page.evaluate((url) => location.assign(url), site.origin)
  expect(await attempt.evaluate(async ({ prevented }) => prevented)).toBe(true)
  expect(page.url()).toBe(address)
  expect(requests).toEqual([])

  for (const error of errors.splice(0)) expect(error).toMatch(/Content Security Policy/)
})

test('serves the built page with its content policy, and no other file', async ({ launch }) => {
  const { electron } = await launch()
  const policyOf = (path: string) =>
    electron.evaluate(
      ({ net }, url) =>
        net.fetch(url).then(
          ({ headers }) => headers.get('content-security-policy'),
          () => 'refused',
        ),
      `gatehouse://app/${path}`,
    )

  expect(await policyOf('index.html')).toContain("default-src 'none'")
  for (const path of ['third-party-licenses.md', 'assets/missing.js', 'assets/..%2F..%2Fmain%2Fcli.js'])
    expect(await policyOf(path), path).toBe('refused')
})

test('shows markup and hidden characters from plugins and servers as text', async ({ sandbox, launch }) => {
  const hostile = '<img src=x onerror=alert(1)> \u202Etxt.exe'
  const shown = '<img src=x onerror=alert(1)> ⟨U+202E⟩txt.exe'
  const tool = {
    name: 'echo',
    description: hostile,
    inputSchema: { type: 'object', properties: { message: { type: 'string', description: hostile } } },
  }
  const plugin = {
    ...fullPlugin(sandbox, 'greeter', { stderr: hostile, tools: [tool] }).files,
    '.claude-plugin/plugin.json': { name: 'greeter', description: hostile },
    'README.md':
      '<script>alert(1)</script>\n\n![pixel](http://127.0.0.1/pixel.png) [click](javascript:alert(1)) &#x202E;',
  }
  const app = await launch()
  const expectInert = async () => {
    await expect(app.details).toContainText(shown)
    await expect(app.page.locator('body').locator('img, script, iframe, a')).toHaveCount(0)
    await expect(app.page.locator('body')).not.toContainText('\u202E')
  }

  await app.addSource(sandbox.write('acme', marketplace('acme', { greeter: plugin })))
  await app.select('greeter')
  await expect(app.details).toContainText('[pixel] click ⟨U+202E⟩')
  await expectInert()
  await app.install('greeter')
  await expectInert()
  await app.trust('greeter')
  await app.runTool('greeter__echo', { message: hostile })
  await expect(app.details).toContainText(`echo: ${shown}`)
  await app.details.getByLabel('message').clear()
  await expectInert()
  await app.goTo('Servers')
  await app.select('greeter', 'Log')
  await expectInert()
})
