import { expect, it, onTestFinished, vi } from 'vitest'
import { setLoginItem } from '#main/desktop/login-item.ts'

// Only Windows has the registry that the real one writes to.
const app = vi.hoisted(() => ({
  commandLine: { hasSwitch: () => false },
  setLoginItemSettings: vi.fn<(settings: object) => void>(),
}))
vi.mock('electron', () => ({ app }))

it('leaves the quoting of a login item’s arguments to Electron on Windows', async () => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  onTestFinished(() => platform.mockRestore())
  const user = 'C:\\Users\\Ada Lovelace'
  await setLoginItem({ user, grok: `${user}\\.grok`, gatehouse: `${user}\\.gatehouse` }, true)
  expect(app.setLoginItemSettings).toHaveBeenCalledWith({
    openAtLogin: true,
    args: ['--hidden', `--gatehouse-home=${user}\\.gatehouse`, `--grok-home=${user}\\.grok`],
  })
})
