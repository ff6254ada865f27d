import { readdirSync } from 'node:fs'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { Store } from '#main/storage/store.ts'
import { createSandbox } from '../support/host.ts'

const first = z.object({ name: z.string().default('') })
const third = z.object({ names: z.array(z.string()).default([]), count: z.number().default(0) })
const migrations = [
  ({ name }: any) => ({ names: [name] }),
  ({ names }: any) => ({ names, count: names.length }),
]

function stored(content: object) {
  const sandbox = createSandbox()
  const folder = sandbox.write('stores', { 'names.json': content })
  const file = `${folder}/names.json`
  return { file, files: () => readdirSync(folder), read: (suffix = '') => sandbox.read(file + suffix) }
}

it.each([
  { version: 1, name: 'tide' },
  { version: 2, names: ['tide'] },
])(
  'migrates a file of version $version when it is first written, and keeps it as it was in a backup',
  async (content) => {
    const { file, files, read } = stored(content)
    const original = read()
    const store = new Store(file, third, migrations)
    expect(await store.read()).toEqual({ names: ['tide'], count: 1 })
    expect([files(), read()]).toEqual([['names.json'], original])

    await store.update(() => {})
    expect(JSON.parse(read())).toEqual({ version: 3, names: ['tide'], count: 1 })
    expect(read(`.v${content.version}.backup`)).toBe(original)
  },
)

it('migrates once for writers that arrive together', async () => {
  const { file } = stored({ version: 1, name: 'tide' })
  let runs = 0
  const counted = [(content: any) => (runs++, migrations[0]!(content))]
  await Promise.all([1, 2, 3].map(() => new Store(file, third, counted).update(() => {})))
  expect(runs).toBe(1)
})

it('leaves a file alone if its migration gives something invalid', async () => {
  const { file, files, read } = stored({ version: 1, name: 7 })
  const original = read()
  await expect(new Store(file, third, migrations).read()).rejects.toThrow(/names\.json: `names\.0`/)
  await expect(new Store(file, third, migrations).update(() => {})).rejects.toThrow('`names.0`')
  expect([files(), read()]).toEqual([['names.json'], original])
})

it('keeps an older program from reading or changing a migrated file', async () => {
  const { file, read } = stored({ version: 1, name: 'tide' })
  await new Store(file, third, migrations).update(() => {})
  const migrated = read()
  const older = new Store(file, first)
  await expect(older.read()).rejects.toThrow('format version 3, which needs a newer Gatehouse')
  await expect(older.update((data) => (data.name = 'reef'))).rejects.toThrow('needs a newer Gatehouse')
  expect(read()).toBe(migrated)
})
