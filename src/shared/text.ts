// Controls other than tab and newline, and everything that draws nothing or reorders its neighbours.
// Joiners and variation selectors stay, since emoji and several scripts are written with them.
const hidden = /(?![\t\n\u200C\u200D])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u115F\u1160\u3164\uFFA0]/gu

/** Spells out the characters with which other people's text could hide or rearrange itself. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      hidden,
      (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
    )
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : nouns}`
}

export function grouped(count: number): number | string {
  // The first use of a locale loads its data, which would show in the app's start.
  return count < 1000 ? count : count.toLocaleString('en')
}
