import { join } from 'node:path'
import { z } from 'zod'
import { attempt, withHint } from '#shared/errors.ts'
import { settingsSchema } from '#shared/settings.ts'
import { Store } from '../storage/store.ts'
import { report } from './report.ts'

/** Dragging a window reports every step. */
const saveDelayMs = 500

const schema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }).optional(),
  maximized: z.boolean().default(false),
  /** The window opens before the settings are read, and should not flash in the other theme. */
  theme: settingsSchema.shape.theme.default('system'),
})
type WindowState = z.infer<typeof schema>

/** How the window last looked. A file that cannot be read is reported and left alone. */
export class WindowStateStore {
  current: WindowState
  readonly #store: Store<WindowState> | undefined
  #timer: NodeJS.Timeout | undefined
  #saving: Promise<void> = Promise.resolve()

  static async open(home: string): Promise<WindowStateStore> {
    const store = new Store(join(home, 'window.json'), schema)
    const read = await attempt(() => store.read())
    if (read.ok) return new WindowStateStore(read.value, store)
    report(withHint(read.problem, 'Delete it to have the window remembered again.'))
    return new WindowStateStore(schema.parse({}), undefined)
  }

  private constructor(current: WindowState, store: Store<WindowState> | undefined) {
    this.current = current
    this.#store = store
  }

  remember(change: Partial<WindowState>): void {
    this.current = { ...this.current, ...change }
    this.#timer ??= setTimeout(() => void this.flush(), saveDelayMs)
  }

  flush(): Promise<void> {
    if (!this.#timer) return this.#saving
    clearTimeout(this.#timer)
    this.#timer = undefined
    return (this.#saving = this.#saving.then(async () => {
      const saved = await attempt(() => this.#store?.update((data) => Object.assign(data, this.current)))
      if (!saved.ok) report(saved.problem)
    }))
  }
}
