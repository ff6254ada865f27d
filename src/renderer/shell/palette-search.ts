import type { LucideIcon } from 'lucide-react'
import { wordsOf } from '../widgets/search-box.tsx'

export interface PaletteEntry {
  label: string
  /** Also searched: other words for it, and its English, so that no input method is needed to find it. */
  keywords?: string
  group: string
  icon: LucideIcon
  run: () => unknown
}

/** Best first: the whole label, then the starts of its words, the starts of keywords, and any part of either. */
export function searchPalette(entries: readonly PaletteEntry[], query: string): PaletteEntry[] {
  const words = wordsOf(query)
  const startIn = (text: string): boolean => words.every((word) => ` ${text}`.includes(` ${word}`))
  const ranks: PaletteEntry[][] = [[], [], [], []]
  for (const entry of entries) {
    const label = entry.label.toLowerCase()
    const all = `${label} ${entry.group} ${entry.keywords ?? ''}`.toLowerCase()
    if (!words.every((word) => all.includes(word))) continue
    const rank = [label === words.join(' '), startIn(label), startIn(all), true].indexOf(true)
    ranks[rank]?.push(entry)
  }
  return ranks.flat()
}
