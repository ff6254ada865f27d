/** As much work as one paragraph of 2,000 marks. */
const budget = 2000 ** 2
const cellCost = 100
const mostLines = 3000
const mostNesting = 20
const mostContainers = 2000

/**
 * Whether a text can be parsed without freezing the window. The parser takes time quadratic in the marks of a
 * paragraph, the length of a word, and the number of lines, quotes and list items.
 */
export function isAffordable(markdown: string): boolean {
  const lines = markdown.split(/\r\n?|\n/)
  let [spent, marks, columns, containers] = [0, 0, 0, 0]
  for (const line of lines) {
    if (/^[ \t]*$/.test(line)) [spent, marks, columns] = [spent + marks ** 2, 0, 0]
    marks += line.match(/[*_~`[\]<]/g)?.length ?? 0
    // Each row of a table is filled up to the width of its head.
    columns = Math.max(columns, line.split('|').length - 1)
    spent += columns * cellCost
    for (const word of line.match(/[\w.+-]+/g) ?? []) spent += word.length ** 2 / 4
    const opening = /^[\s\d>*+.)-]*/.exec(line)?.[0] ?? ''
    const nesting = opening.match(/>|\S\s/g)?.length ?? 0
    if (nesting > mostNesting) return false
    containers += nesting
  }
  return lines.length <= mostLines && containers <= mostContainers && spent + marks ** 2 <= budget
}
