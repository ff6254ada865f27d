import { join } from 'node:path'
import { type LogLine, logLineSchema } from '#shared/servers.ts'
import { plural } from '#shared/text.ts'
import { masker } from '../config/masking.ts'
import { mebibyte } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { Journal } from '../storage/journal.ts'

const longestLine = 2000
/** Far more is masked than is kept, so that the cut does not fall inside a secret that would show. */
export const longestLogInput = 64 * 1024
const shortestSecret = 4
/** Titles and links, colours and movements, and short escapes. Node's own pattern for them takes quadratic time. */
const terminalEscape =
  // oxlint-disable-next-line no-control-regex
  /\x1B\][^\x07\x1B\x9C]*(?:\x07|\x1B\\|\x9C)|(?:\x1B\[|\x9B)[0-?]*[ -/]*[@-~]|\x1B[ -/]*[0-~]/g

/** What one server said and what became of it, with its secrets masked. */
export class ServerLog {
  readonly name: string
  readonly #journal: Journal<LogLine>
  readonly #secrets = new Set<string>()
  #mask = masker([])

  constructor(homes: Homes, name: string, onWritten: () => void) {
    this.name = name
    this.#journal = new Journal(join(homes.gatehouse, 'logs', `${name}.log`), {
      schema: logLineSchema,
      rotateAtBytes: mebibyte,
      maxPending: 500,
      pendingSize: { of: ({ text }) => text.length, most: 2 * mebibyte },
      prepare: (lines, dropped) => this.#prepare(lines, dropped),
      onWritten,
    })
  }

  conceal(secrets: readonly string[]): void {
    for (const line of secrets.flatMap((secret) => secret.split(/\r?\n/))) {
      if (line.length < shortestSecret) continue
      this.#secrets.add(line).add(encodeURIComponent(line)).add(JSON.stringify(line).slice(1, -1))
    }
    this.#mask = masker(this.#secrets)
  }

  mask(text: string): string {
    return this.#mask(text.replace(terminalEscape, ''))
  }

  add(stream: LogLine['stream'], text: string): void {
    this.#journal.add({ at: Date.now(), stream, text: text.slice(0, longestLogInput) })
  }

  read(count: number): Promise<LogLine[]> {
    return this.#journal.read(count)
  }

  flush(): Promise<void> {
    return this.#journal.flush()
  }

  #prepare(lines: LogLine[], dropped: number): LogLine[] {
    const kept = lines.map((line) => ({ ...line, text: this.mask(line.text).slice(0, longestLine) }))
    const text = `${plural(dropped, 'line')} came too fast to keep.`
    return dropped > 0 ? [{ at: lines[0]?.at ?? Date.now(), stream: 'gatehouse', text }, ...kept] : kept
  }
}
