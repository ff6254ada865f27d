import type { MenuItemConstructorOptions } from 'electron'
import { describe, expect, it } from 'vitest'
import { formatActivity } from '#main/desktop/activity-export.ts'
import { grantAlerts, serverAlert, type NotifiedStates } from '#main/desktop/alerts.ts'
import { autostartEntry, autostartFile } from '#main/desktop/autostart.ts'
import { menuTemplate } from '#main/desktop/menu.ts'
import { placeWindow } from '#main/desktop/placement.ts'
import { translatorFor } from '#main/desktop/texts.ts'
import { trayStatus } from '#main/desktop/tray-status.ts'
import { type Activity, entryPoints, grantDetails } from '#shared/activity.ts'
import type { Connection } from '#shared/servers.ts'

const english = translatorFor('en', 'en-US')
const cause = { code: 'exited', message: 'It exited with code 3.' } as const
const connections = {
  starting: { state: 'initializing' },
  ready: { state: 'ready', protocolVersion: '1', offers: { resources: false, prompts: false }, warnings: [] },
  locked: { state: 'needs-auth', reason: 'No token.' },
  retrying: { state: 'unavailable', cause, retry: { at: 0, attempt: 1 } },
  dead: { state: 'unavailable', cause, retry: undefined },
  off: { state: 'disabled', hold: { kind: 'off', reason: 'Off.' } },
} satisfies Record<string, Connection>
const server = (name: string, state: string) => ({
  id: name,
  name,
  connection: connections[state as keyof typeof connections],
})
const grant: Activity = {
  at: 0,
  kind: 'grant',
  agent: entryPoints.commandLine,
  subject: 'a@b',
  outcome: 'ok',
}

describe('placing the window', () => {
  const area = (x: number, y: number, width: number, height: number) => ({ x, y, width, height })
  const primary = area(0, 30, 1920, 1050)
  const left = area(-1366, 0, 1366, 768)

  it.each([
    ['centres the first one', undefined, area(320, 155, 1280, 800)],
    ['keeps one that is in view', area(100, 100, 1000, 700), area(100, 100, 1000, 700)],
    ['keeps one on a second display', area(-1200, 20, 1000, 700), area(-1200, 20, 1000, 700)],
    ['fetches one from a display that has gone', area(3000, 0, 1000, 700), area(460, 205, 1000, 700)],
    ['pulls in one that hangs over an edge', area(1500, -50, 1000, 700), area(920, 30, 1000, 700)],
    ['gives one to the display with most of it', area(-900, 50, 1000, 700), area(-1000, 50, 1000, 700)],
    ['shrinks one that is too large', area(0, 30, 4000, 3000), primary],
    ['grows one that is too small', area(50, 50, 10, 10), area(50, 50, 900, 600)],
  ])('%s', (_what, remembered, placed) => {
    expect(placeWindow(remembered, [primary, left])).toEqual(placed)
  })

  it('keeps the title bar on a display that is smaller than the window can be', () => {
    expect(placeWindow(undefined, [area(0, 20, 800, 480)])).toEqual(area(0, 20, 900, 600))
  })
})

describe('notifications', () => {
  it.each([
    ['starting ready', []],
    ['starting locked locked', ['x needs sign-in']],
    ['ready retrying starting retrying ready', []],
    ['ready retrying dead dead', ['x has stopped']],
    ['dead starting retrying dead', ['x has stopped']],
    ['locked ready locked', ['x needs sign-in', 'x needs sign-in']],
    ['dead off dead', ['x has stopped', 'x has stopped']],
    ['locked starting dead', ['x needs sign-in', 'x has stopped']],
  ])('a server that goes %s raises %j', (states, titles) => {
    let told: NotifiedStates = new Map()
    const raised = states.split(' ').flatMap((state) => {
      const next = serverAlert(told, [server('x', state)], english)
      told = next.told
      return next.alert?.title ?? []
    })
    expect(raised).toEqual(titles)
  })

  it('makes one of several, without those it has told of', () => {
    const servers = [server('a', 'dead'), server('b', 'locked'), server('c', 'dead')]
    expect(serverAlert(new Map([['a', 'unavailable']]), servers, english).alert).toEqual({
      title: '2 servers need attention',
      body: 'b, c',
      route: 'servers',
    })
  })

  it.each<[Partial<Activity>, string[]]>([
    [{}, ['trust/a%40b']],
    [{ agent: entryPoints.window }, []],
    [{ kind: 'revoke' }, []],
    [{ outcome: 'refused' }, []],
  ])('a grant with %j leads to %j', (change, routes) => {
    expect(grantAlerts([{ ...grant, ...change }], english).map(({ route }) => route)).toEqual(routes)
  })

  it("does not call a server's new version a change of its tools", () => {
    const update = { ...grant, kind: 'update', subject: 'db', detail: grantDetails.serverPackage } as const
    expect(grantAlerts([update], english)).toMatchObject([
      { title: 'db changed version from the command line', route: 'servers/db' },
    ])
  })
})

