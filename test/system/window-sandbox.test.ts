import { expect as expectOnScreen } from '@playwright/test'
import { expect, it } from 'vitest'
import { App } from '../e2e/support/app.ts'
import { joinGateway } from '../support/gateway.ts'
import { createSandbox } from '../support/host.ts'
import { proberEntry, startWebsite, whatWorked } from '../support/prober.ts'

const eventually = expectOnScreen.configure({ timeout: 20_000 })

it(
  'shows what the sandbox refused, and Allow reaches an agent that stays connected',
  { timeout: 120_000 },
  async () => {
    const sandbox = createSandbox()
    const [first, second] = [await startWebsite(sandbox), await startWebsite(sandbox)]
    sandbox.configure({ mcp_servers: { tide: proberEntry } })
    const app = await App.launch(sandbox)
    sandbox.onDispose(() => app.electron.close())
    await app.select('tide')
    await app.button('Sandbox it…').click()
    await app.button('Save').click()
    await eventually(app.details).toContainText('Sandboxed')

    const { call } = await joinGateway(sandbox, { server: 'tide' })
    const reached = async () =>
      whatWorked(await call('attempt', { first: ['fetch', first.url], second: ['fetch', second.url] }))
    expect(await reached()).toEqual([])
    await eventually(app.details).toContainText(`The sandbox refused: Reach ${second.host}`)
    await eventually(app.row('tide')).toContainText('Refused')
    await app.button('Allow', app.details).first().click()
    await eventually(app.button('Allow', app.details)).toHaveCount(1)
    expect(await reached()).toEqual(['first'])

    await app.goTo('Activity')
    await app.page.getByRole('searchbox').fill(second.host)
    await app.button('tide', app.row('tide').first()).click()
    await app.button('Allow', app.details).click()
    await eventually(app.button('Allow', app.details)).toHaveCount(0)
    expect(await reached()).toEqual(['first', 'second'])
  },
)
