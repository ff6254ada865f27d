import { expect, it } from 'vitest'
import { appPolicy } from '#main/tools/app-policy.ts'
import { noRights } from '#shared/rights.ts'

it.each([undefined, 'all', { connectDomains: 'https://a.test' }, { connectDomains: [7] }])(
  'allows no host for the declaration %j',
  (csp) => {
    const { contentPolicy, hosts } = appPolicy(csp, undefined)
    expect(hosts).toEqual([])
    expect(contentPolicy).toContain("connect-src data: blob:; frame-src 'none'")
  },
)

it.each([
  '*',
  'https:',
  'https://*',
  'https://*.com',
  'file:///',
  'https://a.test; script-src *',
  'https://a.test,b.test',
])('takes %s for no origin', (origin) => {
  expect(appPolicy({ resourceDomains: [origin] }, undefined)).toEqual({
    ...appPolicy({}, undefined),
    withheld: [origin],
  })
})

it('allows each origin only for what it was declared', () => {
  const { contentPolicy, hosts } = appPolicy(
    { connectDomains: ['wss://live.test:8443'], resourceDomains: ['https://*.cdn.test'] },
    undefined,
  )
  expect(hosts).toEqual(['live.test:8443', '*.cdn.test:443'])
  expect(contentPolicy).toContain('img-src data: blob: https://*.cdn.test;')
  expect(contentPolicy).toContain('connect-src data: blob: wss://live.test:8443;')
})

it("gives a sandboxed server's interface no host that the server lacks", () => {
  const connectDomains = ['https://api.test', 'http://api.test', 'https://*.api.test', 'https://eu.cdn.test']
  expect(appPolicy({ connectDomains }, { ...noRights, hosts: ['api.test:443', '*.cdn.test'] })).toMatchObject(
    {
      origins: ['https://api.test', 'https://eu.cdn.test'],
      withheld: ['http://api.test', 'https://*.api.test'],
    },
  )
})