describe('the tray', () => {
  it.each([
    ['off', 'No servers enabled', []],
    ['ready off', '1 of 1 server ready', []],
    ['ready starting locked retrying', '1 of 4 servers ready', ['s2: Needs sign-in', 's3: Unavailable']],
  ])('for %s says %s', (states, headline, rows) => {
    const servers = states.split(' ').map((state, at) => server(`s${at}`, state))
    const status = trayStatus(servers, english)
    expect([status.headline, status.rows.map(({ label }) => label)]).toEqual([headline, rows])
  })

  it('stays short, and shows hidden characters', () => {
    const servers = Array.from({ length: 30 }, () => server(`a\u202E\n${'b'.repeat(99)}`, 'dead'))
    const { rows } = trayStatus(servers, english)
    expect(rows).toHaveLength(8)
    expect(rows[0]?.label).toBe(`a⟨U+202E⟩ ${'b'.repeat(29)}…: Unavailable`)
    expect(rows.at(-1)).toEqual({ label: '23 more…', route: 'servers' })
  })
})

describe('language', () => {
  it.each([
    ['system', 'zh-CN', '设置…'],
    ['system', 'de', 'Settings…'],
    ['en', 'zh-CN', 'Settings…'],
    ['zh-CN', 'en-US', '设置…'],
  ] as const)('%s on a %s system', (language, locale, settings) => {
    expect(translatorFor(language, locale)('Settings…')).toBe(settings)
  })

  it.each(['linux', 'darwin', 'win32'] as const)(
    'the menu on %s can quit and paste, in Chinese',
    (platform) => {
      const items = menuTemplate(translatorFor('zh-CN', 'en'), platform, {
        show: () => {},
        openDataFolder: () => {},
      })
        .flatMap(({ submenu }) => submenu as MenuItemConstructorOptions[])
        .filter(({ type }) => type !== 'separator')
      expect(items.map(({ role }) => role)).toEqual(expect.arrayContaining(['quit', 'paste', 'close']))
      expect(items.filter(({ label }) => !/\p{Script=Han}/u.test(label ?? ''))).toEqual([])
    },
  )
})

describe('autostart', () => {
  it.each([
    ['/opt/My Apps/gatehouse', '"/opt/My Apps/gatehouse"'],
    ['100%', '"100%%"'],
    ['a$b"c`', '"a\\\\$b\\\\"c\\\\`"'],
    ['a\\b', '"a\\\\\\\\b"'],
    ['a\nHidden=true', '"a\\nHidden=true"'],
  ])('quotes %j', (word, quoted) => {
    expect(autostartEntry([word], 'icon').split('\n')).toContain(`Exec=${quoted}`)
  })

  it.skipIf(process.platform === 'win32')(
    'follows an absolute XDG_CONFIG_HOME, with a file for each home',
    () => {
      const file = (gatehouse: string, XDG_CONFIG_HOME?: string) =>
        autostartFile({ user: '/u', grok: '/u/g', gatehouse }, { XDG_CONFIG_HOME })
      expect(file('/a', '/config')).toMatch(/^\/config\/autostart\/gatehouse-\w+\.desktop$/)
      expect(file('/a', 'relative')).toMatch(/^\/u\/\.config\/autostart\//)
      expect(file('/a')).not.toBe(file('/b'))
    },
  )
})

describe('exported activity', () => {
  it.each([
    ['plain', 'plain'],
    ['a-b@c', 'a-b@c'],
    ['a, "b"', '"a, ""b"""'],
    ['=1+1', "'=1+1"],
    ['+1', "'+1"],
    ['-1', "'-1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['＝1', "'＝1"],
    [' =1', `"' =1"`],
    ['\t=1', `"'\t'=1"`],
    ['\r=1', '⟨U+000D⟩=1'],
    ['a;=1', `"a;'=1"`],
    ['a\n=1', `"a\n'=1"`],
  ])('writes %j as %j', (detail, cell) => {
    expect(formatActivity([{ ...grant, agent: 'grok', detail }], 'csv').split('\r\n')[1]).toBe(
      `1970-01-01T00:00:00.000Z,grant,grok,a@b,,,,ok,${cell},,`,
    )
  })

  it('leaves JSON as it was', () => {
    const entries = [{ ...grant, detail: '=1' }]
    expect(JSON.parse(formatActivity(entries, 'json'))).toEqual({ version: 1, entries })
  })
})
