import { expect } from '@playwright/test'
import { test } from './support/test.ts'

test('filters the whole log by the words on screen, and exports the same rows', async ({
  sandbox,
  launch,
}) => {
  const at = Date.UTC(2024, 2, 15, 12)
  const grants = Array.from({ length: 6 }, (_, nth) => ({
    at: at + nth,
    kind: 'grant',
    agent: 'Window',
    subject: `plugin-${nth}`,
    outcome: 'ok',
  }))
  const calls = Array.from({ length: 1100 }, (_, nth) => ({
    at: Date.UTC(2025, 5, 15, 12) + nth,
    kind: 'call',
    agent: 'claude',
    subject: `db__query${nth}`,
    outcome: nth === 3 ? 'failed' : 'ok',
    durationMs: nth === 5 ? 4700 : 2,
  }))
  const lines = (entries: object[]) =>
    [{ version: 1 }, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join('')
  sandbox.write(sandbox.gatehouse, { 'activity.log.1': lines(grants), 'activity.log': lines(calls) })
  const app = await launch()
  const { page } = app
  await app.electron.evaluate(async ({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath })
  }, sandbox.path('saved.json'))

  async function expectShownAndExported(subjects: string[]): Promise<void> {
    await expect(page.getByRole('rowheader').getByRole('button')).toHaveText(subjects)
    sandbox.write('.', { 'saved.json': null })
    await app.button('Export…').click()
    await expect
      .poll(() =>
        [...sandbox.read('saved.json').matchAll(/"subject": "(.*)"/g)].map(([, subject]) => subject),
      )
      .toEqual(subjects)
  }

  const granted = grants.map(({ subject }) => subject).toReversed()
  await app.goTo('Activity')
  await page.getByLabel('Kind').selectOption('Trust granted')
  await expectShownAndExported(granted)
  await expect(page.getByText('6 of 1,106 entries in the log.')).toBeVisible()

  await page.getByLabel('Kind').selectOption('All kinds')
  const searches = {
    failed: ['db__query3'],
    'trust granted': granted,
    '4.7 s claude': ['db__query5'],
    'mar 2024 done': granted,
  }
  for (const [words, subjects] of Object.entries(searches)) {
    await page.getByRole('searchbox').fill(words)
    await expectShownAndExported(subjects)
  }
})
