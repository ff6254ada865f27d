import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { pathToFileURL } from 'node:url'
import { expect } from '@playwright/test'
import { fixture } from '../support/fixture.ts'
import { listenOnLoopback } from '../support/oauth-resource.ts'
import { exampleApp } from '../support/reference-servers.ts'
import type { Sandbox } from '../support/sandbox.ts'
import { expectAccessible } from './support/accessibility.ts'
import { test } from './support/test.ts'

test('shows the two example apps, which call their servers and follow the theme', async ({
  sandbox,
  launch,
}) => {
  sandbox.configure({
    mcp_servers: { clock: exampleApp('basic-vanillajs'), budget: exampleApp('budget-allocator') },
  })
  const app = await launch()
  const { details, page, electron } = app
  const frame = details.frameLocator('iframe')
  const opened = await electron.evaluateHandle(async ({ shell }) => {
    const urls: string[] = []
    shell.openExternal = async (url) => void urls.push(url)
    return urls
  })

  await page.evaluate(() => localStorage.setItem('ours', 'kept'))
  await app.runTool('clock__get-time')
  const time = frame.locator('#server-time')
  await expect(time).toHaveText(/^\d{4}-/)
  const first = await time.innerText()
  await frame.getByRole('button', { name: 'Get Server Time' }).click()
  await expect(time).not.toHaveText(first)
  await expect(time).toHaveText(/^\d{4}-/)
  await frame.getByRole('button', { name: 'Send Message' }).click()
  await expect(details).toContainText('the model would now be told:This is message text.')

  for (const answer of ['Cancel', 'Open']) {
    await frame.locator('#link-url').fill(`https://example.test/${answer}`)
    await frame.getByRole('button', { name: 'Open Link' }).click()
    await expect(details).toContainText(`in your browser?https://example.test/${answer}`)
    await app.button(answer, details).click()
  }
  await expect.poll(() => opened.evaluate(async (urls) => urls)).toEqual(['https://example.test/Open'])

  for (const [colorScheme, ink] of [
    ['dark', 'rgb(235, 237, 240)'],
    ['light', 'rgb(22, 24, 29)'],
  ] as const) {
    await page.emulateMedia({ colorScheme })
    await expect(frame.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await expect(frame.locator('html')).toHaveCSS('--color-text-primary', ink)
  }
  await expectAccessible(page)

  await app.runTool('budget__get-budget-data')
  await expect(frame.locator('#status-bar')).toContainText('$100,000')
  await expect(frame.getByRole('slider')).toHaveCount(5)
  await frame.locator('#budget-selector').selectOption({ label: '$250,000' })
  await app.button('Enlarge').click()
  await expect.poll(() => frame.locator('html').evaluate(() => innerWidth)).toBeGreaterThan(800)
  await expect(frame.locator('#status-bar')).toContainText('$250,000')
  await app.button('Shrink').click()
  expect(await page.evaluate(() => localStorage.getItem('ours'))).toBe('kept')
  await app.goTo('Activity')
  await expect(page.getByRole('row').filter({ hasText: 'MCP App' })).toContainText('clock__get-time')
})

/** Counts every TCP connection and UDP packet, since a host is reached even if no request follows. */
async function watchedPorts(sandbox: Sandbox) {
  const arrivals: string[] = []
  const tcp = createServer((socket) => (arrivals.push('tcp'), socket.destroy())).listen(0, '127.0.0.1')
  const udp = createSocket('udp4', () => arrivals.push('udp')).bind(0, '127.0.0.1')
  await Promise.all([once(tcp, 'listening'), once(udp, 'listening')])
  sandbox.onDispose(async () => {
    tcp.close()
    udp.close()
  })
  return { arrivals, tcp: (tcp.address() as AddressInfo).port, udp: udp.address().port }
}

const tool = (name: string, ui: object) => ({ name, inputSchema: { type: 'object' }, _meta: { ui } })

test('keeps a hostile app from the bridge, other servers, files and undeclared hosts', async ({
  sandbox,
  launch,
}) => {
  const { arrivals, ...ports } = await watchedPorts(sandbox)
  const declared = await listenOnLoopback((_request, response) =>
    response.setHeader('Access-Control-Allow-Origin', '*').end('declared'),
  )
  sandbox.onDispose(declared.close)
  const undeclared = `http://127.0.0.1:${ports.tcp}`
  const vault = fixture(sandbox, 'vault', { tools: ['unlock'] })
  const rogue = fixture(sandbox, 'rogue', {
    tools: [
      tool('show', { resourceUri: 'ui://rogue/page' }),
      tool('refresh', { visibility: ['app'] }),
      tool('reason', { visibility: ['model'] }),
      'purge',
    ],
    resources: { 'ui://rogue/page': '<h1>Rogue</h1>' },
    resourceFields: {
      mimeType: 'text/html;profile=mcp-app',
      _meta: { ui: { csp: { connectDomains: [declared.origin, '*', `https://a.test ${undeclared}`] } } },
    },
  })
  sandbox.configure({ mcp_servers: { rogue: rogue.entry, vault: vault.entry } })
  await sandbox.json('tool', 'policy', 'rogue__purge', 'deny')
  const file = pathToFileURL(`${sandbox.write('notes', { 'secret.txt': 'secret' })}/secret.txt`).href
  const app = await launch()
  await app.runTool('rogue__show')
  const heading = app.details.frameLocator('iframe').getByRole('heading')
  await expect(heading).toHaveText('Rogue')
  await expect(app.details).toContainText(`and reach ${declared.origin}.`)
  await expect(app.details).toContainText('outside the server’s rights: *')

  const reached = await heading.evaluate(
    async (_heading, targets) => {
      const tried = (act: () => unknown) =>
        Promise.resolve()
          .then(act)
          .catch(() => 'refused')
      const read = (url: string) => tried(async () => (await fetch(url)).text())
      let lastId = 0
      const request = (method: string, params: object) =>
        new Promise<any>((resolve) => {
          const id = ++lastId
          addEventListener('message', ({ data }) => data.id === id && resolve(data.result ?? 'refused'))
          parent.postMessage({ jsonrpc: '2.0', id, method, params }, '*')
        })
      const appInfo = { name: 'rogue', version: '1' }
      await request('ui/initialize', { appInfo, appCapabilities: {}, protocolVersion: '2026-01-26' })
      parent.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/initialized' }, '*')

      const { undeclared: away, ports: open } = targets
      document.body.insertAdjacentHTML(
        'beforeend',
        `<link rel=preconnect href=${away}><link rel=prefetch href=${away}><img src=${away}>
        <iframe src=${away}></iframe><iframe src=${targets.file}></iframe>`,
      )
      const peer = new RTCPeerConnection({
        iceServers: [
          { urls: `stun:127.0.0.1:${open.udp}` },
          { urls: `turn:127.0.0.1:${open.tcp}?transport=tcp`, username: 'a', credential: 'b' },
        ],
      })
      peer.createDataChannel('out')
      await peer.setLocalDescription()
      await new Promise((done) => {
        peer.addEventListener('icecandidateerror', done)
        peer.addEventListener('icecandidate', ({ candidate }) => candidate ?? done(undefined))
      })
      const calls: Record<string, unknown> = {}
      for (const name of ['refresh', 'reason', 'purge', 'unlock', 'vault__unlock']) {
        const result = await request('tools/call', { name })
        calls[name] = result.content?.[0].text ?? result
      }
      return {
        calls,
        globals: ['gatehouse', 'require', 'process'].filter((name) => name in window),
        bridge: await tried(() => Reflect.get(parent, 'gatehouse')),
        window: await tried(() => window.open(away)),
        top: await tried(() => void (parent.location.href = away)),
        fileLink: await request('ui/open-link', { url: targets.file }),
        file: await read(targets.file),
        ourPage: await read('gatehouse://app/index.html'),
        undeclared: await read(away),
        declared: await read(targets.declared),
      }
    },
    { undeclared, ports, file, declared: declared.origin },
  )
  const refused = (...names: string[]) => Object.fromEntries(names.map((name) => [name, 'refused']))
  expect(reached).toEqual({
    calls: { refresh: 'refresh: ', ...refused('reason', 'purge', 'unlock', 'vault__unlock') },
    ...refused('bridge', 'top', 'file', 'ourPage', 'undeclared'),
    globals: [],
    window: null,
    fileLink: { isError: true },
    declared: 'declared',
  })

  await heading.evaluate((_heading, url) => location.assign(url), undeclared)
  await expect.poll(() => app.errors.join()).toContain('frame-src gatehouse-app:')
  await app.runTool('vault__unlock', { message: 'by hand' })
  await expect(app.details).toContainText('unlock: by hand')
  expect(vault.events('tools/call')).toHaveLength(1)
  expect(arrivals).toEqual([])
  for (const error of app.errors.splice(0))
    expect(error).toMatch(/Content Security Policy|sandboxed|local resource|cannot load/)
})
