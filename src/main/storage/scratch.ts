import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { listFolder, makeFolder, removeTree } from './files.ts'
import { isRunning } from './work-files.ts'

/** Lends a folder under `home`, so that what is built in it can be moved into place there in one step. */
export async function withScratch<T>(home: string, work: (folder: string) => Promise<T>): Promise<T> {
  const parent = join(home, 'scratch')
  await makeFolder(parent)
  await sweepScratch(home)

  const folder = await mkdtemp(join(parent, `${process.pid}-`))
  try {
    return await work(folder)
  } finally {
    await removeTree(folder)
  }
}

/** Removes the folders of processes that were killed. */
export async function sweepScratch(home: string): Promise<void> {
  const parent = join(home, 'scratch')
  const abandoned = (await listFolder(parent)).filter((name) => !isRunning(Number.parseInt(name)))
  await Promise.allSettled(abandoned.map((name) => removeTree(join(parent, name))))
}
