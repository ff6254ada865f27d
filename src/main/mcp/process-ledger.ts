import type { ChildProcess } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { z } from 'zod'
import { readJson } from '../storage/documents.ts'
import { listFolder, removeTree } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { endTree, type Mark, signalTree, startOf } from '../storage/process-tree.ts'
import { isRunning } from '../storage/work-files.ts'

const recordSchema = z.object({
  version: z.literal(1),
  owner: z.object({ pid: z.int().positive(), started: z.string().optional() }),
  trees: z.array(
    z.object({ token: z.uuid(), pid: z.int().min(2).optional(), started: z.string().optional() }),
  ),
})

/** Writes down the processes we start, so that they can be ended even if we are killed first. */
export class ProcessLedger {
  readonly #marks = new Set<Mark>()
  readonly #folder: string
  readonly #file: string
  readonly #owner = { pid: process.pid, started: startOf(process.pid) }
  #lastTurn: Promise<void> = Promise.resolve()

  constructor(homes: Homes) {
    this.#folder = join(homes.gatehouse, 'processes')
    this.#file = join(this.#folder, `${randomUUID()}.json`)
  }

  /** Starting a process blocks the thread, which the window shares, so many at once go one turn each. */
  turn(): Promise<void> {
    return (this.#lastTurn = this.#lastTurn.then(() => nextTurn()))
  }

  /** The token is on disk before the process exists, so there is no moment at which it could be lost. */
  start<Child extends Pick<ChildProcess, 'pid' | 'once'>>(
    spawn: (token: string) => Child,
  ): { child: Child; end: () => Promise<void> } {
    const mark: Mark = { token: randomUUID() }
    this.#save([...this.#marks, mark])
    this.#marks.add(mark)
    const child = spawn(mark.token)
    if (child.pid) Object.assign(mark, { pid: child.pid, started: startOf(child.pid) })
    this.#update()
    // Windows has no process groups to keep a pid from being handed out again.
    if (process.platform === 'win32') child.once('exit', () => delete mark.pid)
    const end = async (): Promise<void> => {
      await endTree(mark, true)
      this.#marks.delete(mark)
      this.#update()
    }
    return { child, end }
  }

  /** For a host that is exiting and can wait for nothing. */
  killAll(): void {
    for (const mark of this.#marks) signalTree(mark, true, 'SIGKILL')
  }

  /** Ends what hosts that are no longer running left behind. */
  async endLeftovers(): Promise<void> {
    const files = (await listFolder(this.#folder)).filter((name) => name.endsWith('.json'))
    await Promise.allSettled(
      files.map(async (name) => {
        const record = await readJson(join(this.#folder, name), recordSchema)
        if (!record || (isRunning(record.owner.pid) && startOf(record.owner.pid) === record.owner.started))
          return
        await Promise.all(record.trees.map((mark) => endTree(mark, false)))
        await removeTree(join(this.#folder, name))
      }),
    )
  }

  #update(): void {
    try {
      this.#save([...this.#marks])
    } catch {
      // The old record still has every token. A full disk must not strand a process that runs, or is ending.
    }
  }

  // No fsync: when the power fails, the processes go too.
  #save(trees: Mark[]): void {
    if (trees.length === 0) return rmSync(this.#file, { force: true })
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    writeFileSync(`${this.#file}.new`, JSON.stringify({ version: 1, owner: this.#owner, trees }))
    renameSync(`${this.#file}.new`, this.#file)
  }
}
