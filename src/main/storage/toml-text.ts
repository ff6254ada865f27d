type Range = readonly [number, number]

interface Token {
  value: string
  range: Range
}

/** Splices TOML source the way a person would: whole lines, the file's own line ending, commas kept right. */
export class TomlText {
  readonly #source: string
  readonly #tokens: readonly Token[]
  readonly #newline: string

  constructor(source: string, tokens: readonly Token[]) {
    this.#source = source
    this.#tokens = tokens
    this.#newline = source.includes('\r\n') ? '\r\n' : '\n'
  }

  replace([start, end]: Range, text: string): string {
    return this.#source.slice(0, start) + text + this.#source.slice(end)
  }

  replaceLines(range: Range, lines: readonly string[]): string {
    return this.replace(range, lines.join(this.#newline))
  }

  insertLineAfter([, end]: Range, line: string): string {
    const at = this.lineEnd(end)
    return this.replace([at, at], this.#newline + line)
  }

  insertFirstLine(line: string): string {
    return line + this.#newline + (this.#source && this.#newline + this.#source)
  }

  appendSections(sections: string[][]): string {
    const newline = this.#newline
    const text = sections.map((lines) => lines.join(newline)).join(newline + newline)
    if (this.#source === '') return text + newline
    return this.#source.endsWith('\n')
      ? this.#source + newline + text + newline
      : this.#source + newline + newline + text
  }

  /** Adds to a list or an inline table, on a line of its own if the last item has one. */
  appendItem(container: Range, last: Range | undefined, item: string): string {
    if (!last) return this.replace([container[0] + 1, container[0] + 1], item)
    const indent = this.#source.slice(this.#lineStart(last[0]), last[0])
    const lineEnd = this.lineEnd(last[1])
    if (indent.trim() !== '' || lineEnd >= container[1]) return this.replace([last[1], last[1]], `, ${item}`)
    const tail = this.#source.slice(last[1], lineEnd) + this.#newline + indent + item
    return this.replace([last[1], lineEnd], this.#commaAfter(last) ? `${tail},` : `,${tail}`)
  }

  /** On a line of its own if `next` starts one, and then above the comments that lead up to `next`. */
  insertItemBefore([next]: Range, item: string): string {
    const indent = this.#source.slice(this.#lineStart(next), next)
    if (indent.trim() !== '') return this.replace([next, next], `${item}, `)
    const previous = this.#tokens.findLast(({ range }) => range[1] <= next)
    return this.insertLineAfter(previous?.range ?? [next, next], `${indent}${item},`)
  }

  removeItem(item: Range): string {
    const comma = this.#commaAfter(item)
    const range: Range = [item[0], comma?.[1] ?? item[1]]
    const before = this.#source.slice(this.#lineStart(range[0]), range[0])
    const after = this.#source.slice(range[1], this.lineEnd(range[1]))
    if (before.trim() === '' && /^\s*(#|$)/.test(after)) return this.removeLines(range)
    if (comma) return this.replace([range[0], range[1] + after.length - after.trimStart().length], '')
    return this.replace([item[0] - (/,\s*$/.exec(before)?.[0].length ?? 0), item[1]], '')
  }

  removeLines([start, end]: Range): string {
    const from = this.#lineStart(start)
    const to = this.lineEnd(end)
    if (from > 0) return this.#source.slice(0, from).replace(/\r?\n$/, '') + this.#source.slice(to)
    return this.#source.slice(to).replace(/^(\r?\n){1,2}/, '')
  }

  /** Also takes the blank line that set the section apart. Comments above it stay. */
  removeSection([start, end]: Range): string {
    const blank = /\n(\r?\n)$/.exec(this.#source.slice(0, this.#lineStart(start)))?.[1] ?? ''
    return this.removeLines([this.#lineStart(start) - blank.length, end])
  }

  #commaAfter([, end]: Range): Range | undefined {
    const next = this.#tokens.find(({ range }) => range[0] >= end)
    return next?.value === ',' ? next.range : undefined
  }

  #lineStart(offset: number): number {
    return offset === 0 ? 0 : this.#source.lastIndexOf('\n', offset - 1) + 1
  }

  lineEnd(offset: number): number {
    return offset + this.#source.slice(offset).search(/\r?\n|$/)
  }
}
