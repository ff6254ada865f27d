import { stem } from 'porter2'

// Scripts written without spaces, and Korean, which glues its particles to the word.
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
const runs = new RegExp(String.raw`([${unspaced}]+)|(?:(?![${unspaced}])[\p{L}\p{N}\p{M}])+`, 'gu')
// The second form splits `HTTPServer` but leaves `URLs` whole.
const humps = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u
// Normalizing sorts a run of marks in quadratic time, and no script needs a long one.
const marks = /[\p{M}\uFF9E\uFF9F]+/gu
const mostMarks = 30

const stopWords = new Set(
  `a about am an and any are as at be been being but by can could d did do does for from had has have he her here
  him his how i if in into is it its just ll m me my of on or our please re s she should so some such t than that
  the their them then there these they this those to us ve very was we were what when where whether which while
  who why will with would you your`.split(/\s+/),
)

/** Lower-case words without accents. `GitHub` gives its pieces and itself; Chinese, each character and pair. */
export function wordsOf(text: string): string[] {
  const words: string[] = []
  for (const [run, characters] of fold(text).matchAll(runs)) {
    if (characters) {
      let previous = ''
      for (const character of characters) {
        if (previous) words.push(previous + character)
        words.push(character)
        previous = character
      }
      continue
    }
    const word = run.toLowerCase()
    const pieces = word === run ? [] : run.split(humps)
    if (pieces.length > 1) for (const piece of pieces) words.push(piece.toLowerCase())
    words.push(word)
  }
  return words
}

/** They stay where there is nothing else: `who_am_i` is a name, and a lone `in` may be the start of `install`. */
export function withoutStopWords(words: string[]): string[] {
  const telling = words.filter((word) => !stopWords.has(word))
  return telling.length > 0 ? telling : words
}

/** The form under which a word is indexed. */
export function termOf(word: string): string {
  return /^[a-z]+$/.test(word) ? stem(word) : word
}

/** Only accents go: in Indic scripts and Japanese, a combining mark makes another letter. */
function fold(text: string): string {
  return text
    .replace(marks, (run) => run.slice(0, mostMarks))
    .normalize('NFKD')
    .replace(/[\u0300-\u036F]/g, '')
    .normalize('NFC')
}
