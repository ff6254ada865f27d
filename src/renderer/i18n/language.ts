import { create } from 'zustand'
import { type Catalog, isChinese } from '#shared/i18n/phrases.ts'
import type { Settings } from '#shared/settings.ts'

interface Language {
  /** Empty for English, which is what the code is written in. */
  catalog: Catalog
  locale: string
}

export const useLanguage = create<Language>(() => ({ catalog: {}, locale: 'en' }))

let wanted = 'en'

export async function applyLanguage(setting: Settings['language']): Promise<void> {
  const chinese = isChinese(setting, navigator.language)
  // Dates keep the order of the system's own kind of English.
  const english = navigator.language.startsWith('en') ? navigator.language : 'en'
  const locale = chinese ? 'zh-CN' : english
  if (locale === wanted) return
  wanted = locale
  const catalog = chinese ? await loadChinese() : {}
  if (wanted !== locale) return
  document.documentElement.lang = locale
  useLanguage.setState({ catalog, locale })
}

async function loadChinese(): Promise<Catalog> {
  const [shared, own] = await Promise.all([import('#shared/i18n/zh-cn.json'), import('./zh-cn.json')])
  return { ...shared.default, ...own.default }
}

/** Making a formatter loads locale data, so each is made when first used, and kept while the language lasts. */
export function formatter<Format>(make: (locale: string) => Format): () => Format {
  let made: { locale: string; format: Format } | undefined
  return () => {
    const { locale } = useLanguage.getState()
    if (made?.locale !== locale) made = { locale, format: make(locale) }
    return made.format
  }
}
